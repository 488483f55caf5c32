#pragma once

#include <vector>

#include <atrium/detail/platform.hpp>

namespace atrium::bvh {

/// Reserves room in an empty array, and asks for large pages where the system has them. A ray in a
/// large mesh otherwise waits as long for TLB misses as for the nodes themselves.
template <class Item>
void reserve_large(std::vector<Item>& items, std::size_t count)
{
    items.reserve(count);
    platform::advise_large_pages(items.data(), count * sizeof(Item));
}

template <class Item>
[[nodiscard]] std::vector<Item> large_array(std::size_t count)
{
    std::vector<Item> items;
    reserve_large(items, count);
    items.resize(count);
    return items;
}

} // namespace atrium::bvh
