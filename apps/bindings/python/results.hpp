#pragma once

#include <vector>

#include <atrium/collision.hpp>

#include "batch_arguments.hpp"

namespace atrium::python {

/// An object that a query has listed.
struct Listed {
    ObjectId object;
};

/// The answers of a batch. `Item` is a Hit, a Contact or a Listed.
template <class Item>
struct Results {
    std::vector<Item> items{};
    /// The row of the batch that each item answers. It is empty if every row has one item.
    std::vector<std::int64_t> rows{};

    /// Returns a visitor that appends the answers to a slice which starts at the row `first`.
    [[nodiscard]] auto appender(std::size_t first)
    {
        return [this, first](std::size_t index, const auto& found) {
            for (const auto& each : found) {
                items.push_back({each});
            }
            rows.resize(items.size(), static_cast<std::int64_t>(first + index));
        };
    }
};

/// Makes a Hits, a Contacts or an Objects, whose attributes are arrays that view the items.
template <class Item>
[[nodiscard]] py::object to_python(Results<Item>&& results);

/// A view of one member of each item, which keeps `owner` alive. With no owner, it is a copy.
template <class Number, class Item, class Member>
[[nodiscard]] py::array strided(const std::vector<Item>& items, Member Item::*member,
                                py::handle owner)
{
    const void* const first = items.empty() ? nullptr : &(items.front().*member);
    if constexpr (sizeof(Member) > sizeof(Number)) {
        constexpr std::size_t width = sizeof(Member) / sizeof(Number);
        return {py::dtype::of<Number>(),
                {items.size(), width},
                {sizeof(Item), sizeof(Number)},
                first,
                owner};
    } else {
        return {py::dtype::of<Number>(), {items.size()}, {sizeof(Item)}, first, owner};
    }
}

/// Adds Hits, Contacts and Objects.
void add_results(py::module_& module);

} // namespace atrium::python
