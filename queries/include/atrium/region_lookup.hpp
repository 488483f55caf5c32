#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// Names one region of one world. Across a build, an id passes to the region that keeps most of its
/// air. One that has gone is not used again.
using RegionId = std::uint32_t;

/// What a point in matter has for a region.
inline constexpr RegionId no_region = 0;

/// A room, or the outside.
struct Region {
    RegionId id = no_region;
    /// All unbounded air is one region. It has no size, and its bounds are empty.
    bool outside = false;
    /// Cubic metres; 0 in a plan.
    float volume = 0;
    /// Square metres, in a plan; otherwise 0.
    float area = 0;
    /// To within half a cell.
    Box bounds{};
    /// A point in this region's air, near its middle.
    Vec3 point = Vec3::Zero();
};

/// What became of one room.
struct RoomChange {
    enum class Kind : std::uint8_t {
        appeared, ///< `room` is new, and most of its space was in no room.
        split,    ///< `room` is new, and most of its air was in `other`.
        merged,   ///< `room` has gone, and most of its air is now in `other`.
        vanished, ///< `room` has gone: it was filled in, or opened to the outside.
    };

    Kind kind;
    RegionId room;
    RegionId other = no_region;

    friend bool operator==(const RoomChange&, const RoomChange&) = default;
};

/// The message that RegionLookup::all lists other rooms than before. It comes at the end of the
/// first World::build or World::settle after queries can see that. The rooms that a world has when
/// the query is first asked for, or rebound, are not announced.
struct RoomsChanged {
    static constexpr std::string_view id = "atrium.rooms/1";
    /// In the order in which they happened.
    std::span<const RoomChange> changes;
};

/// Finds the room that a point is in. Air is divided at doorways, windows, stairwells and `air`
/// objects, and not at bends or slender pillars. Props shape no rooms, and
/// terrain alone makes none. Rooms follow a build on a worker thread; World::settle waits for them.
class RegionLookup : public QueryHandle {
public:
    static constexpr std::string_view id = "RegionLookup/1";

    class Interface : public Query {
    public:
        using Type = RegionLookup;
        virtual void at(std::span<const Vec3> points, std::span<RegionId> regions) = 0;
        /// Null if there is none.
        virtual const Region* find(RegionId region) = 0;
        virtual std::span<const Region> all() = 0;
        virtual std::optional<float> plan_height() = 0;
    };

    /// Writes the region of points[i] to regions[i]: no_region in matter, or if it is not finite.
    void at(std::span<const Vec3> points, std::span<RegionId> regions)
    {
        require_one_each(points.size(), regions.size());
        current<Interface>().at(points, regions);
    }

    /// Nothing in matter.
    [[nodiscard]] std::optional<Region> at(const Vec3& point)
    {
        auto& query = current<Interface>();
        RegionId region = no_region;
        query.at({&point, 1}, {&region, 1});
        return copy(query.find(region));
    }

    /// Nothing if that region has gone.
    [[nodiscard]] std::optional<Region> find(RegionId region)
    {
        return copy(current<Interface>().find(region));
    }

    /// The outside, then the rooms by id. Sealed pockets of under a cubic metre, such as the hollow
    /// of a cupboard, are regions to `at` and `find`, but are not listed.
    [[nodiscard]] std::span<const Region> all() & { return current<Interface>().all(); }

    /// The height at which the world is cut, if these are the rooms of a plan. A point's own height
    /// then makes no difference.
    [[nodiscard]] std::optional<float> plan_height() { return current<Interface>().plan_height(); }

private:
    static std::optional<Region> copy(const Region* region)
    {
        return region != nullptr ? std::optional(*region) : std::nullopt;
    }
};

} // namespace atrium
