#pragma once

#include <bench/measure.hpp>

namespace atrium::bench {

/// All in seconds, for a whole workload.
struct Costs {
    /// Queries that must be bound together.
    struct Group {
        Names queries{};
        /// On each structure that may answer them.
        std::map<std::string, double> seconds{};
    };

    std::vector<Group> groups{};
    /// The cost of keeping each structure current, paid once if any group uses it.
    std::map<std::string, double> upkeep{};
};

struct Choice {
    /// The structure for each query.
    std::map<std::string, std::string> bindings{};
    double seconds = 0;
};

/// Queries that share a store make one group, which pays for the store. A composed query's time is
/// split evenly among those that it asks. A structure may not answer a group if any measurement
/// that the group needs is missing, or gave wrong answers.
[[nodiscard]] Costs costs_of(const Inventory& inventory, const Workload& workload,
                             const Results& results);

/// The least sum of query time and upkeep; among equals, with the fewest structures.
[[nodiscard]] Choice cheapest(const Costs& costs);

} // namespace atrium::bench
