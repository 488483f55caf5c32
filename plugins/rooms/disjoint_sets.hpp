#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace atrium::rooms {

/// Union-find. A set is named by its lowest member, whatever the order in which it was joined.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count)
    {
        std::iota(parents_.begin(), parents_.end(), 0U);
    }

    [[nodiscard]] std::uint32_t find(std::uint32_t member)
    {
        while (parents_[member] != member) {
            parents_[member] = parents_[parents_[member]];
            member = parents_[member];
        }
        return member;
    }

    void join(std::uint32_t a, std::uint32_t b)
    {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<std::uint32_t> parents_;
};

} // namespace atrium::rooms
