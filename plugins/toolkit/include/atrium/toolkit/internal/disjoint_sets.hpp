#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <atrium/detail/platform.hpp>

namespace atrium::toolkit {

/// Union-find over the numbers from 0 to `count` - 1, with path halving. A set is always
/// represented by its lowest member, so results do not depend on the order of the joins.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count)
    {
        std::iota(parents_.begin(), parents_.end(), 0U);
    }

    /// Returns the lowest member of the set that `member` is in.
    [[nodiscard]] std::uint32_t find(std::uint32_t member)
    {
        ATRIUM_ASSERT(member < parents_.size());
        while (parents_[member] != member) {
            parents_[member] = parents_[parents_[member]];
            member = parents_[member];
        }
        return member;
    }

    /// Merges the sets that `a` and `b` are in.
    void join(std::uint32_t a, std::uint32_t b)
    {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

    /// Returns the number of each member's set. Sets are numbered from 0, in the order of their
    /// lowest members.
    [[nodiscard]] std::vector<std::uint32_t> numbered()
    {
        std::vector<std::uint32_t> numbers(parents_.size());
        std::uint32_t count = 0;
        for (std::uint32_t member = 0; member < numbers.size(); ++member) {
            const std::uint32_t set = find(member);
            numbers[member] = set == member ? count++ : numbers[set];
        }
        return numbers;
    }

private:
    std::vector<std::uint32_t> parents_;
};

} // namespace atrium::toolkit
