#include "json_events.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include <utf8proc.h>

namespace atrium {
namespace {

/// A recursive-descent parser. Each method that reads returns whether it found what it expected.
class JsonEvents {
public:
    JsonEvents(std::string_view text, YAML::EventHandler& handler)
        : size_(text.size()), rest_(text), handler_(&handler)
    {
    }

    bool read_document() { return read_value() && rest_.empty(); }

    [[nodiscard]] YAML::Mark mark() const
    {
        YAML::Mark here;
        here.pos = static_cast<int>(size_ - rest_.size());
        here.line = line_;
        return here;
    }

private:
    bool take(std::string_view token)
    {
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    void skip_space()
    {
        for (;;) {
            if (take("\n") || take("\r\n") || take("\r")) {
                ++line_;
            } else if (!take(" ") && !take("\t")) {
                return;
            }
        }
    }

    /// Takes the space on both sides too.
    bool read_value()
    {
        skip_space();
        const YAML::Mark start = mark();
        bool found = true;
        if (take("{")) {
            handler_->OnMapStart(start, "?", YAML::NullAnchor, YAML::EmitterStyle::Flow);
            found = read_items("}");
        } else if (take("[")) {
            handler_->OnSequenceStart(start, "?", YAML::NullAnchor, YAML::EmitterStyle::Flow);
            found = read_items("]");
        } else if (take("null")) {
            handler_->OnNull(start, YAML::NullAnchor);
        } else {
            found = rest_.starts_with('"') ? read_string() : read_number_or_boolean();
        }
        if (found) {
            skip_space();
        }
        return found;
    }

    bool read_items(std::string_view end)
    {
        const bool is_map = end == "}";
        skip_space();
        for (bool first = true; !take(end); first = false) {
            if ((!first && !take(",")) || (is_map && !read_key()) || !read_value()) {
                return false;
            }
        }
        is_map ? handler_->OnMapEnd() : handler_->OnSequenceEnd();
        return true;
    }

    bool read_key()
    {
        skip_space();
        return rest_.starts_with('"') && read_value() && take(":");
    }

    bool take_digits()
    {
        const std::size_t count = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
        rest_.remove_prefix(count);
        return count > 0;
    }

    bool take_number()
    {
        take("-");
        if ((!take("0") && !take_digits()) || (take(".") && !take_digits())) {
            return false;
        }
        if (!take("e") && !take("E")) {
            return true;
        }
        if (!take("+")) {
            take("-");
        }
        return take_digits();
    }

    bool read_number_or_boolean()
    {
        const YAML::Mark start = mark();
        const std::string_view from = rest_;
        if (!take("true") && !take("false") && !take_number()) {
            return false;
        }
        handler_->OnScalar(start, "?", YAML::NullAnchor,
                           std::string(from.substr(0, from.size() - rest_.size())));
        return true;
    }

    bool read_string()
    {
        const YAML::Mark start = mark();
        std::string text;
        for (take("\""); !take("\"");) {
            if (rest_.empty() || static_cast<unsigned char>(rest_.front()) < ' ') {
                return false;
            }
            if (rest_.front() != '\\') {
                text += rest_.front();
                rest_.remove_prefix(1);
            } else if (!read_escape(text)) {
                return false;
            }
        }
        handler_->OnScalar(start, "!", YAML::NullAnchor, text);
        return true;
    }

    /// Takes an escape such as \u00e9, if its UTF-16 code unit is in this range.
    std::optional<int> take_code_unit(unsigned least, unsigned most)
    {
        constexpr std::size_t length = 6;
        unsigned unit = 0;
        if (rest_.size() < length || !rest_.starts_with("\\u") ||
            std::from_chars(rest_.data() + 2, rest_.data() + length, unit, 16).ptr !=
                rest_.data() + length ||
            unit < least || unit > most) {
            return std::nullopt;
        }
        rest_.remove_prefix(length);
        return static_cast<int>(unit);
    }

    /// Half a surrogate pair stands for no character, and becomes U+FFFD.
    std::optional<int> take_code_point()
    {
        constexpr int replacement = 0xFFFD;
        if (const std::optional<int> high = take_code_unit(0xD800, 0xDBFF)) {
            const std::optional<int> low = take_code_unit(0xDC00, 0xDFFF);
            return low ? 0x10000 + (*high - 0xD800) * 0x400 + (*low - 0xDC00) : replacement;
        }
        return take_code_unit(0xDC00, 0xDFFF) ? replacement : take_code_unit(0, 0xFFFF);
    }

    bool read_escape(std::string& text)
    {
        if (const std::optional<int> code = take_code_point()) {
            std::array<utf8proc_uint8_t, 4> bytes{};
            text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*code, bytes.data()));
            return true;
        }
        constexpr std::string_view letters = R"("\/bfnrt)";
        constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
        const std::size_t index = rest_.size() > 1 ? letters.find(rest_[1]) : std::string::npos;
        if (index == std::string::npos) {
            return false;
        }
        text += meanings[index];
        rest_.remove_prefix(2);
        return true;
    }

    std::size_t size_;
    std::string_view rest_;
    YAML::EventHandler* handler_;
    int line_ = 0;
};

} // namespace

std::optional<YAML::Mark> emit_json_events(std::string_view text, YAML::EventHandler& handler)
{
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    JsonEvents parser(text, handler);
    return parser.read_document() ? std::nullopt : std::optional(parser.mark());
}

} // namespace atrium
