// Chooses the bindings that make a workload cheapest. Each structure in use costs its upkeep once,
// and each group of queries costs its time on its own structure. That is the uncapacitated facility
// location problem. There are few structures, so it is solved exactly, by trying every subset of
// them.
//
// The costs are measured, so the least of many sums is often the least by luck. The best choice of
// each size is therefore taken in turn, and replaces a smaller one only if it is clearly better.

#include <bench/choice.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace atrium::bench {
namespace {

/// This bounds the search at 65,536 subsets.
constexpr std::size_t max_structures = 16;

/// As a share of the workload's time. Runs on one machine differ by about this much, even when the
/// few that were made happen to agree.
constexpr double least_noise = 0.1;
/// The share of the time that must be saved, besides, for the structures' memory to double.
constexpr double saving_per_doubling = 0.1;
/// In bytes. Memory is weighed against at least this, since doubling a few bytes costs nothing.
constexpr double least_bytes = 1e6;

/// The requests of each query, without those that were idle everywhere and cost no upkeep.
std::map<std::string, std::size_t> working_counts(const Inventory& inventory,
                                                  const Workload& workload, const Results& results)
{
    auto counts = workload.counts();
    std::erase_if(counts, [&](const auto& entry) {
        return inventory.stores_of(entry.first).empty() && is_idle(results, entry.first);
    });
    return counts;
}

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

/// Sums `per_request`, which is a Measurement's seconds or its spread, over the group's requests.
std::optional<double> query_seconds(const Inventory& inventory,
                                    const std::map<std::string, std::size_t>& counts,
                                    const Names& group, const StructureResults& column,
                                    double Measurement::*per_request)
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
        seconds +=
            cell->second.is_idle ? 0 : cell->second.*per_request * count * within / asked.size();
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

template <class Cost>
Cost cost_on(const std::map<std::string, Cost>& costs, const std::string& structure)
{
    return costs.contains(structure) ? costs.at(structure) : Cost();
}

Costs::Outlay outlay_of(const Costs& costs, const Choice& choice)
{
    std::set<std::string> used;
    Costs::Outlay sum;
    for (const auto& binding : choice.bindings) {
        if (used.insert(binding.second).second) {
            sum.build_seconds += cost_on(costs.outlay, binding.second).build_seconds;
            sum.bytes += cost_on(costs.outlay, binding.second).bytes;
        }
    }
    return sum;
}

/// Whether `larger`, which uses more structures, is worth having in place of `smaller`.
bool is_clearly_better(const Costs& costs, const Choice& larger, const Choice& smaller)
{
    double spread = 0;
    for (const Costs::Group& group : costs.groups) {
        const std::string& from = smaller.bindings.at(group.queries.front());
        const std::string& to = larger.bindings.at(group.queries.front());
        spread += from != to ? cost_on(group.spread, from) + cost_on(group.spread, to) : 0;
    }
    const Costs::Outlay before = outlay_of(costs, smaller);
    const Costs::Outlay after = outlay_of(costs, larger);
    const double growth =
        std::max<double>(after.bytes, least_bytes) / std::max<double>(before.bytes, least_bytes);
    const double noise = std::max(spread, least_noise * smaller.seconds);
    const double memory = saving_per_doubling * std::max(std::log2(growth), 0.0) * smaller.seconds;
    const double building = std::max(after.build_seconds - before.build_seconds, 0.0);
    return smaller.seconds - larger.seconds > noise + memory + building;
}

} // namespace

Costs costs_of(const Inventory& inventory, const Workload& workload, const Results& results)
{
    const auto counts = working_counts(inventory, workload, results);
    Costs costs;
    for (const auto& [structure, column] : results) {
        costs.upkeep[structure] = column.upkeep.update_seconds * workload.frames();
        costs.outlay[structure] = {column.upkeep.build_seconds, column.bytes};
    }
    for (const Names& queries : binding_groups(inventory, counts)) {
        Costs::Group& group = costs.groups.emplace_back(Costs::Group{queries});
        for (const auto& [structure, column] : results) {
            const auto total = [&, &measured = column](double Measurement::*per_request) {
                return query_seconds(inventory, counts, queries, measured, per_request);
            };
            if (const auto seconds = total(&Measurement::seconds)) {
                group.seconds[structure] =
                    *seconds + store_seconds(queries, column) * workload.frames();
                group.spread[structure] = *total(&Measurement::spread);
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
    std::map<std::size_t, Choice> best_by_size;
    for (unsigned subset = 0; subset < 1U << costs.upkeep.size(); ++subset) {
        Names structures;
        unsigned bit = 0;
        for (const auto& entry : costs.upkeep) {
            if ((subset >> bit++ & 1U) != 0) {
                structures.push_back(entry.first);
            }
        }
        if (const std::optional<Choice> choice = cheapest_among(costs, structures)) {
            Choice& best = best_by_size.try_emplace(structures.size(), *choice).first->second;
            best = choice->seconds < best.seconds ? *choice : best;
        }
    }
    const Choice* chosen = &best_by_size.begin()->second;
    for (const auto& entry : best_by_size) {
        chosen = is_clearly_better(costs, entry.second, *chosen) ? &entry.second : chosen;
    }
    return *chosen;
}

} // namespace atrium::bench
