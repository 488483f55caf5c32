#pragma once

#include <optional>

#include <atrium/ambience.hpp>
#include <atrium/aperture_search.hpp>
#include <atrium/collision.hpp>
#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/store_failure.hpp>

namespace atrium::view {

/// The queries that the viewer itself asks of one world.
struct ViewerQueries {
    explicit ViewerQueries(World& world)
        : rays(world.query<RayShooting>()), collision(world.query<Collision>()),
          ambience(world.query<Ambience>())
    {
        find_rooms(world);
    }

    /// Opens the queries for rooms if they are bound and the rooms can be made, which may happen
    /// later or never.
    void find_rooms(World& world)
    {
        if (!rooms && world.service<Container>().is_bound("RegionLookup")) {
            try {
                rooms = world.query<RegionLookup>();
                apertures = world.query<ApertureSearch>();
            } catch (const StoreError&) {
                // The session logs the cause, when it activates the queries by name.
                rooms.reset();
            }
        }
    }

    /// Returns nothing in matter, without rooms, and in a building that is too large for them.
    [[nodiscard]] std::optional<Region> room_at(const Vec3& point)
    {
        return rooms && rooms->prepare(point) ? rooms->at(point) : std::nullopt;
    }

    RayShooting rays;
    Collision collision;
    Ambience ambience;
    std::optional<RegionLookup> rooms;
    std::optional<ApertureSearch> apertures;
};

} // namespace atrium::view
