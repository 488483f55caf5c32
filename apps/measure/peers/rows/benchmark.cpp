// Runs the rows of the comparison with peers. Both sides do the same work on one thread, and take
// turns, so that a busy spell on the machine slows both. A row gives the median of each side's
// times, against the peer's fastest method. Their answers are compared too, since a wrong answer's
// time means nothing.

#include "benchmark.hpp"

#include <fmt/format.h>

#include <measure/scenes.hpp>
#include <measure/timing.hpp>

namespace atrium::measure {

bool Benchmark::wants(std::string_view name) const
{
    return names_.empty() || std::ranges::find(names_, name) != names_.end();
}

void Benchmark::compare(std::string_view name, std::string_view scene, const TimedRun& own,
                        const std::vector<PeerMethod>& methods)
{
    std::vector<double> least(methods.size(), infinity);
    const std::size_t trials = methods.size() > 1 ? std::min<std::size_t>(effort_.rounds, 3) : 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
        for (std::size_t method = 0; method < methods.size(); ++method) {
            least[method] = std::min(least[method], methods[method].turn());
        }
    }
    const PeerMethod& fastest = methods[std::ranges::min_element(least) - least.begin()];
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (std::size_t round = 0; round < effort_.rounds; ++round) {
        own_times.push_back(own());
        peer_times.push_back(fastest.turn());
    }
    add({std::string(name), std::string(scene), fastest.name, median(own_times),
         median(peer_times)});
}

void Benchmark::require_agreement(std::size_t differing, std::size_t answers,
                                  std::size_t allowed) const
{
    if (differing > allowed) {
        const Row& row = rows_.back();
        throw Error(fmt::format("{} on {}: Atrium and {} differ on {} of {} answers", row.name,
                                row.scene, row.peer, differing, answers));
    }
}

std::vector<Row> run_rows(std::span<const std::filesystem::path> files,
                          const std::vector<std::string>& names, const Effort& effort)
{
    Benchmark benchmark(effort, names);
    for (const TestScene& scene : load_scenes(files)) {
        for (const auto rows :
             {ray_rows, nearest_row, build_rows, mesh_collision_row, frame_rows}) {
            rows(benchmark, scene);
        }
    }
    move_rows(benchmark);
    pair_rows(benchmark);
    std::vector<Row> rows = benchmark.rows();
    std::ranges::stable_sort(rows, {},
                             [](const Row& row) { return std::ranges::find(row_names, row.name); });
    return rows;
}

} // namespace atrium::measure
