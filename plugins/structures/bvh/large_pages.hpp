#pragma once

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <memory>
#include <vector>

namespace atrium::bvh {

/// Reserves room in an empty array, and asks for large pages where the system has them. A ray in a
/// large mesh otherwise waits as long for addresses to be translated as for the nodes themselves.
template <class Item>
void reserve_large(std::vector<Item>& items, std::size_t count)
{
    items.reserve(count);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t page = std::size_t{2} << 20U;
    void* start = items.data();
    std::size_t bytes = count * sizeof(Item);
    if (std::align(page, page, start, bytes) != nullptr) {
        madvise(start, bytes / page * page, MADV_HUGEPAGE);
    }
#endif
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
