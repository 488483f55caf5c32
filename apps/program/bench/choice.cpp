// Chooses the bindings that make a workload cheapest. Each structure in use costs its upkeep once,
// and each group of queries costs its time on its own structure. That is the uncapacitated facility
// location problem. There are few structures, so it is solved exactly, by trying every subset of
// them.

#include <bench/choice.hpp>

#include <algorithm>

#include <fmt/format.h>

namespace atrium::bench {
namespace {

/// This bounds the search at 65,536 subsets.
constexpr std::size_t max_structures = 16;

std::set<Names> binding_groups(const Inventory& inventory,
                               const std::map<std::string, std::size_t>& counts)
{
    std::set<Names> groups;
    for (const auto& entry : counts) {
        for (const std::string& asked : inventory.queries.at(entry.first).answered_by) {
            const std::string& store = inventory.queries.at(asked).store;
            Names group;
            for (const auto& [name, query] : inventory.queries) {
                if (name == asked || (!store.empty() && query.store == store)) {
                    group.push_back(name);
                }
            }
            groups.insert(group);
        }
    }
    return groups;
}

std::optional<double> query_seconds(const Inventory& inventory,
                                    const std::map<std::string, std::size_t>& counts,
                                    const Names& group, const StructureResults& column)
{
    double seconds = 0;
    for (const auto& [query, count] : counts) {
        const std::set<std::string>& asked = inventory.queries.at(query).answered_by;
        const double within = std::ranges::count_if(
            group, [&](const std::string& name) { return asked.contains(name); });
        if (within == 0) {
            continue;
        }
        const auto cell = column.cells.find(query);
        if (cell == column.cells.end() || cell->second.differs) {
            return std::nullopt;
        }
        seconds += cell->second.seconds * count * within / asked.size();
    }
    return seconds;
}

double store_seconds(const Names& group, const StructureResults& column)
{
    const auto member = std::ranges::find_if(
        group, [&](const std::string& query) { return column.stores.contains(query); });
    return member != group.end() ? column.stores.at(*member).update_seconds : 0;
}

/// Nothing if some group has no structure among them.
std::optional<Choice> cheapest_among(const Costs& costs, const Names& structures)
{
    Choice choice;
    for (const std::string& structure : structures) {
        choice.seconds += costs.upkeep.at(structure);
    }
    for (const Costs::Group& group : costs.groups) {
        const std::string* best = nullptr;
        for (const std::string& structure : structures) {
            if (group.seconds.contains(structure) &&
                (best == nullptr || group.seconds.at(structure) < group.seconds.at(*best))) {
                best = &structure;
            }
        }
        if (best == nullptr) {
            return std::nullopt;
        }
        choice.seconds += group.seconds.at(*best);
        for (const std::string& query : group.queries) {
            choice.bindings[query] = *best;
        }
    }
    return choice;
}

} // namespace

Costs costs_of(const Inventory& inventory, const Workload& workload, const Results& results)
{
    const auto counts = workload.counts();
    Costs costs;
    for (const auto& [structure, column] : results) {
        costs.upkeep[structure] = column.upkeep.update_seconds * workload.frames();
    }
    for (const Names& queries : binding_groups(inventory, counts)) {
        Costs::Group& group = costs.groups.emplace_back(Costs::Group{queries});
        for (const auto& [structure, column] : results) {
            if (const auto seconds = query_seconds(inventory, counts, queries, column)) {
                group.seconds[structure] =
                    *seconds + store_seconds(queries, column) * workload.frames();
            }
        }
    }
    return costs;
}

Choice cheapest(const Costs& costs)
{
    if (costs.upkeep.size() > max_structures) {
        throw Error(fmt::format("cannot choose among more than {} structures", max_structures));
    }
    for (const Costs::Group& group : costs.groups) {
        if (group.seconds.empty()) {
            throw Error(fmt::format("no structure gave the right answers to {}",
                                    fmt::join(group.queries, " and ")));
        }
    }
    std::optional<Choice> best;
    std::size_t best_count = 0;
    for (unsigned subset = 0; subset < 1U << costs.upkeep.size(); ++subset) {
        Names structures;
        unsigned bit = 0;
        for (const auto& entry : costs.upkeep) {
            if ((subset >> bit++ & 1U) != 0) {
                structures.push_back(entry.first);
            }
        }
        std::optional<Choice> choice = cheapest_among(costs, structures);
        if (choice && (!best || std::pair(choice->seconds, structures.size()) <
                                    std::pair(best->seconds, best_count))) {
            best = std::move(choice);
            best_count = structures.size();
        }
    }
    return best.value();
}

} // namespace atrium::bench
