#include "request_lines.hpp"

#include <istream>

#include <atrium/error.hpp>
#include <scene/json.hpp>

namespace atrium::cli {
namespace {

constexpr std::size_t max_request_mib = 64;
constexpr std::size_t max_request_bytes = max_request_mib << 20U;

/// Like std::getline, but a carriage return ends a line too, and of a line that is too long it
/// keeps only enough to tell. `end` is what ended the line before, and then this one.
bool read_line(std::istream& input, std::string& line, int& end)
{
    line.clear();
    std::streambuf& bytes = *input.rdbuf();
    int byte = bytes.sbumpc();
    for (byte = end == '\r' && byte == '\n' ? bytes.sbumpc() : byte; byte != '\n' && byte != '\r';
         byte = bytes.sbumpc()) {
        if (byte == std::istream::traits_type::eof()) {
            return !line.empty();
        }
        if (line.size() <= max_request_bytes) {
            line += static_cast<char>(byte);
        }
    }
    end = byte;
    return true;
}

bool is_blank(std::string_view line)
{
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const std::size_t start = line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    return line.find_first_not_of(" \t\r", start) == std::string_view::npos;
}

} // namespace

bool RequestLines::advance()
{
    while (read_line(input_, line_, line_end_)) {
        ++number_;
        if (!is_blank(line_)) {
            return true;
        }
    }
    return false;
}

Value RequestLines::request() const
{
    if (line_.size() > max_request_bytes) {
        throw Error("a request may be at most " + std::to_string(max_request_mib) + " MiB");
    }
    if (line_.find('\0') != std::string_view::npos) {
        throw Error("requests must be UTF-8 text; this line holds a zero byte, as UTF-16 does");
    }
    return scene::from_json(line_);
}

} // namespace atrium::cli
