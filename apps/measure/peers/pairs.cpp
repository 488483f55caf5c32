// The rows that list overlapping bounds, against Bullet's broad phase.

#include "pairs.hpp"

#include <btBulletCollisionCommon.h>

#include "frames.hpp"

namespace atrium::measure {
namespace {

btVector3 to_bullet(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

/// The bounds of cubes that move without turning, in Bullet's broad phase.
class BulletCubes {
public:
    /// If it `defers`, Bullet runs tree against tree each frame, and not each box as it moves.
    BulletCubes(const TestScene& scene, bool defers)
    {
        broad_phase_.m_deferedcollide = defers;
        for (const Prop& cube : scene.props) {
            const Box bounds = bounds_of(cube, scene.prop_meshes[cube.mesh].bounds());
            proxies_.emplace_back(
                broad_phase_.createProxy(to_bullet(bounds.min()), to_bullet(bounds.max()),
                                         BOX_SHAPE_PROXYTYPE, nullptr, 1, 1, nullptr),
                bounds.sizes() / 2);
        }
        // Bullet takes a few frames to move resting boxes into its static tree.
        for (int frame = 0; frame < 4; ++frame) {
            apply({});
        }
    }
    BulletCubes(const BulletCubes&) = delete;
    BulletCubes& operator=(const BulletCubes&) = delete;
    ~BulletCubes()
    {
        for (const auto& each : proxies_) {
            broad_phase_.destroyProxy(each.first, nullptr);
        }
    }

    /// Lists the pairs whose bounds overlap, in no order. Bullet's own list has near misses too.
    void apply(const Edits& edits)
    {
        for (const auto& [number, cube] : edits.props) {
            const auto& [proxy, reach] = proxies_[number];
            broad_phase_.setAabb(proxy, to_bullet(cube.position - reach),
                                 to_bullet(cube.position + reach), nullptr);
        }
        broad_phase_.calculateOverlappingPairs(nullptr);
        const auto& near = broad_phase_.getOverlappingPairCache()->getOverlappingPairArray();
        pairs_.clear();
        for (int i = 0; i < near.size(); ++i) {
            const btBroadphaseProxy& a = *near[i].m_pProxy0;
            const btBroadphaseProxy& b = *near[i].m_pProxy1;
            if (TestAabbAgainstAabb2(a.m_aabbMin, a.m_aabbMax, b.m_aabbMin, b.m_aabbMax)) {
                // Bullet numbers its proxies from 1, and has the lower first.
                pairs_.emplace_back(a.getUid() - 1, b.getUid() - 1);
            }
        }
    }

    [[nodiscard]] const std::vector<PropPair>& pairs() const { return pairs_; }

private:
    btDbvtBroadphase broad_phase_;
    std::vector<std::pair<btBroadphaseProxy*, Vec3>> proxies_;
    std::vector<PropPair> pairs_;
};

void compare_broad_phases(Benchmark& benchmark, const TestScene& scene, std::size_t stride)
{
    TestWorld own(scene);
    auto collision = own.world.query<Collision>();
    const PairSearch search{.bounds_only = true};
    std::span<const ObjectPair> found = collision.pairs(search);
    const auto own_frame = [&](const Edits& edits, std::size_t) {
        own.apply(edits);
        found = collision.pairs(search);
    };
    BulletCubes prompt(scene, false);
    BulletCubes deferred(scene, true);
    const Motion motion = drift(scene, stride);
    const std::size_t frames = benchmark.options().frames;
    const std::vector<FrameTimes> times = time_frames(
        motion, frames,
        {{"Atrium", own_frame},
         {"Bullet", [&](const Edits& edits, std::size_t) { prompt.apply(edits); }},
         {"Bullet, deferred", [&](const Edits& edits, std::size_t) { deferred.apply(edits); }}});
    add_frames(benchmark, times);
    compare_pairs(benchmark, scene_after(scene, motion, frames), own, found, search,
                  (times[1].mean < times[2].mean ? prompt : deferred).pairs());
}

} // namespace

void compare_pairs(Benchmark& benchmark, const TestScene& scene, TestWorld& own,
                   std::span<const ObjectPair> found, const PairSearch& search,
                   std::vector<PropPair> peer)
{
    std::vector<PropPair> listed;
    for (const auto& [a, b] : found) {
        listed.emplace_back(own.number(a), own.number(b));
    }
    std::ranges::sort(listed);
    std::ranges::sort(peer);
    std::vector<PropPair> differing;
    std::ranges::set_symmetric_difference(listed, peer, std::back_inserter(differing));
    const auto meets = [&](const PropPair& pair, float scale) {
        World world(config_with_threads(1));
        for (const Prop& prop : {scene.props[pair.first], scene.props[pair.second]}) {
            world.add({.mesh = scene.prop_meshes[prop.mesh],
                       .position = prop.position,
                       .rotation = prop.rotation,
                       .scale = Vec3::Constant(scale)});
        }
        world.build();
        auto of_these_two = world.query<Collision>();
        return !of_these_two.pairs(search).empty();
    };
    if (differing.size() <= 1 + peer.size() / 100) {
        std::erase_if(differing, [&](const PropPair& pair) {
            return meets(pair, 1.01F) && !meets(pair, 0.99F);
        });
    }
    benchmark.add_figure("pairs", static_cast<double>(listed.size()));
    benchmark.require_agreement(differing.size(), peer.size());
}

void pairs_few_row(Benchmark& benchmark, Stage& stage)
{
    compare_broad_phases(benchmark, stage.scene, 100);
}

void pairs_all_row(Benchmark& benchmark, Stage& stage)
{
    compare_broad_phases(benchmark, stage.scene, 1);
}

} // namespace atrium::measure
