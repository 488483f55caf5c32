// Times each query on each structure, for `atrium bench` and `atrium tune`. It runs on the calling
// thread, one measurement at a time.
//
// workload.cpp makes the requests and edits, and replay.cpp plays them in a new world in which one
// structure answers everything. This file decides what to replay. Plain queries, which need no
// store and ask no other query, go first, and show how slow each structure is. The others cannot be
// interrupted once they start, so they go from the fastest structure to the slowest, and are left
// out where they are predicted to take too long. idle.cpp finds the queries that have nothing to
// work on. choice.cpp then picks the bindings, and report.cpp prints the results.

#include <bench/measure.hpp>

#include <algorithm>
#include <cmath>

#include <atrium/container.hpp>

#include "idle.hpp"
#include "replay.hpp"

namespace atrium::bench {
namespace {

/// A structure that is sure to count the nodes that it visits, as some others do not.
constexpr const char* node_counter = "bvh";

/// Those of `known` that are wanted, or all if none is.
template <class Entry>
Names select(std::string_view kind, const std::map<std::string, Entry>& known, const Names& wanted)
{
    Names names;
    for (const auto& entry : known) {
        names.push_back(entry.first);
    }
    for (const std::string& name : wanted) {
        if (!known.contains(name)) {
            throw Error(unknown_name(kind, name, names));
        }
    }
    std::erase_if(names, [&](const std::string& name) {
        return !wanted.empty() && std::ranges::find(wanted, name) == wanted.end();
    });
    return names;
}

void keep_lower(Upkeep& best, const Upkeep& other)
{
    best = {std::min(best.build_seconds, other.build_seconds),
            std::min(best.update_seconds, other.update_seconds)};
}

void keep_faster(Measurement& best, const Measurement& other)
{
    const double slowest = std::max(best.seconds + best.spread, other.seconds);
    best = other.seconds < best.seconds ? other : best;
    best.spread = slowest - best.seconds;
}

/// The logarithm of the geometric mean of the seconds per request, so that each query counts
/// equally.
double log_slowness(const Replay& played)
{
    double sum = 0;
    for (const auto& entry : played.cells) {
        sum += std::log(entry.second.seconds);
    }
    return played.cells.empty() ? 0 : sum / played.cells.size();
}

class BenchRunner {
public:
    BenchRunner(const BenchSetup& setup, const Options& options)
        : setup_(setup), options_(options),
          structures_(select("structure", setup.inventory.structures, options.structures))
    {
        for (const std::string& query : select("query", setup.workload.counts(), options.queries)) {
            const std::set<std::string> stores = setup.inventory.stores_of(query);
            (is_plain(query) ? plain_ : stored_[stores]).push_back(query);
        }
    }

    Results run()
    {
        for (const std::string& structure : structures_) {
            run_plain(structure);
            step();
        }
        if (plain_.empty()) {
            calibrate();
        }
        std::ranges::stable_sort(structures_, {},
                                 [&](const std::string& name) { return slowness_[name]; });
        for (const auto& entry : stored_) {
            run_stored(entry.second);
        }
        if (options_.compare_answers) {
            compare();
        }
        return std::move(results_);
    }

private:
    /// Whether it has no store and asks no other query.
    [[nodiscard]] bool is_plain(const std::string& query) const
    {
        const Inventory::Query& known = setup_.inventory.queries.at(query);
        return known.store.empty() && known.answered_by.contains(query);
    }

    void step() { options_.progress(++steps_ / (structures_.size() * (1 + stored_.size()))); }

    [[nodiscard]] Names offered(const std::string& structure, Names queries) const
    {
        std::erase_if(queries, [&](const std::string& query) {
            return !setup_.inventory.can_answer(structure, query) ||
                   (options_.compare_answers && setup_.inventory.asks_for_rooms(query) &&
                    !setup_.inventory.keeps_rooms(structure));
        });
        return queries;
    }

    [[nodiscard]] std::optional<float> plan_height(const std::string& structure,
                                                   const std::string& query) const
    {
        return setup_.inventory.asks_for_rooms(query)
                   ? setup_.inventory.structures.at(structure).plan_height
                   : std::nullopt;
    }

    /// A query is idle on every structure or on none, so this is found once. Only a plan is asked
    /// apart, since it can have rooms where there are none in three dimensions.
    const std::set<std::string>& idle_among(const std::string& structure, const Names& queries)
    {
        const auto [known, is_new] =
            idle_.try_emplace({queries, plan_height(structure, queries.front())});
        if (is_new) {
            // A store is too slow to build on a structure that nobody asked for.
            const bool needs_own = std::ranges::any_of(queries, [&](const std::string& query) {
                return !setup_.inventory.stores_of(query).empty() ||
                       !setup_.inventory.structures.contains(node_counter) ||
                       !setup_.inventory.can_answer(node_counter, query);
            });
            known->second = idle_queries(setup_, needs_own ? structure : node_counter, queries,
                                         options_.cap / 10);
        }
        return known->second;
    }

    /// The machine's other work can distort a short replay, so it takes the best of up to three.
    Replay best_replay(const std::string& structure, const Names& queries)
    {
        Options timing = options_;
        timing.count_visits = false;
        Replay best = replay(setup_, structure, queries, timing);
        timing.compare_answers = false;
        const double allowed = options_.cap * queries.size();
        const double each = best.seconds + best.structure.build_seconds;
        for (int tries = 2; tries <= 3 && tries * each <= allowed; ++tries) {
            const Replay again = replay(setup_, structure, queries, timing);
            keep_lower(best.structure, again.structure);
            keep_lower(best.stores, again.stores);
            for (auto& [query, cell] : best.cells) {
                keep_faster(cell, again.cells.at(query));
            }
        }
        for (auto [query, cell] : best.cells) {
            cell.visits.reset();
            cell.plan_height = plan_height(structure, query);
            cell.is_idle = idle_among(structure, queries).contains(query);
            results_[structure].cells[query] = cell;
            answers_[query][structure] = std::move(best.answers[query]);
        }
        return best;
    }

    void run_plain(const std::string& structure)
    {
        const Names queries = offered(structure, plain_);
        if (queries.empty()) {
            return;
        }
        const Replay played = best_replay(structure, queries);
        StructureResults& column = results_[structure];
        column.upkeep = played.structure;
        column.bytes = played.bytes;
        slowness_[structure] = log_slowness(played);
        count_visits(structure, queries);
    }

    void count_visits(const std::string& structure, const Names& queries)
    {
        if (options_.count_visits) {
            for (const auto& [query, cell] : replay(setup_, structure, queries, options_).cells) {
                results_[structure].cells[query].visits = cell.visits;
            }
        }
    }

    /// Finds how slow each structure is from requests of its own, when the workload cannot tell.
    void calibrate()
    {
        scene::SceneWorld scene_world(setup_.config, setup_.scene, [](const Warning&) {});
        const BenchSetup probe{setup_.config, setup_.scene, setup_.inventory,
                               sample_workload(scene_world.world(), {.frames = 0})};
        Names queries = select("query", probe.workload.counts(), {});
        std::erase_if(queries, [&](const std::string& query) { return !is_plain(query); });
        for (const std::string& structure : structures_) {
            const Replay played =
                replay(probe, structure, offered(structure, queries), {.cap = options_.cap / 10});
            slowness_[structure] = log_slowness(played);
            results_[structure] = {played.structure, played.bytes};
        }
    }

    /// Building a store cannot be interrupted, and nor can a composed request, which may ask a
    /// great many others. So the fastest structure goes first, and its time, scaled by how much
    /// slower each other one is, says whether to start that one.
    void run_stored(const Names& sharing)
    {
        std::optional<double> first_seconds;
        double first_slowness = 0;
        // Rooms in two dimensions are so quick that they predict nothing of the others, so they go
        // last.
        Names order = structures_;
        std::ranges::stable_partition(order, [&](const std::string& structure) {
            return !plan_height(structure, sharing.front());
        });
        for (const std::string& structure : order) {
            const Names queries = offered(structure, sharing);
            if (queries.empty()) {
                step();
                continue;
            }
            const double predicted =
                first_seconds.value_or(0) * std::exp(slowness_[structure] - first_slowness);
            const bool is_needed = options_.compare_answers && structure != oracle &&
                                   structure == reference_for(sharing.front());
            if (!is_needed &&
                predicted > std::max(40 * options_.cap, 10 * first_seconds.value_or(0))) {
                for (const std::string& query : queries) {
                    results_[structure].left_out[query] = predicted;
                }
            } else {
                const double seconds = run_store(structure, queries);
                if (!first_seconds) {
                    first_seconds = seconds;
                    first_slowness = slowness_[structure];
                }
            }
            step();
        }
    }

    /// Returns the seconds of work that could not be interrupted, and so could not be capped.
    double run_store(const std::string& structure, const Names& queries)
    {
        const Replay played = best_replay(structure, queries);
        StructureResults& column = results_[structure];
        if (offered(structure, plain_).empty()) {
            column.upkeep = played.structure;
            column.bytes = played.bytes;
        }
        for (const std::string& query : queries) {
            for (const std::string& asked : setup_.inventory.queries.at(query).answered_by) {
                if (!setup_.inventory.queries.at(asked).store.empty()) {
                    column.stores.try_emplace(asked, played.stores);
                }
            }
        }
        if (!setup_.inventory.stores_of(queries.front()).empty()) {
            return played.seconds;
        }
        count_visits(structure, queries);
        double one_of_each = 0;
        for (const auto& entry : played.cells) {
            one_of_each += entry.second.seconds;
        }
        return one_of_each;
    }

    /// What a store answers depends on its structure's settings, such as the resolution of rooms.
    /// So its answers are compared with those of the configured structure, and all other answers
    /// with the oracle's.
    [[nodiscard]] std::string reference_for(const std::string& query) const
    {
        for (const std::string& name : setup_.inventory.queries.at(query).answered_by) {
            const Inventory::Query& asked = setup_.inventory.queries.at(name);
            if (!asked.store.empty() && !asked.structure.empty()) {
                return asked.structure;
            }
        }
        return oracle;
    }

    /// The answers of the query's reference structure. If that was left out or has itself been
    /// wrong, it takes the oracle's; failing that, those of the generic query on the fastest
    /// structure that has not been wrong.
    [[nodiscard]] const Answers* reference_answers(const std::string& query) const
    {
        Names references{reference_for(query), oracle};
        std::ranges::copy_if(
            structures_, std::back_inserter(references), [&](const std::string& name) {
                return !setup_.inventory.structures.at(name).native.contains(query);
            });
        for (const std::string& reference : references) {
            if (answers_.at(query).contains(reference) &&
                std::ranges::none_of(results_.at(reference).cells, [&](const auto& entry) {
                    return entry.second.differs && reference_for(entry.first) == oracle;
                })) {
                return &answers_.at(query).at(reference);
            }
        }
        return nullptr;
    }

    void compare()
    {
        World world(setup_.config);
        std::vector<QueryType> types = world.service<Container>().query_types();
        std::erase_if(types, [&](const QueryType& type) { return !answers_.contains(type.name); });
        std::ranges::stable_partition(types, [&](const QueryType& type) {
            return setup_.inventory.stores_of(type.name).empty();
        });
        for (const QueryType& type : types) {
            const Answers* right = reference_answers(type.name);
            const auto is_wrong = [&](const auto& answer) {
                return right != nullptr && right->contains(answer.first) &&
                       !type.same(right->at(answer.first), answer.second);
            };
            for (const auto& [structure, answers] : answers_.at(type.name)) {
                results_[structure].cells[type.name].differs =
                    std::ranges::any_of(answers, is_wrong);
            }
        }
    }

    const BenchSetup& setup_;
    const Options& options_;
    Names structures_;
    Names plain_;
    /// The other queries, by the stores that they start, if any.
    std::map<std::set<std::string>, Names> stored_;
    std::map<std::string, double> slowness_;
    /// By query, then structure.
    std::map<std::string, std::map<std::string, Answers>> answers_;
    /// By the queries that were replayed together, and the height of their plan.
    std::map<std::pair<Names, std::optional<float>>, std::set<std::string>> idle_;
    double steps_ = 0;
    Results results_;
};

} // namespace

bool is_idle(const Results& results, const std::string& query)
{
    std::set<bool> seen;
    for (const auto& entry : results) {
        if (entry.second.cells.contains(query)) {
            seen.insert(entry.second.cells.at(query).is_idle);
        }
    }
    return seen == std::set{true};
}

Results measure(const BenchSetup& setup, const Options& options)
{
    return BenchRunner(setup, options).run();
}

} // namespace atrium::bench
