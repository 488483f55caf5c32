#include <atrium/value.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <atrium/error.hpp>

#include "text.hpp"

namespace atrium {
namespace {

constexpr const char* comma_advice = "; decimals take a point, not a comma";

/// Limits are mostly floats, whose shortest form is the one that their author wrote.
std::string number_text(double number)
{
    std::array<char, 32> text{};
    const auto narrow = static_cast<float>(number);
    const bool is_float = narrow == number && number != std::round(number);
    char* const end = text.data() + text.size();
    return {text.data(), is_float ? std::to_chars(text.data(), end, narrow).ptr
                                  : std::to_chars(text.data(), end, number).ptr};
}

std::string range_text(Range range)
{
    const Range widest;
    if (range.min <= widest.min) {
        return range.max >= widest.max ? "within the range of a float"
                                       : "at most " + number_text(range.max);
    }
    return range.max >= widest.max
               ? "at least " + number_text(range.min)
               : "from " + number_text(range.min) + " to " + number_text(range.max);
}

std::string kind_text(Value::Kind kind)
{
    constexpr std::array names{"nothing", "true or false", "a number",
                               "text",    "a list",        "a map of keys and values"};
    return names.at(static_cast<std::size_t>(kind));
}

} // namespace

Value::Value(const Vec3& vector) : Value(list({vector.x(), vector.y(), vector.z()})) {}

Value Value::list(std::vector<Value> items)
{
    Value value;
    value.kind_ = Kind::list;
    value.children_ = std::move(items);
    return value;
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> entries)
{
    Value value;
    value.kind_ = Kind::map;
    for (const auto& [key, entry] : entries) {
        value.set(key, entry);
    }
    return value;
}

void Value::expect(Kind wanted) const
{
    if (kind_ == wanted || (is_null() && (wanted == Kind::list || wanted == Kind::map))) {
        return;
    }
    const bool has_text = kind_ == Kind::text || !text_.empty();
    fail("expected " + kind_text(wanted) + ", found " +
         (has_text ? in_quotes(text_) : kind_text(kind_)) +
         (wanted == Kind::number && text_.find(',') != std::string::npos ? comma_advice : ""));
}

bool Value::boolean() const
{
    expect(Kind::boolean);
    return number_ != 0;
}

double Value::number(Range range) const
{
    expect(Kind::number);
    if (!std::isfinite(number_)) {
        fail("must be a finite number");
    }
    // A limit such as 0.1F must admit the 0.1 that a user writes.
    const double narrowed = static_cast<float>(number_);
    const bool at_limit = narrowed == range.min || narrowed == range.max;
    if ((number_ < range.min || number_ > range.max) && !at_limit) {
        fail("must be " + range_text(range) + ", not " + number_text(number_));
    }
    return number_;
}

std::int64_t Value::integer(Range range) const
{
    constexpr double largest_exact = 9007199254740992.0;
    range = {std::max(range.min, -largest_exact), std::min(range.max, largest_exact)};
    const double value = number(range);
    if (value != std::round(value) || value < range.min || value > range.max) {
        fail("must be a whole number " + range_text(range) + ", not " + number_text(value));
    }
    return static_cast<std::int64_t>(value);
}

const std::string& Value::text() const
{
    if (text_.empty()) {
        expect(Kind::text);
    }
    return text_;
}

std::size_t Value::choice(std::initializer_list<std::string_view> choices) const
{
    const std::vector<std::string> names(choices.begin(), choices.end());
    const auto found = std::ranges::find(names, lower_case(text()), lower_case);
    if (found == names.end()) {
        fail(unknown_name("value", text(), names));
    }
    return static_cast<std::size_t>(found - names.begin());
}

Vec3 Value::vec3(Range range) const
{
    if (kind_ != Kind::list) {
        fail("expected three numbers, such as [1, 0.5, 2]");
    }
    if (children_.size() != 3) {
        fail("expected three numbers, found " + std::to_string(children_.size()) +
             (children_.size() > 3 ? comma_advice : ""));
    }
    return Eigen::Vector3d(children_[0].number(range), children_[1].number(range),
                           children_[2].number(range))
        .cast<float>();
}

std::filesystem::path Value::path() const
{
    if (text().empty()) {
        fail("expected a path, found nothing");
    }
    return from_file_ ? std::filesystem::path(*source_).parent_path() / text()
                      : std::filesystem::path(text());
}

std::span<const Value> Value::items() const
{
    expect(Kind::list);
    return children_;
}

std::span<const Value> Value::entries() const
{
    expect(Kind::map);
    return children_;
}

const Value* Value::find(std::string_view key) const
{
    expect(Kind::map);
    const auto found = std::ranges::find(children_, key, &Value::key_);
    return found == children_.end() ? nullptr : &*found;
}

void Value::set_key(std::string_view key)
{
    key_ = key;
    if (kind_ == Kind::list) {
        for (Value& item : children_) {
            item.set_key(key);
        }
    }
}

void Value::push(Value item)
{
    expect(Kind::list);
    kind_ = Kind::list;
    item.set_key(key_);
    children_.push_back(std::move(item));
}

void Value::set(std::string_view key, Value value)
{
    expect(Kind::map);
    kind_ = Kind::map;
    value.set_key(key);
    std::erase_if(children_, [&](const Value& entry) { return entry.key_ == value.key_; });
    children_.push_back(std::move(value));
}

Value& Value::operator[](std::string_view key)
{
    if (find(key) == nullptr) {
        set(key, {});
    }
    return *std::ranges::find(children_, key, &Value::key_);
}

bool Value::operator==(const Value& other) const
{
    return kind_ == other.kind_ && number_ == other.number_ &&
           (kind_ != Kind::text || text_ == other.text_) && children_ == other.children_ &&
           (kind_ != Kind::map ||
            std::ranges::equal(children_, other.children_, {}, &Value::key_, &Value::key_));
}

void Value::fail(std::string_view problem) const
{
    std::string message;
    if (source_ && !source_->empty()) {
        message = *source_ + (from_file_ || line_ > 1 ? ":" + std::to_string(line_) : "") + ": ";
    }
    if (!key_.empty()) {
        message += key_ + ": ";
    }
    throw Error(message.append(problem));
}

} // namespace atrium
