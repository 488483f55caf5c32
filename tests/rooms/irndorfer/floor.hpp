#pragma once

#include <random>

#include <gmock/gmock.h>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>

#include "support/eighteen_walls.hpp"

namespace atrium::testing {

inline constexpr std::array paper_methods{"point_box", "aabb_aabb", "hybrid_1", "hybrid_2"};

/// `settings` are the entries of a YAML map.
inline Value quadtree_config(const std::string& settings)
{
    return Value::parse("plugins: {cds_container: {structures: {quadtree: {" + settings +
                            "}}, queries: {all: quadtree}}}",
                        "floor.yaml");
}

/// A world whose rooms are found by one of the paper's methods.
struct Floor {
    explicit Floor(const std::string& method, const std::string& more_settings = "")
        : world(quadtree_config("room_method: " + method + ", " + more_settings)),
          lookup(world.query<RegionLookup>()), search(world.query<ApertureSearch>())
    {
    }

    ObjectId block(float x0, float z0, float x1, float z1, const std::string& material = "")
    {
        return world.add({.mesh = box({x0, 0, z0}, {x1, 3, z1}), .material = material});
    }

    /// Around 11 by 4 m of air from the origin. The first wall is that at the low end of x.
    std::array<ObjectId, 4> shell()
    {
        return {block(-0.5F, -0.5F, 0, 4.5F), block(11, -0.5F, 11.5F, 4.5F), block(0, -0.5F, 11, 0),
                block(0, 4, 11, 4.5F)};
    }

    void commit()
    {
        world.build();
        world.settle();
    }

    /// One with no id, in a wall.
    [[nodiscard]] Region at(float x, float z) { return lookup.at({x, 1, z}).value_or(Region{}); }
    [[nodiscard]] double count(std::string_view key)
    {
        return world.service<Container>().report().front().statistics[key].number();
    }

    World world;
    RegionLookup lookup;
    ApertureSearch search;
};

/// Mostly long enough to cross others, often on round numbers, and of any thickness.
inline ObjectSettings random_wall(std::mt19937& random)
{
    const auto pick = [&](unsigned choices) { return static_cast<unsigned>(random() % choices); };
    const float step = pick(2) == 0 ? 0.5F : 0.01F;
    const auto coordinate = [&] {
        return std::round(static_cast<float>(pick(1200)) / 100 / step) * step;
    };
    room_methods::WallLine wall{{coordinate(), coordinate()}, {coordinate(), coordinate()}};
    if (pick(2) == 0) {
        const unsigned axis = pick(2);
        wall.to[axis] = wall.from[axis];
    } else if (pick(2) == 0) {
        wall.to = wall.from + (wall.to - wall.from) / 20;
    }
    wall.material = std::array{"concrete", "concrete", "wood", "air"}[pick(4)];
    wall.thickness = std::array{0.01F, 0.2F, 0.5F, 1.3F}[pick(4)];
    ObjectSettings settings = wall.object();
    settings.solid = pick(8) != 0;
    return settings;
}

} // namespace atrium::testing
