#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "swarm_peers.hpp"

namespace atrium::measure {
namespace {

constexpr std::size_t cube_count = 10'000;
constexpr std::string_view swarm_name = "10,000 cubes";

using Move = std::function<void()>;

/// Takes each side through the same drift of every `stride`th cube, 1,000 frames at the usual
/// effort, in turns of 50. Returns their mean times for a frame, and leaves `swarm` where they end.
std::vector<double> drift(const Effort& effort, Swarm& swarm, std::size_t stride,
                          const std::vector<Move>& sides)
{
    constexpr std::size_t frames_a_turn = 50;
    const std::size_t turns = std::max<std::size_t>(effort.rounds - 1, 1);
    std::vector<double> means(sides.size());
    for (std::size_t turn = 0; turn < turns; ++turn) {
        const Swarm start = swarm;
        for (std::size_t side = 0; side < sides.size(); ++side) {
            swarm = start;
            for (std::size_t frame = 0; frame < frames_a_turn; ++frame) {
                swarm.step(stride);
                means[side] +=
                    seconds_for(sides[side]) / static_cast<double>(turns * frames_a_turn);
            }
        }
    }
    return means;
}

void move_row(Benchmark& benchmark, const std::string& name, std::size_t stride)
{
    Swarm swarm(cube_count);
    SwarmWorld own(swarm);
    auto shooting = own.world.query<RayShooting>();
    const EmbreeDevice device;
    EmbreeSwarm embree(device, swarm);
    const auto own_frame = [&] {
        own.move(swarm, stride);
        // A handle that is in use lets go of old snapshots, which then have to be freed.
        static_cast<void>(shooting.any({}));
    };
    const auto means =
        drift(benchmark.effort(), swarm, stride, {own_frame, [&] { embree.move(swarm, stride); }});
    benchmark.add({name, std::string(swarm_name), "Embree, dynamic", means[0], means[1]});

    const std::vector<Ray> rays = random_rays(swarm.space, benchmark.effort().rays / 5 + 1);
    std::vector<float> worn;
    std::vector<float> other;
    own_batches(shooting, rays, Wanted::closest, worn)();
    embree_batches(embree.scene(), rays, Wanted::closest, other).front().turn();
    compare_distances(benchmark, swarm.space, worn, other);

    SwarmWorld fresh(swarm);
    auto fresh_shooting = fresh.world.query<RayShooting>();
    benchmark.compare(
        name + "_rays", swarm_name, own_batches(shooting, rays, Wanted::closest, worn),
        {{"Atrium, built afresh", own_batches(fresh_shooting, rays, Wanted::closest, other)}});
    compare_distances(benchmark, swarm.space, worn, other);
}

void pair_row(Benchmark& benchmark, const std::string& name, std::size_t stride)
{
    Swarm swarm(cube_count);
    SwarmWorld own(swarm);
    auto collision = own.world.query<Collision>();
    const PairSearch search{.bounds_only = true};
    static_cast<void>(collision.pairs(search));
    BulletSwarm prompt(swarm, false);
    BulletSwarm deferred(swarm, true);
    // Bullet takes a few frames to move resting boxes into its static tree.
    for (int frame = 0; frame < 4; ++frame) {
        prompt.find_pairs();
        deferred.find_pairs();
    }
    const auto own_frame = [&] {
        own.move(swarm, stride);
        static_cast<void>(collision.pairs(search));
    };
    const auto means = drift(
        benchmark.effort(), swarm, stride,
        {own_frame, [&] { prompt.move(swarm, stride); }, [&] { deferred.move(swarm, stride); }});
    const bool defers = means[2] < means[1];
    benchmark.add({name, std::string(swarm_name), defers ? "Bullet, deferred" : "Bullet", means[0],
                   means[defers ? 2 : 1]});
    compare_pairs(benchmark, collision, search, (defers ? deferred : prompt).last_pairs());
}

} // namespace

void move_rows(Benchmark& benchmark)
{
    if (benchmark.wants("move_few") || benchmark.wants("move_few_rays")) {
        move_row(benchmark, "move_few", 100);
    }
    if (benchmark.wants("move_all") || benchmark.wants("move_all_rays")) {
        move_row(benchmark, "move_all", 1);
    }
}

void pair_rows(Benchmark& benchmark)
{
    if (benchmark.wants("pairs_few")) {
        pair_row(benchmark, "pairs_few", 100);
    }
    if (benchmark.wants("pairs_all")) {
        pair_row(benchmark, "pairs_all", 1);
    }
}

} // namespace atrium::measure
