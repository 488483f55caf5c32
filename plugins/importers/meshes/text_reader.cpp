#include "text_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <atrium/error.hpp>

namespace atrium::importers {
namespace {

std::string utf8_of_utf16(std::string_view bytes, bool big_endian)
{
    const auto unit_at = [&](std::size_t at) {
        const std::uint32_t first = static_cast<std::uint8_t>(bytes[at]);
        const std::uint32_t second = static_cast<std::uint8_t>(bytes[at + 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        std::uint32_t code = unit_at(at);
        if (code >= 0xD800 && code < 0xDC00 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U | (unit_at(at) & 0x3FFU));
        }
        unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        const std::uint32_t lead = following == 0 ? 0 : 0xFF80U >> following;
        text += static_cast<char>(lead | code >> 6 * following);
        while (following-- > 0) {
            text += static_cast<char>(0x80U | (code >> 6 * following & 0x3FU));
        }
    }
    return text;
}

} // namespace

std::string without_byte_order_mark(std::string text)
{
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        return utf8_of_utf16(std::string_view(text).substr(2), text[0] == '\xFE');
    }
    text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    return text;
}

std::string quoted_word(std::string_view word)
{
    std::string shown(word.substr(0, 40));
    std::ranges::replace_if(
        shown, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
    return '"' + shown + '"';
}

double decimal_of(std::string_view word)
{
    double number = 0;
    const char* const end = word.data() + word.size();
    const auto [stop, problem] = std::from_chars(word.data(), end, number);
    if (problem == std::errc() && stop == end) {
        return number;
    }
    std::string with_point(word);
    std::ranges::replace(with_point, ',', '.');
    return whole_word_as<double>(with_point).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::string_view TextReader::rest_of_line()
{
    std::size_t start = at_;
    std::size_t end = at_;
    while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') {
        ++end;
    }
    at_ = end;
    while (start < end && is_blank(text_[start])) {
        ++start;
    }
    while (start < end && is_blank(text_[end - 1])) {
        --end;
    }
    return text_.substr(start, end - start);
}

void TextReader::fail(const std::string& cause) const
{
    std::size_t line = 1;
    char previous = ' ';
    for (const char letter : text_.substr(0, at_)) {
        if (letter == '\r' || letter == soft_break || (letter == '\n' && previous != '\r')) {
            ++line;
        }
        previous = letter;
    }
    throw Error("line " + std::to_string(line) + ": " + cause);
}

float TextReader::coordinate(std::string_view word, int axis) const
{
    const double number = decimal_of(word);
    if (!std::isfinite(number)) {
        fail(std::string(done() ? "it is cut off: " : "") +
             "a vertex needs three numbers, but has " + quoted_word(word) + " for its " +
             "xyz"[axis]);
    }
    return static_cast<float>(number);
}

} // namespace atrium::importers
