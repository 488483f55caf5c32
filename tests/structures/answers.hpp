#pragma once

#include <gmock/gmock.h>

#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>

#include "support/worlds.hpp"

namespace atrium::testing {

inline auto facts(const Hit& hit)
{
    return std::tuple(hit.object.slot, hit.object.generation, hit.part, hit.triangle, hit.distance,
                      hit.user_data, hit.normal.x(), hit.normal.y(), hit.normal.z(), hit.point.x(),
                      hit.point.y(), hit.point.z(), hit.u, hit.v, hit.material);
}

inline auto facts(const Layer& layer)
{
    return std::tuple(layer.object.slot, layer.material, layer.exit_material, layer.enter,
                      layer.exit);
}

inline auto facts(const ObjectPair& pair)
{
    return std::pair(pair.a.slot, pair.b.slot);
}

inline auto facts(const Contact& contact)
{
    return std::tuple(contact.object.slot, contact.point.x(), contact.normal.y(), contact.depth);
}

inline auto facts(ObjectId id)
{
    return id.slot;
}

template <class Item>
auto facts(std::span<const Item> items)
{
    std::vector<decltype(facts(items[0]))> all;
    all.reserve(items.size());
    for (const Item& item : items) {
        all.push_back(facts(item));
    }
    return all;
}

struct Answerer {
    explicit Answerer(const std::string& structure) : world(all_on(structure)) {}

    World world;
    RayShooting rays = world.query<RayShooting>();
    OcclusionRay occlusion = world.query<OcclusionRay>();
    Collision collision = world.query<Collision>();
    Proximity proximity = world.query<Proximity>();
    Visibility visibility = world.query<Visibility>();
};

/// Rows of 8 rays, each a `step` from the next, round a model.
inline std::vector<Ray> fan(const Ray& model, const Vec3& step, const Vec3& row_step, int count)
{
    std::vector<Ray> rays(count, model);
    for (int i = 0; i < count; ++i) {
        const int row = i / 8;
        rays[i].direction +=
            static_cast<float>(i % 8 - 4) * step + static_cast<float>(row - 4) * row_step;
    }
    return rays;
}

/// Expects both batch calls to give what `oracle` does ray by ray. Returns how many hit.
inline int compare_batch(RayShooting& tested, RayShooting& oracle, const std::vector<Ray>& rays)
{
    // Filled, since a miss must overwrite what was there.
    std::vector<Hit> hits(rays.size(), {.object = {7, 7}, .u = 7});
    Eigen::Array<bool, Eigen::Dynamic, 1> blocked =
        Eigen::Array<bool, Eigen::Dynamic, 1>::Ones(std::ssize(rays));
    tested.closest(rays, hits);
    tested.any(rays, {blocked.data(), rays.size()});
    for (std::size_t i = 0; i < rays.size() && !::testing::Test::HasFailure(); ++i) {
        const Hit wanted = oracle.closest(rays[i]).value_or(Hit{});
        EXPECT_EQ(facts(hits[i]), facts(wanted)) << "ray " << i;
        EXPECT_EQ(blocked.data()[i], static_cast<bool>(wanted)) << "ray " << i;
    }
    return static_cast<int>(blocked.count());
}

} // namespace atrium::testing
