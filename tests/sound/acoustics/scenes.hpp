#pragma once

#include <array>
#include <numbers>
#include <string>

#include <atrium/material.hpp>
#include <atrium/world.hpp>

namespace atrium::testing {

inline float degrees_between(const Vec3& a, const Vec3& b)
{
    return std::atan2(a.cross(b).norm(), a.dot(b)) * 180 / std::numbers::pi_v<float>;
}

/// The default configuration, with these settings for one plugin.
inline Value config_with(std::string_view plugin, Value settings)
{
    Value config = default_config();
    config["plugins"].set(plugin, std::move(settings));
    return config;
}

/// Adds six slabs round the air from the origin to `size`. Returns them in the order low x, high x,
/// floor, ceiling, low z, high z.
inline std::array<ObjectId, 6> add_room(World& world, const Vec3& size, const Material& lining)
{
    world.define("lining", lining);
    const Vec3 thickness = Vec3::Constant(0.2F);
    std::array<ObjectId, 6> slabs;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        Vec3 min = -thickness;
        Vec3 max = size + thickness;
        if (side % 2 == 0) {
            max[axis] = 0;
        } else {
            min[axis] = size[axis];
        }
        slabs[side] = world.add({.mesh = box(min, max), .material = "lining"});
    }
    return slabs;
}

/// A wide wall across the x axis.
inline ObjectId add_wall(World& world, float x, float thickness, const std::string& material)
{
    return world.add({.mesh = box({x, -20, -20}, {x + thickness, 20, 20}), .material = material});
}

/// A wall 0.2 m thick across a room of 3 by 10 m, with a hole from `low` to `high`, which are y and
/// z.
inline void add_pierced_wall(World& world, float x, const Eigen::Vector2f& low,
                             const Eigen::Vector2f& high)
{
    const auto add = [&](float y0, float y1, float z0, float z1) {
        world.add({.mesh = box({x, y0, z0}, {x + 0.2F, y1, z1})});
    };
    add(-0.1F, 3, 0, low[1]);
    add(-0.1F, 3, high[1], 10);
    add(-0.1F, low[0], low[1], high[1]);
    add(high[0], 3, low[1], high[1]);
}

inline Material absorbing(float share)
{
    return {.absorption = {share, share, share}};
}

/// A dead room from x = 0 to 5 and a bare hall from 5.2 to 15, both 3 by 10 m. The doorway between
/// them is 1 by 2 m, from z = 1 to 2.
inline void add_den_and_hall(World& world)
{
    world.define("felt", Material{.absorption = {0.8F, 0.8F, 0.8F}, .loss_db = {70, 80, 90}});
    world.define("marble", Material{.absorption = {0.02F, 0.02F, 0.02F}, .loss_db = {70, 80, 90}});
    for (const bool den : {true, false}) {
        const auto add = [&](const Vec3& min, const Vec3& max) {
            world.add({.mesh = box(min, max), .material = den ? "felt" : "marble"});
        };
        const float from = den ? -0.2F : 5.1F;
        const float to = den ? 5.1F : 15.2F;
        add({from, -0.2F, -0.2F}, {to, 0, 10.2F});
        add({from, 3, -0.2F}, {to, 3.2F, 10.2F});
        add({from, 0, -0.2F}, {to, 3, 0});
        add({from, 0, 10}, {to, 3, 10.2F});
        const float end = den ? -0.2F : 15;
        add({end, 0, 0}, {end + 0.2F, 3, 10});
        const float wall = den ? 5 : 5.1F;
        add({wall, 0, 0}, {wall + 0.1F, 3, 1});
        add({wall, 0, 2}, {wall + 0.1F, 3, 10});
        add({wall, 2, 1}, {wall + 0.1F, 3, 2});
    }
}

/// Adds a door that shuts the doorway of add_den_and_hall. It turns about its edge at z = 1.
inline ObjectId add_door(World& world, const Bands& loss_db, Role role = Role::architecture)
{
    world.define("door", Material{.loss_db = loss_db, .thickness = 0.06F});
    return world.add({.mesh = box({0, -0.01F, -0.01F}, {0.06F, 2.01F, 1.01F}),
                      .material = "door",
                      .position = {5.07F, 0, 1},
                      .role = role});
}

/// Flat ground, and a cliff that faces the origin from `distance` along x.
inline void add_cliff(World& world, float distance)
{
    world.add({.mesh = box({-500, -1, -500}, {500, 0, 500}), .role = Role::terrain});
    world.add({.mesh = box({distance, 0, -300}, {distance + 50, 150, 300}), .role = Role::terrain});
}

} // namespace atrium::testing
