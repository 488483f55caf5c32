// Finds the queries that have nothing to work on, such as TerrainPath in a scene with no terrain.
// They return at once, so their time says nothing of a structure.
//
// It knows nothing of any one query. A query is idle if a sample of its requests searched no
// structure, and got the answers that an empty world gives. Neither sign is enough alone: a lookup
// in a store searches no structure, and a ray that misses is answered as in an empty world.

#include "idle.hpp"

#include <algorithm>

#include "replay.hpp"

namespace atrium::bench {
namespace {

bool answers_as_if_empty(const BenchSetup& setup, const std::string& structure,
                         const std::string& query, const Answers& answers, const Options& options)
{
    BenchSetup empty{setup.config, {}, setup.inventory, {}};
    std::vector<Request>& all = empty.workload.phases.front().requests[query];
    for (const Phase& phase : setup.workload.phases) {
        if (const auto requests = phase.requests.find(query); requests != phase.requests.end()) {
            all.insert(all.end(), requests->second.begin(), requests->second.end());
        }
    }
    try {
        const Answers of_nothing = replay(empty, structure, {query}, options).answers.at(query);
        return std::ranges::all_of(answers, [&](const auto& answer) {
            return !of_nothing.contains(answer.first) ||
                   of_nothing.at(answer.first) == answer.second;
        });
    } catch (const Error&) {
        return false; // A request names something that only the scene has.
    }
}

} // namespace

std::set<std::string> idle_queries(const BenchSetup& setup, const std::string& structure,
                                   const Names& queries, double cap)
{
    const Options counting{.cap = cap, .count_visits = true};
    const Replay played = replay(setup, structure, queries, counting);
    std::set<std::string> idle;
    for (const auto& [query, cell] : played.cells) {
        if (cell.visits && cell.visits->nodes == 0 && cell.visits->triangles == 0 &&
            answers_as_if_empty(setup, structure, query, played.answers.at(query), counting)) {
            idle.insert(query);
        }
    }
    return idle;
}

} // namespace atrium::bench
