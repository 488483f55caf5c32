#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace atrium::toolkit {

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

    /// For each member, its set's number among the sets, which are counted in order of their names.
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
