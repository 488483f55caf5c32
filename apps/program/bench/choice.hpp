#pragma once

#include <bench/measure.hpp>

namespace atrium::bench {

/// For a whole workload, in seconds unless named otherwise.
struct Costs {
    /// Queries that must be bound together.
    struct Group {
        Names queries{};
        /// On each structure that may answer them.
        std::map<std::string, double> seconds{};
        /// How much longer they took there in the slowest run.
        std::map<std::string, double> spread{};
    };
    /// What it costs to have a structure at all.
    struct Outlay {
        double build_seconds = 0;
        std::size_t bytes = 0;
    };

    std::vector<Group> groups{};
    /// The cost of keeping each structure current, paid once if any group uses it.
    std::map<std::string, double> upkeep{};
    std::map<std::string, Outlay> outlay{};
};

struct Choice {
    /// The structure for each query.
    std::map<std::string, std::string> bindings{};
    /// The time of the queries and of the upkeep.
    double seconds = 0;
};

/// Queries that share a store make one group, which pays for the store. A composed query's time is
/// split evenly among those that it asks. A structure may not answer a group if any measurement
/// that the group needs is missing, or gave wrong answers. A query that had nothing to work on
/// weighs nothing, and counts as never asked unless it keeps a store current.
[[nodiscard]] Costs costs_of(const Inventory& inventory, const Workload& workload,
                             const Results& results);

/// The bindings with the least sum of query time and upkeep, except that more structures are used
/// only for a saving that is clearly above the noise, and that pays for their build and memory.
[[nodiscard]] Choice cheapest(const Costs& costs);

} // namespace atrium::bench
