#include <atrium/toolkit/internal/bound_structure.hpp>
#include <bvh/traversal.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "benchmark.hpp"

namespace atrium::measure {
namespace {

constexpr std::string_view bound_trees_id = "BoundTrees/1";
/// Leads to the very trees that RayShooting is answered from.
using BoundTrees = toolkit::BoundStructure<bound_trees_id>;

/// The median, over turns, of the handle's time over the direct call's.
double cost_of_handle(RayShooting& shooting, const bvh::Trees& trees, std::span<const Ray> rays,
                      std::size_t batch, const Effort& effort)
{
    const auto direct = bvh::RayRoutines::best().closest;
    // One buffer for both, since where it lies makes more difference than the call does.
    std::vector<Hit> hits(batch);
    std::array<float, 2> checks{};
    const auto time = [&](std::size_t side, const auto& call) {
        const double seconds = seconds_for([&] {
            for (std::size_t first = 0; first + batch <= rays.size(); first += batch) {
                call(rays.subspan(first, batch), std::span(hits));
            }
        });
        checks[side] = 0;
        for (Hit& hit : hits) {
            checks[side] += std::exchange(hit, Hit()).point.sum();
        }
        return seconds;
    };
    std::vector<double> ratios(effort.rounds);
    for (double& ratio : ratios) {
        std::array<double, 2> seconds{};
        for (const std::size_t side : {0, 1, 1, 0}) {
            seconds[side] +=
                side == 0 ? time(0, [&](auto some, auto found) { shooting.closest(some, found); })
                          : time(1, [&](auto some, auto found) { direct(trees, some, found); });
        }
        ratio = seconds[0] / seconds[1];
    }
    if (checks[0] != checks[1]) {
        throw Error("a handle and a direct call give different answers");
    }
    return median(ratios);
}

} // namespace

void time_handle(std::span<const std::filesystem::path> files, const Effort& effort)
{
    constexpr std::array<std::size_t, 3> batches{1, 64, 4096};
    std::vector<Table::Column> columns{{"A handle's time over a direct call's; rays:", -44}};
    for (const std::size_t batch : batches) {
        columns.push_back({std::to_string(batch), 10});
    }
    const Table table = Table::aligned(columns);
    for (const TestScene& scene : load_scenes(files)) {
        World world(config_with_threads(1));
        world.service<Container>().add_composed(prototype<BoundTrees::Answer>(),
                                                {std::string(RayShooting::id)});
        world.add({.mesh = scene.mesh});
        world.build();
        auto shooting = world.query<RayShooting>();
        auto bound = world.query<BoundTrees>();
        const bvh::Trees& trees = static_cast<const bvh::BvhTraversal&>(bound.get()).trees();
        const std::vector<Ray> rays =
            random_rays(scene.mesh.bounds(), std::max(effort.rays, batches.back()));
        std::vector<std::string> cells{"  " + scene.name};
        for (const std::size_t batch : batches) {
            cells.push_back(fixed(cost_of_handle(shooting, trees, rays, batch, effort), 3));
        }
        table.print_row(cells);
    }
}

} // namespace atrium::measure
