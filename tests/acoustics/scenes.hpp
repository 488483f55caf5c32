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

inline Material absorbing(float share)
{
    return {.absorption = {share, share, share}};
}

} // namespace atrium::testing
