#include <scene/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include <atrium/error.hpp>

namespace atrium::scene {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_json_keys = 4096;

/// Makes a Value from the parser's events, so that a limit stops the parse at once.
class ValueBuilder final : public nlohmann::json_sax<Json> {
public:
    Value take() { return std::move(result_); }

    bool null() override { return put({}); }
    bool boolean(bool truth) override { return put(truth); }
    bool number_integer(number_integer_t number) override { return put(number); }
    bool number_unsigned(number_unsigned_t number) override { return put(number); }
    bool number_float(double number, const std::string& /*text*/) override { return put(number); }
    bool string(std::string& text) override { return put(std::move(text)); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Value::map()); }
    bool start_array(std::size_t /*size*/) override { return open(Value::list()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(std::string& name) override
    {
        Open& map = open_.back();
        if (map.value.find(name) != nullptr) {
            throw Error("the key \"" + name + "\" is given twice");
        }
        if (map.value.entries().size() == max_json_keys) {
            throw Error("an object has over " + std::to_string(max_json_keys) + " keys");
        }
        map.key = std::move(name);
        return true;
    }

    bool parse_error(std::size_t column, const std::string& /*token*/,
                     const Json::exception& error) override
    {
        // The library's text starts with a code and a place, and may quote any amount of input.
        const std::string_view text = error.what();
        const std::size_t place = text.find(": ");
        const std::size_t start = (place != std::string_view::npos ? place : text.find("] ")) + 2;
        throw Error("not JSON at column " + std::to_string(column) + ": " +
                    std::string(text.substr(start, 200)));
    }

private:
    struct Open {
        Value value;
        std::string key;
    };

    bool put(Value value)
    {
        if (open_.empty()) {
            result_ = std::move(value);
        } else if (Open& parent = open_.back(); parent.value.kind() == Value::Kind::list) {
            parent.value.push(std::move(value));
        } else {
            parent.value.set(parent.key, std::move(value));
        }
        return true;
    }

    bool open(Value empty)
    {
        if (open_.size() == max_json_depth) {
            throw Error("JSON is nested over " + std::to_string(max_json_depth) + " deep");
        }
        open_.push_back({std::move(empty), {}});
        return true;
    }

    bool close()
    {
        Value done = std::move(open_.back().value);
        open_.pop_back();
        return put(std::move(done));
    }

    std::vector<Open> open_;
    Value result_;
};

/// Replaces each escape that is half of a surrogate pair, and lacks the other half, with that of
/// U+FFFD. JSON's grammar allows those, and the parser does not.
std::string without_lone_surrogates(std::string text)
{
    const auto is_half = [&](std::size_t at, std::string_view second_digits) {
        return at + 6 <= text.size() && text[at] == '\\' && text[at + 1] == 'u' &&
               (text[at + 2] == 'd' || text[at + 2] == 'D') &&
               second_digits.find(text[at + 3]) != std::string_view::npos &&
               text.find_first_not_of("0123456789abcdefABCDEF", at + 4) >= at + 6;
    };
    constexpr std::string_view high = "89abAB";
    constexpr std::string_view low = "cdefCDEF";
    for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
        if (is_half(at, high) && is_half(at + 6, low)) {
            at += 6;
        } else if (is_half(at, high) || is_half(at, low)) {
            text.replace(at + 2, 4, "FFFD");
        }
    }
    return text;
}

void append_text(std::string& line, const std::string& text)
{
    const auto is_plain = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(text, is_plain)) {
        ((line += '"') += text) += '"';
    } else {
        line += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
    }
}

void append_number(std::string& line, const Value& value)
{
    const std::optional<JsonNumber> number = json_number(value);
    if (!number) {
        line += "null";
        return;
    }
    std::array<char, 32> digits{};
    const auto write = [&](auto narrowest) {
        return std::to_chars(digits.data(), digits.data() + digits.size(), narrowest).ptr;
    };
    line.append(digits.data(), std::visit(write, *number) - digits.data());
}

void append_json(std::string& line, const Value& value)
{
    std::string_view separator;
    switch (value.kind()) {
    case Value::Kind::null:
        line += "null";
        break;
    case Value::Kind::boolean:
        line += value.boolean() ? "true" : "false";
        break;
    case Value::Kind::number:
        append_number(line, value);
        break;
    case Value::Kind::text:
        append_text(line, value.text());
        break;
    case Value::Kind::list:
        line += '[';
        for (const Value& item : value.items()) {
            line += std::exchange(separator, ", ");
            append_json(line, item);
        }
        line += ']';
        break;
    case Value::Kind::map:
        line += '{';
        for (const Value& entry : value.entries()) {
            line += std::exchange(separator, ", ");
            append_text(line, entry.key());
            line += ": ";
            append_json(line, entry);
        }
        line += '}';
        break;
    }
}

} // namespace

std::optional<JsonNumber> json_number(const Value& value)
{
    double number = 0;
    try {
        number = value.number(
            {std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()});
    } catch (const Error&) {
        return std::nullopt;
    }
    if (number == std::trunc(number) && std::abs(number) < 0x1p53) {
        return static_cast<std::int64_t>(number);
    }
    const bool is_float = std::abs(number) <= std::numeric_limits<float>::max() &&
                          static_cast<float>(number) == number;
    return is_float ? JsonNumber(static_cast<float>(number)) : JsonNumber(number);
}

Value from_json(std::string_view text)
{
    ValueBuilder builder;
    std::string mended;
    if (text.find('\\') != std::string_view::npos) {
        mended = without_lone_surrogates(std::string(text));
        text = mended;
    }
    Json::sax_parse(text, &builder);
    return builder.take();
}

std::string to_json(const Value& value)
{
    constexpr std::size_t usual_bytes = 256;
    std::string line;
    line.reserve(usual_bytes);
    append_json(line, value);
    return line;
}

} // namespace atrium::scene
