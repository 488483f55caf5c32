#pragma once

/// @file
/// The query for the room that a point is in.

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/error.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// Names one region of one world. When rooms change, an id passes to the region that keeps most of
/// its air. An id that has gone is never used again.
using RegionId = std::uint32_t;

/// The id of no region, which is what a point inside matter gets.
inline constexpr RegionId no_region = 0;

/// A connected space of air: a room, or the outside. "In a plan" below means that the rooms are
/// found in two dimensions, as `quadtree` finds them.
struct Region {
    /// Its id, which ApertureSearch and Acoustics use too.
    RegionId id = no_region;
    /// Whether this is the one region of all unbounded air. That has no size, and its bounds are
    /// empty.
    bool outside = false;
    /// Its volume in cubic metres. In a plan, it is 0.
    float volume = 0;
    /// In a plan, its floor area in square metres. Otherwise it is 0.
    float area = 0;
    /// Its bounding box, to within half a cell of the grid on which rooms are found.
    Box bounds{};
    /// A point in this region's air, near its middle.
    Vec3 point = Vec3::Zero();
};

/// What became of one room.
struct RoomChange {
    /// The ways in which a room can come or go.
    enum class Kind : std::uint8_t {
        appeared, ///< `room` is new, and most of its space was in no room.
        split,    ///< `room` is new, and most of its air was in `other`.
        merged,   ///< `room` has gone, and most of its air is now in `other`.
        vanished, ///< `room` has gone: it was filled in, or opened to the outside.
    };

    /// What happened.
    Kind kind;
    /// The room that is new, or that has gone.
    RegionId room;
    /// The room that it split from or merged into. For the other kinds it is no_region.
    RegionId other = no_region;

    /// Changes are equal if all their members are.
    friend bool operator==(const RoomChange&, const RoomChange&) = default;
};

/// The message that RegionLookup::all lists different rooms than before. It is sent at the end of
/// the first World::build or World::settle after queries can see the change. The rooms that a world
/// has when the query is first asked for, or is rebound, are not announced. Nor are the new
/// buildings of a build that adds over 200 m square of a world, unless RegionLookup::all has been
/// called before.
struct RoomsChanged {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.rooms/1";
    /// The changes, in the order in which they happened. The span lasts only for the subscriber's
    /// call.
    std::span<const RoomChange> changes;
};

/// Finds the room that a point is in. Air is divided at doorways, windows, stairwells and objects
/// of `air`, but not at bends or slender pillars. Props shape no rooms, and terrain alone makes
/// none.
///
/// Rooms are updated on a worker thread, so they may lag behind a build. World::settle waits for
/// them.
///
/// In a large world, a building's rooms are made when they are first needed, which takes some
/// milliseconds for a house. A thread that must not wait for that calls request() first.
class RegionLookup : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "RegionLookup/3";

    /// What a plugin implements in order to answer RegionLookup. A pointer or a span that it
    /// returns must last until its next call.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = RegionLookup;
        /// Writes the region of `points[i]`, or no_region, to `regions[i]`. The sizes are equal.
        virtual void at(std::span<const Vec3> points, std::span<RegionId> regions) = 0;
        /// Returns null if there is no such region, as for no_region.
        virtual const Region* find(RegionId region) = 0;
        /// Returns the outside, and then the rooms in the order of their ids.
        virtual std::span<const Region> all() = 0;
        /// Returns the height of the plan's cut, or nothing for rooms in three dimensions.
        virtual std::optional<float> plan_height() = 0;
        /// Answers RegionLookup::known. The default is for rooms that are all made at once.
        virtual std::span<const Region> known() { return all(); }
        /// Answers RegionLookup::prepare if `wait` is set, and otherwise RegionLookup::request.
        /// The point may be anywhere. The default is for rooms that are all made at once.
        virtual bool prepare(const Vec3& /*point*/, float /*radius*/, bool /*wait*/)
        {
            return true;
        }
        /// Answers RegionLookup::way. The points may be anywhere. The default knows no way.
        virtual std::span<const Vec3> way(RegionId /*region*/, const Vec3& /*from*/,
                                          const Vec3& /*to*/)
        {
            return {};
        }
        /// Answers RegionLookup::made_from. The default, null, is for rooms that never lag.
        virtual const Frame* made_from() { return nullptr; }
    };

    /// Writes the region of `points[i]` to `regions[i]`. A point that is in matter, or is not
    /// finite, gets no_region. Throws if the sizes differ, or if a point is in a building that is
    /// too large for the `cell_size`.
    void at(std::span<const Vec3> points, std::span<RegionId> regions)
    {
        require_one_each(points.size(), regions.size());
        current<Interface>().at(points, regions);
    }

    /// Returns the region at a point, or nothing if the point is in matter.
    [[nodiscard]] std::optional<Region> at(const Vec3& point)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        RegionId region = no_region;
        query.at({&point, 1}, {&region, 1});
        return copy(query.find(region));
    }

    /// Returns the region with this id, or nothing if it has gone.
    [[nodiscard]] std::optional<Region> find(RegionId region)
    {
        return copy(current<Interface>().find(region));
    }

    /// Returns the outside, and then the rooms in the order of their ids. Sealed pockets of under a
    /// cubic metre, such as the hollow of a cupboard, are not listed, although at() and find() know
    /// them. It makes all the rooms of the world, and throws if a building is too large.
    [[nodiscard]] std::span<const Region> all() & { return current<Interface>().all(); }

    /// Like all(), but makes nothing, and lists only the rooms that have been made so far.
    [[nodiscard]] std::span<const Region> known() & { return current<Interface>().known(); }

    /// In metres, the largest radius that prepare() and request() take.
    static constexpr float max_radius = 256;

    /// Makes the rooms within `radius` metres of a point along x and z, at any height. Returns
    /// false if a building there is too large. Throws if the radius is not from 0 to max_radius.
    bool prepare(const Vec3& point, float radius = 0) { return make(point, radius, true); }

    /// Returns whether the rooms within that radius have been made, so that at() need not wait. If
    /// not, the worker thread makes them, and World::settle waits for that.
    bool request(const Vec3& point, float radius = 0) { return make(point, radius, false); }

    /// If these are the rooms of a plan, returns the height in metres at which the world is cut. A
    /// point's own height then makes no difference.
    [[nodiscard]] std::optional<float> plan_height() { return current<Interface>().plan_height(); }

    /// Returns a rough way through a region, as points about 4 m apart from `from` to `to`. It
    /// casts no rays, so it passes through props, and a leg may cut a corner. It is empty in a
    /// plan, if an end is under the open sky, if their rooms have not been made, or if a short
    /// search finds no way. For an exact path, use AirPath.
    [[nodiscard]] std::span<const Vec3> way(RegionId region, const Vec3& from, const Vec3& to) &
    {
        const platform::MaskedFloatTraps masked;
        return current<Interface>(masked).way(region, from, to);
    }

    /// Returns the objects as they were when these rooms were made. Until the rooms have caught up
    /// with an edit, that is an older frame than the handle's. It lasts until the next call.
    [[nodiscard]] const Frame& made_from() &
    {
        const Frame* older = current<Interface>().made_from();
        return older != nullptr ? *older : frame();
    }

private:
    bool make(const Vec3& point, float radius, bool wait)
    {
        const platform::MaskedFloatTraps masked;
        if (std::isnan(radius) || radius < 0 || radius > max_radius) {
            throw Error("the radius of rooms to make must be from 0 to 256 m");
        }
        return current<Interface>(masked).prepare(point, radius, wait);
    }

    static std::optional<Region> copy(const Region* region)
    {
        return region != nullptr ? std::optional(*region) : std::nullopt;
    }
};

} // namespace atrium
