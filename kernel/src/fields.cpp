#include <atrium/fields.hpp>

#include <algorithm>

#include <atrium/error.hpp>

#include "text.hpp"

namespace atrium {

Fields::Fields(const Value& map) : map_(&map)
{
    static_cast<void>(map.entries()); // Throws unless it is a map.
    // Few readers ask for more keys, so most allocate each array once.
    constexpr std::size_t usual_keys = 8;
    asked_.reserve(usual_keys);
    fallbacks_.reserve(usual_keys);
}

const Value* Fields::optional(std::string_view key)
{
    return optional(key, {});
}

const Value* Fields::optional(std::string_view key, Value fallback)
{
    if (std::ranges::find(asked_, key) == asked_.end()) {
        asked_.emplace_back(key);
        fallbacks_.push_back(std::move(fallback));
    }
    const Value* value = map_->find(key);
    return value == nullptr || value->is_null() ? nullptr : value;
}

const Value& Fields::required(std::string_view key)
{
    if (const Value* value = optional(key)) {
        return *value;
    }
    const std::array wanted{std::string(key)};
    for (const Value& entry : map_->entries()) {
        if (entry.key() == key) {
            entry.fail("needs a value");
        }
        const bool unread = std::ranges::find(asked_, entry.key()) == asked_.end();
        if (unread && nearest_name(entry.key(), wanted) != nullptr) {
            entry.fail(unknown_name("key", entry.key(), wanted));
        }
    }
    map_->fail("the key " + in_quotes(key) + " is missing");
}

bool Fields::boolean(std::string_view key, bool fallback)
{
    const Value* value = optional(key, fallback);
    return value != nullptr ? value->boolean() : fallback;
}

float Fields::number(std::string_view key, float fallback, Range range)
{
    const Value* value = optional(key, fallback);
    return value != nullptr ? static_cast<float>(value->number(range)) : fallback;
}

std::int64_t Fields::integer(std::string_view key, std::int64_t fallback, Range range)
{
    const Value* value = optional(key, fallback);
    return value != nullptr ? value->integer(range) : fallback;
}

Value Fields::defaults() const
{
    Value all = Value::map();
    for (std::size_t i = 0; i < asked_.size(); ++i) {
        all.set(asked_[i], fallbacks_[i]);
    }
    return all;
}

void Fields::reject_unknown() const
{
    for (const Value& entry : map_->entries()) {
        if (std::ranges::find(asked_, entry.key()) == asked_.end()) {
            entry.fail(unknown_name("key", entry.key(), asked_));
        }
    }
}

} // namespace atrium
