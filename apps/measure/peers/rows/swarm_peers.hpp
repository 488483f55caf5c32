#pragma once

#include <btBulletCollisionCommon.h>

#include "embree.hpp"
#include "swarm.hpp"

namespace atrium::measure {

/// A swarm as Embree's instances, in a dynamic scene of low quality.
class EmbreeSwarm {
public:
    EmbreeSwarm(const EmbreeDevice& device, const Swarm& swarm)
        : arrays_(swarm.mesh()), cube_(device),
          scene_(device, RTC_SCENE_FLAG_DYNAMIC, RTC_BUILD_QUALITY_LOW)
    {
        cube_.add(arrays_);
        cube_.commit();
        for (const Swarm::Cube& cube : swarm.cubes) {
            instances_.emplace_back(scene_.add(cube_), cube.rotation.toRotationMatrix());
        }
        move(swarm);
    }

    void move(const Swarm& swarm, std::size_t stride = 1)
    {
        for (std::size_t i = 0; i < swarm.cubes.size(); i += stride) {
            EmbreeScene::place(instances_[i].first, instances_[i].second, swarm.cubes[i].position);
        }
        scene_.commit();
    }

    [[nodiscard]] EmbreeScene& scene() { return scene_; }

private:
    SharedArrays arrays_;
    EmbreeScene cube_;
    EmbreeScene scene_;
    std::vector<std::pair<RTCGeometry, Eigen::Matrix3f>> instances_;
};

[[nodiscard]] inline btVector3 to_bullet(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

/// A swarm's bounds in Bullet's broad phase.
class BulletSwarm {
public:
    /// If it `defers`, Bullet runs tree against tree each frame, and not each box as it moves.
    BulletSwarm(const Swarm& swarm, bool defers)
    {
        broad_phase_.m_deferedcollide = defers;
        for (const Swarm::Cube& cube : swarm.cubes) {
            const Vec3 reach = cube.rotation.toRotationMatrix().cwiseAbs() * swarm.half_size;
            proxies_.emplace_back(broad_phase_.createProxy(to_bullet(cube.position - reach),
                                                           to_bullet(cube.position + reach),
                                                           BOX_SHAPE_PROXYTYPE, nullptr, 1, 1,
                                                           nullptr),
                                  reach);
        }
    }
    BulletSwarm(const BulletSwarm&) = delete;
    BulletSwarm& operator=(const BulletSwarm&) = delete;
    ~BulletSwarm()
    {
        for (const auto& each : proxies_) {
            broad_phase_.destroyProxy(each.first, nullptr);
        }
    }

    /// Returns the pairs whose bounds overlap, in no order. Bullet's own list has near misses too.
    const std::vector<CubePair>& move(const Swarm& swarm, std::size_t stride = 1)
    {
        for (std::size_t i = 0; i < swarm.cubes.size(); i += stride) {
            const auto& [proxy, reach] = proxies_[i];
            broad_phase_.setAabb(proxy, to_bullet(swarm.cubes[i].position - reach),
                                 to_bullet(swarm.cubes[i].position + reach), nullptr);
        }
        return find_pairs();
    }

    const std::vector<CubePair>& find_pairs()
    {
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
        return pairs_;
    }

    [[nodiscard]] const std::vector<CubePair>& last_pairs() const { return pairs_; }

private:
    btDbvtBroadphase broad_phase_;
    std::vector<std::pair<btBroadphaseProxy*, Vec3>> proxies_;
    std::vector<CubePair> pairs_;
};

} // namespace atrium::measure
