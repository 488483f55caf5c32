#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

// Scratch containers keep their memory from call to call, so that a steady load allocates nothing.
// These functions give that memory back once the load has fallen far below its peak.

namespace atrium::sound::acoustics {

/// Small containers are left alone, and so is a load that only wavers.
[[nodiscard]] constexpr bool is_mostly_spare(std::size_t size, std::size_t capacity)
{
    return capacity > 8 * size + 1024;
}

template <class Element>
void release_spare_capacity(std::vector<Element>& list)
{
    if (is_mostly_spare(list.size(), list.capacity())) {
        list.shrink_to_fit();
    }
}

template <class Key, class Mapped>
void release_spare_capacity(std::unordered_map<Key, Mapped>& map)
{
    if (is_mostly_spare(map.size(), map.bucket_count())) {
        map.rehash(0);
    }
}

} // namespace atrium::sound::acoustics
