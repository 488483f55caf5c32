#include <atrium/value.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>

#include "text.hpp"

namespace atrium {
namespace {

constexpr const char* comma_advice = "; decimals take a point, not a comma";

/// The room that a list or a map starts with, so that a vector or a hit takes one allocation.
constexpr std::size_t first_items = 3;
constexpr std::size_t first_entries = 8;

/// Writes a number in its shortest form. Limits are mostly floats, and a float's shortest form is
/// the one that its author wrote: 0.1, not 0.10000000149.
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

Value::Value(const Vec3& vector) : kind_(Kind::list), items_(vector.begin(), vector.end()) {}

Value::Value(const Value& other)
    : kind_(other.kind_), line_(other.line_), number_(other.number_), text_(other.text_),
      key_(other.key_), items_(other.items_), origin_(other.origin_)
{
    entries_.reserve(other.entries_.size());
    for (const auto& entry : other.entries_) {
        append_entry(*entry);
    }
}

Value::Value(Value&& other) noexcept
    : kind_(std::exchange(other.kind_, Kind::null)), line_(std::exchange(other.line_, 0)),
      number_(std::exchange(other.number_, 0)), text_(std::move(other.text_)),
      key_(other.is_entry_ ? other.key_ : nullptr), items_(std::move(other.items_)),
      entries_(std::move(other.entries_)), origin_(std::move(other.origin_))
{
    other.text_.clear();
    if (!other.is_entry_) {
        key_.swap(other.key_);
    }
}

Value& Value::operator=(const Value& other)
{
    // The copy comes first, since `other` may lie within this value, or this within it.
    Value copy(other);
    swap_content(copy);
    set_key(is_entry_ ? key_ : copy.key_);
    return *this;
}

Value& Value::operator=(Value&& other) // NOLINT(performance-noexcept-move-constructor)
{
    // After `map["self"] = std::move(map)`, a true move would leave the entry owning itself.
    if (is_entry_) {
        *this = std::as_const(other);
        return *this;
    }
    Value taken(std::move(other));
    swap_content(taken);
    key_ = std::move(taken.key_);
    return *this;
}

Value::~Value() = default;

void Value::swap_content(Value& other) noexcept
{
    std::swap(kind_, other.kind_);
    std::swap(line_, other.line_);
    std::swap(number_, other.number_);
    text_.swap(other.text_);
    items_.swap(other.items_);
    entries_.swap(other.entries_);
    origin_.swap(other.origin_);
}

Value Value::list(std::vector<Value> items)
{
    Value value;
    value.kind_ = Kind::list;
    value.items_ = std::move(items);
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

const std::string& Value::key() const
{
    static const std::string none;
    return key_ ? *key_ : none;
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
    const platform::MaskedFloatTraps masked;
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
    const platform::MaskedFloatTraps masked;
    constexpr double largest_exact = 9007199254740992.0; // 2^53; doubles skip integers beyond it.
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
    if (const auto* exact = std::ranges::find(choices, text()); exact != choices.end()) {
        return static_cast<std::size_t>(exact - choices.begin());
    }
    const std::vector<std::string> names(choices.begin(), choices.end());
    const auto found = std::ranges::find(names, lower_case(text()), lower_case);
    if (found == names.end()) {
        fail(unknown_name("value", text(), names));
    }
    return static_cast<std::size_t>(found - names.begin());
}

Vec3 Value::vec3(Range range) const
{
    const platform::MaskedFloatTraps masked;
    if (kind_ != Kind::list) {
        fail("expected three numbers, such as [1, 0.5, 2]");
    }
    if (items_.size() != 3) {
        fail("expected three numbers, found " + std::to_string(items_.size()) +
             (items_.size() > 3 ? comma_advice : ""));
    }
    return Eigen::Vector3d(items_[0].number(range), items_[1].number(range),
                           items_[2].number(range))
        .cast<float>();
}

std::filesystem::path Value::path() const
{
    if (text().empty()) {
        fail("expected a path, found nothing");
    }
    return origin_ ? origin_->folder / text() : std::filesystem::path(text());
}

void Value::anchor_paths(const std::filesystem::path& folder)
{
    if (!text_.empty() && (!origin_ || origin_->folder.empty())) {
        Origin origin = origin_ ? *origin_ : Origin();
        origin.folder = folder;
        origin_ = std::make_shared<const Origin>(std::move(origin));
    }
    for (Value& item : items_) {
        item.anchor_paths(folder);
    }
    for (const auto& entry : entries_) {
        entry->anchor_paths(folder);
    }
}

std::span<const Value> Value::items() const&
{
    expect(Kind::list);
    return items_;
}

Value::Entries Value::entries() const&
{
    expect(Kind::map);
    return Entries(entries_);
}

const Value* Value::find(std::string_view key) const
{
    expect(Kind::map);
    const auto found =
        std::ranges::find_if(entries_, [&](const auto& entry) { return *entry->key_ == key; });
    return found == entries_.end() ? nullptr : found->get();
}

void Value::set_key(const std::shared_ptr<const std::string>& key) noexcept
{
    key_ = key;
    for (Value& item : items_) {
        item.set_key(key_);
    }
}

Value& Value::append_entry(Value value)
{
    ATRIUM_ASSERT(value.key_ != nullptr && items_.empty());
    if (entries_.capacity() == 0) {
        entries_.reserve(first_entries);
    }
    Value& entry = *entries_.emplace_back(std::make_unique<Value>(std::move(value)));
    entry.is_entry_ = true;
    kind_ = Kind::map;
    return entry;
}

void Value::push(Value item)
{
    expect(Kind::list);
    item.set_key(key_);
    items_.reserve(first_items);
    items_.push_back(std::move(item));
    kind_ = Kind::list;
}

void Value::set(std::string_view key, Value value)
{
    const Value* old = find(key);
    if (old == nullptr) {
        value.set_key(std::make_shared<const std::string>(key));
        append_entry(std::move(value));
        return;
    }
    auto& entry = const_cast<Value&>(*old);
    entry.swap_content(value);
    entry.set_key(entry.key_);
    const auto place = std::ranges::find(entries_, &entry, [](auto& node) { return node.get(); });
    std::rotate(place, std::next(place), entries_.end());
}

Value& Value::operator[](std::string_view key)
{
    if (const Value* entry = find(key)) {
        return const_cast<Value&>(*entry);
    }
    Value added;
    added.key_ = std::make_shared<const std::string>(key);
    return append_entry(std::move(added));
}

bool Value::operator==(const Value& other) const
{
    const auto same_entry = [](const auto& a, const auto& b) {
        return a->key() == b->key() && *a == *b;
    };
    return kind_ == other.kind_ && number_ == other.number_ &&
           (kind_ != Kind::text || text_ == other.text_) && items_ == other.items_ &&
           std::ranges::equal(entries_, other.entries_, same_entry);
}

void Value::fail(std::string_view problem) const
{
    std::string message;
    if (origin_ && !origin_->name.empty()) {
        const bool has_line = origin_->is_file || line_ > 1;
        message = origin_->name + (has_line ? ":" + std::to_string(line_) : "") + ": ";
    }
    if (!key().empty()) {
        message += key() + ": ";
    }
    throw Error(message.append(problem));
}

} // namespace atrium
