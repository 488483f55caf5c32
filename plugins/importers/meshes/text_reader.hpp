#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace atrium::importers {

/// Takes a byte-order mark off some text, and converts it to UTF-8 if the mark says UTF-16.
[[nodiscard]] std::string without_byte_order_mark(std::string text);

/// The start of a word, in quotes and fit for a message.
[[nodiscard]] std::string quoted_word(std::string_view word);

/// Returns nothing unless the whole word is a number, which may have a plus sign.
template <class Number>
[[nodiscard]] std::optional<Number> whole_word_as(std::string_view word)
{
    word.remove_prefix(word.starts_with('+') ? 1 : 0);
    Number number{};
    const char* const end = word.data() + word.size();
    const auto [stop, problem] = std::from_chars(word.data(), end, number);
    return problem == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

/// Like whole_word_as, but it also takes a decimal comma, since some exporters follow their locale.
/// Returns NaN if the word is no number.
[[nodiscard]] double decimal_of(std::string_view word);

/// Takes words and lines from the front of some text. A line may end in LF, CRLF or CR.
class TextReader {
public:
    /// It stands for the break in a continued line: it parts words as a space does, but counts in
    /// the numbering of lines.
    static constexpr char soft_break = '\v';

    explicit TextReader(std::string_view text) : text_(text) {}

    [[nodiscard]] bool done() const { return at_ == text_.size(); }
    /// How many bytes have been taken.
    [[nodiscard]] std::size_t offset() const { return at_; }

    /// Takes the next word of this line. It is empty if the line has no more.
    std::string_view word()
    {
        std::size_t start = at_;
        while (start < text_.size() && is_blank(text_[start])) {
            ++start;
        }
        std::size_t end = start;
        while (end < text_.size() && !parts_words(text_[end])) {
            ++end;
        }
        at_ = end;
        return {text_.data() + start, end - start};
    }

    /// Moves on to the next word, on whichever line it is. Returns false if there is none.
    bool seek_word()
    {
        std::size_t next = at_;
        while (next < text_.size() && parts_words(text_[next])) {
            ++next;
        }
        at_ = next;
        return !done();
    }

    /// Takes the rest of this line, but not its line break, and trims it.
    std::string_view rest_of_line();

    /// Throws an Error that starts with the number of this line.
    [[noreturn]] void fail(const std::string& cause) const;
    /// Converts a word of this line, and throws unless it is a finite number.
    [[nodiscard]] float coordinate(std::string_view word, int axis) const;

private:
    static bool is_blank(char letter)
    {
        return letter == ' ' || letter == '\t' || letter == soft_break || letter == '\f';
    }
    static bool parts_words(char letter)
    {
        return letter == ' ' || (letter >= '\t' && letter <= '\r');
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace atrium::importers
