#pragma once

#include <optional>

#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>

// Converts the queries' results to the Values that `atrium query` prints. An object appears by its
// name, or by its id if it has none.

namespace atrium::generic {

/// A miss becomes null.
[[nodiscard]] Value value_of(const Frame& frame, const std::optional<Hit>& hit);
[[nodiscard]] Value value_of(const Frame& frame, const Layer& layer);
[[nodiscard]] Value value_of(const Frame& frame, const Contact& contact);
[[nodiscard]] Value value_of(const Frame& frame, const ObjectPair& pair);
[[nodiscard]] Value value_of(const Frame& frame, ObjectId id);

[[nodiscard]] inline Value value_of(const Frame& /*frame*/, bool truth)
{
    return truth;
}

template <class Item>
[[nodiscard]] Value value_of(const Frame& frame, std::span<const Item> items)
{
    std::vector<Value> values;
    values.reserve(items.size());
    for (const Item& item : items) {
        values.push_back(value_of(frame, item));
    }
    return Value::list(std::move(values));
}

} // namespace atrium::generic
