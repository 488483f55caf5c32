#include "benchmark.hpp"

#include <malloc.h>

#include <fmt/format.h>

#include <measure/timing.hpp>

namespace atrium::peers {

bool Contest::wants(std::string_view name) const
{
    return names_.empty() || std::ranges::find(names_, name) != names_.end();
}

void Contest::race(std::string_view name, std::string_view scene, const Turn& own,
                   const std::vector<Rival>& ways)
{
    std::vector<double> least(ways.size(), infinity);
    const std::size_t trials = ways.size() > 1 ? std::min<std::size_t>(effort_.rounds, 3) : 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
        for (std::size_t way = 0; way < ways.size(); ++way) {
            least[way] = std::min(least[way], ways[way].turn());
        }
    }
    const Rival& fastest = ways[std::ranges::min_element(least) - least.begin()];
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (std::size_t round = 0; round < effort_.rounds; ++round) {
        own_times.push_back(own());
        peer_times.push_back(fastest.turn());
    }
    add({std::string(name), std::string(scene), fastest.name, median(own_times),
         median(peer_times)});
}

void Contest::require_agreement(std::size_t differing, std::size_t answers,
                                std::size_t allowed) const
{
    if (differing > allowed) {
        const Row& row = rows_.back();
        throw Error(fmt::format("{} on {}: Atrium and {} differ on {} of {} answers", row.name,
                                row.scene, row.peer, differing, answers));
    }
}

Value config_with_threads(int threads)
{
    Value config = default_config();
    config["plugins"]["cds_container"].set("threads", threads);
    return config;
}

double heap_bytes()
{
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

std::vector<Row> measure(std::span<const std::filesystem::path> files,
                         const std::vector<std::string>& names, const Effort& effort)
{
    Contest contest(effort, names);
    for (const Scene& scene : load_scenes(files)) {
        for (const auto rows :
             {ray_rows, nearest_row, build_rows, mesh_collision_row, frame_rows}) {
            rows(contest, scene);
        }
    }
    move_rows(contest);
    pair_rows(contest);
    std::vector<Row> rows = contest.rows();
    std::ranges::stable_sort(rows, {},
                             [](const Row& row) { return std::ranges::find(row_names, row.name); });
    return rows;
}

} // namespace atrium::peers
