// The rows in which props move or are replaced, against Embree and Jolt.

#include "embree.hpp"
#include "frames.hpp"
#include "jolt_stage.hpp"
#include "pairs.hpp"

namespace atrium::measure {
namespace {

/// The rate of rays in a world that has been edited, over that in one that is built afresh.
double ray_rate(std::size_t rounds, RayShooting& worn, RayShooting& fresh,
                std::span<const Ray> rays)
{
    std::vector<float> distances;
    std::vector<double> rates(rounds);
    for (double& rate : rates) {
        rate = own_batches(fresh, rays, Wanted::closest, distances)();
        rate /= own_batches(worn, rays, Wanted::closest, distances)();
    }
    return median(rates);
}

void compare_edits(Benchmark& benchmark, Stage& stage, const Motion& motion)
{
    TestWorld own(stage.scene);
    JoltWorld jolt(stage.scene);
    const EmbreeDevice device(stage);
    EmbreeArrays arrays(stage.scene);
    // At the quality that refits, Embree 4.4's rays miss the instances of an array.
    EmbreeWorld embree(device, arrays,
                       {"Embree, dynamic", RTC_BUILD_QUALITY_LOW, true, RTC_SCENE_FLAG_DYNAMIC});
    const auto embree_frame = [&](const Edits& edits, std::size_t) {
        for (const auto& [number, prop] : edits.props) {
            arrays.set(number, prop);
        }
        embree.update_props();
    };
    const std::size_t frames = benchmark.options().frames;
    add_frames(benchmark,
               time_frames(motion, frames,
                           {{"Atrium", [&](const Edits& edits, std::size_t) { own.apply(edits); }},
                            {"Jolt", [&](const Edits& edits, std::size_t) { jolt.apply(edits); }},
                            {embree.name(), embree_frame}}));

    Stage fresh(scene_after(stage.scene, motion, frames), stage.options);
    const std::vector<Ray> rays = fresh.rays(benchmark.requests(5), 100);
    benchmark.add_figure(
        "ray_rate", ray_rate(benchmark.options().rounds, own.shooting, fresh.own().shooting, rays));
    compare_worlds(benchmark, fresh, own.shooting, embree);
    std::vector<float> distances(rays.size());
    jolt.closest(rays, distances);
    compare_jolt_rays(benchmark, fresh, own.shooting, rays, distances);
}

} // namespace

void move_few_row(Benchmark& benchmark, Stage& stage)
{
    compare_edits(benchmark, stage, drift(stage.scene, 100));
}

void move_all_row(Benchmark& benchmark, Stage& stage)
{
    compare_edits(benchmark, stage, drift(stage.scene, 1));
}

void replace_few_row(Benchmark& benchmark, Stage& stage)
{
    compare_edits(benchmark, stage, turnover(stage.scene, 100));
}

void pairs_exact_row(Benchmark& benchmark, Stage& stage)
{
    TestScene scene{stage.scene.name, {}, stage.scene.prop_meshes, stage.scene.props};
    std::erase_if(scene.props,
                  [&](const Prop& prop) { return !scene.prop_meshes[prop.mesh].convex(); });
    TestWorld own(scene);
    auto collision = own.world.query<Collision>();
    std::span<const ObjectPair> found = collision.pairs();
    const auto own_frame = [&](const Edits& edits, std::size_t) {
        own.apply(edits);
        found = collision.pairs();
    };
    JoltWorld jolt(scene, JoltWorld::Props::active);
    std::vector<PropPair> peer;
    const auto peer_frame = [&](const Edits& edits, std::size_t) {
        jolt.apply(edits);
        jolt.pairs(peer);
    };
    const Motion motion = swing(scene, 1);
    const std::size_t frames = benchmark.options().frames / 10 + 1;
    add_frames(benchmark,
               time_frames(motion, frames, {{"Atrium", own_frame}, {"Jolt", peer_frame}}));
    compare_pairs(benchmark, scene_after(scene, motion, frames), own, found, {}, peer);
}

} // namespace atrium::measure
