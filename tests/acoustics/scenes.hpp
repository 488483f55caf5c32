#pragma once

#include <array>
#include <string>

#include <atrium/material.hpp>
#include <atrium/world.hpp>

namespace atrium::testing {

/// The default configuration, with these settings for one plugin.
inline Value config_with(std::string_view plugin, Value settings)
{
    Value config = default_config();
    config["plugins"].set(plugin, std::move(settings));
    return config;
}

/// Six slabs round the air from the origin to `size`: low x, high x, floor, ceiling, low z, high z.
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

} // namespace atrium::testing
