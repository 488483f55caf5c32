#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <atrium/aperture_search.hpp>
#include <atrium/world.hpp>

#include "support/worlds.hpp"

namespace atrium::testing {

/// Answers every query from `structure`, whose `settings` are a YAML map.
inline Value rooms_config(const std::string& structure, const std::string& settings = "{}")
{
    return Value::parse("{version: 1, plugins: {cds_container: {structures: {" + structure + ": " +
                            settings + "}, queries: {RegionLookup: " + structure +
                            ", ApertureSearch: " + structure + "}}}}",
                        "rooms.yaml");
}

inline Mesh inward_box(const Vec3& low, const Vec3& high)
{
    MeshPart part = part_of(box(low, high));
    for (Triangle& triangle : part.triangles) {
        std::swap(triangle[1], triangle[2]);
    }
    return {part.vertices, part.triangles};
}

/// A box without the faces that look along `normal`.
inline Mesh box_open_toward(const Vec3& low, const Vec3& high, const Vec3& normal)
{
    const Mesh whole = box(low, high);
    const MeshPart& part = *whole.parts()[0];
    std::vector<Triangle> kept;
    for (std::uint32_t i = 0; i < part.triangles.size(); ++i) {
        const auto [a, b, c] = part.corners(i);
        if ((b - a).cross(c - a).dot(normal) <= 0) {
            kept.push_back(part.triangles[i]);
        }
    }
    return {part.vertices, kept};
}

/// A wall across x, with a hole from `hole_low` to `hole_high`, which are y and z.
inline Mesh pierced_box(const Vec3& low, const Vec3& high, const Eigen::Vector2f& hole_low,
                        const Eigen::Vector2f& hole_high)
{
    std::vector<Mesh> pieces;
    const auto add = [&](float y0, float y1, float z0, float z1) {
        if (y0 < y1 && z0 < z1) {
            pieces.push_back(box({low.x(), y0, z0}, {high.x(), y1, z1}));
        }
    };
    add(low.y(), high.y(), low.z(), hole_low[1]);
    add(low.y(), high.y(), hole_high[1], high.z());
    add(low.y(), hole_low[0], hole_low[1], hole_high[1]);
    add(hole_high[0], high.y(), hole_low[1], hole_high[1]);
    return Mesh::join(pieces);
}

/// A parallelogram whose front looks along `u` x `v`.
inline Mesh quad(const Vec3& corner, const Vec3& u, const Vec3& v)
{
    return {{corner, corner + u, corner + u + v, corner + v}, {{0, 1, 2}, {0, 2, 3}}};
}

/// A world to put up buildings in. Its methods take points in the site's own space, which `turn`
/// and `shift` place in the world.
struct Site {
    explicit Site(const std::string& structure = "bvh", const std::string& settings = "{}")
        : world(rooms_config(structure, settings))
    {
    }

    ObjectId add(ObjectSettings settings)
    {
        settings.rotation = turn;
        settings.position = shift;
        return world.add(settings);
    }

    ObjectId block(const Vec3& low, const Vec3& high, const std::string& material = "")
    {
        return add({.mesh = box(low, high), .material = material});
    }

    /// Six overlapping blocks around the air from `low` to `high`: -x, +x, -y, +y, -z, +z.
    std::vector<ObjectId> shell(const Vec3& low, const Vec3& high, float wall = 0.2F)
    {
        std::vector<ObjectId> sides;
        for (int axis = 0; axis < 3; ++axis) {
            for (const float start : {low[axis] - wall, high[axis]}) {
                Vec3 from = low.array() - wall;
                Vec3 to = high.array() + wall;
                from[axis] = start;
                to[axis] = start + wall;
                sides.push_back(block(from, to));
            }
        }
        return sides;
    }

    /// Rooms of 60 and 72 cubic metres, west and east of the wooden wall that it returns.
    ObjectId two_rooms(float wall = 0.2F)
    {
        shell({0, 0, 0}, {11 + wall, 3, 4}, wall);
        return block({5, 0, 0}, {5 + wall, 3, 4}, "wood");
    }

    void pierced_wall(const Vec3& low, const Vec3& high, const Eigen::Vector2f& hole_low,
                      const Eigen::Vector2f& hole_high)
    {
        add({.mesh = pierced_box(low, high, hole_low, hole_high)});
    }

    /// The same rooms, with a doorway 1 m wide and 2 m high in the middle of their wall.
    void two_rooms_with_a_doorway(float wall = 0.2F)
    {
        shell({0, 0, 0}, {11 + wall, 3, 4});
        pierced_wall({5, 0, 0}, {5 + wall, 3, 4}, {0, 1.5F}, {2, 2.5F});
    }

    [[nodiscard]] std::vector<Aperture> open_ways(const Vec3& here, const Vec3& there)
    {
        const RegionId to = at(there).id;
        std::vector<Aperture> found;
        std::ranges::copy_if(search->around(placed(here)), std::back_inserter(found),
                             [&](const Aperture& way) { return way.open && way.to == to; });
        return found;
    }

    void commit()
    {
        world.build();
        if (!lookup) {
            lookup = world.query<RegionLookup>();
            search = world.query<ApertureSearch>();
        }
        world.settle();
    }

    [[nodiscard]] Vec3 placed(const Vec3& point) const { return turn * point + shift; }
    /// One with no id, in matter.
    [[nodiscard]] Region at(const Vec3& point)
    {
        return lookup->at(placed(point)).value_or(Region{});
    }
    [[nodiscard]] std::size_t room_count() { return lookup->all().size() - 1; }

    World world;
    Rotation turn = Rotation::Identity();
    Vec3 shift = Vec3::Zero();
    std::optional<RegionLookup> lookup;
    std::optional<ApertureSearch> search;
};

/// Anywhere, and turned any way about the vertical.
inline void place_at_random(Site& site, unsigned seed)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> any(-180, 180);
    site.turn = rotation_from_degrees({0, any(random), 0});
    site.shift = {any(random), any(random), any(random)};
}

inline const Vec3 west(2.5F, 1.5F, 2);
inline const Vec3 east(8.2F, 1.5F, 2);
inline const Vec3 outdoors(-5, 1.5F, 2);

/// Matches a number within a `share` of `wanted`.
inline auto about(float wanted, float share = 0.02F)
{
    return ::testing::FloatNear(wanted, wanted * share);
}

} // namespace atrium::testing
