#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <string_view>

#include <atrium/error.hpp>

#include "mesh_file.hpp"

namespace atrium::importers {
namespace {

constexpr std::string_view obj_blanks = " \t\r";

/// Takes the first word off `line`.
std::string_view take_word(std::string_view& line)
{
    line.remove_prefix(std::min(line.find_first_not_of(obj_blanks), line.size()));
    const std::string_view word = line.substr(0, line.find_first_of(obj_blanks));
    line.remove_prefix(word.size());
    return word;
}

/// Appends a `v` line. A weight or a colour may follow the position, and is left out.
void append_vertex(std::string& text, std::string_view numbers, std::size_t line_number)
{
    text += 'v';
    for (int axis = 0; axis < 3; ++axis) {
        const std::string_view written = take_word(numbers);
        std::string word(written.substr(written.starts_with('+') ? 1 : 0));
        std::ranges::replace(word, ',', '.'); // Some exporters follow their locale.
        double number = 0;
        const char* const end = word.data() + word.size();
        const auto [stop, problem] = std::from_chars(word.data(), end, number);
        if (problem != std::errc() || stop != end || !std::isfinite(number)) {
            throw Error("line " + std::to_string(line_number) +
                        ": a vertex needs three numbers, but has \"" +
                        std::string(written.substr(0, 40)) + "\" for its " + "xyz"[axis]);
        }
        const std::size_t first_digit = word.starts_with('-') ? 1 : 0;
        text += ' ' + word.insert(first_digit, word[first_digit] == '.' ? "0" : "");
    }
    text += '\n';
}

/// Like std::getline, but a line may end in LF, CRLF or CR.
bool read_obj_line(std::streambuf& bytes, std::string& line)
{
    line.clear();
    for (int byte = bytes.sbumpc(); byte != std::streambuf::traits_type::eof();
         byte = bytes.sbumpc()) {
        if (byte == '\n' || (byte == '\r' && bytes.sgetc() != '\n')) {
            return true;
        }
        line += static_cast<char>(byte);
    }
    return !line.empty();
}

/// Reads one statement, which continues over lines that end in a backslash.
bool read_statement(std::istream& input, std::string& statement, std::size_t& line_number)
{
    statement.clear();
    for (std::string line; read_obj_line(*input.rdbuf(), line);) {
        ++line_number;
        line.erase(line.find_last_not_of(obj_blanks) + 1);
        statement += line;
        if (!line.ends_with('\\') || line.starts_with('#')) {
            return true;
        }
        statement.back() = ' ';
    }
    return !statement.empty();
}

} // namespace

std::string tidy_obj_text(const std::filesystem::path& file)
{
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::ifstream input(file, std::ios::binary);
    if (!input) {
        throw Error("cannot open it");
    }
    std::string text;
    std::string statement;
    std::size_t line_number = 0;
    while (read_statement(input, statement, line_number)) {
        std::string_view rest = statement;
        rest.remove_prefix(rest.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        const std::string_view keyword = take_word(rest);
        if (keyword.find('\0') != std::string_view::npos) {
            throw Error("it is not UTF-8 text; it holds zero bytes, as UTF-16 does");
        }
        if (keyword == "v") {
            append_vertex(text, rest.substr(0, rest.find('#')), line_number);
        } else if (keyword == "f") {
            // Keep each corner's position index, and drop its texture and normal indices.
            text += 'f';
            rest = rest.substr(0, rest.find('#'));
            for (auto corner = take_word(rest); !corner.empty(); corner = take_word(rest)) {
                text.append(" ").append(corner.substr(0, corner.find('/')));
            }
            text += '\n';
        } else if (keyword == "usemtl") {
            text.append(keyword).append(rest).append("\n");
        }
    }
    if (text.find("\nf ") == std::string::npos) {
        throw Error("it holds no triangles");
    }
    return text;
}

} // namespace atrium::importers
