#pragma once

/// @file
/// The query for the openings and walls between rooms.

#include <span>
#include <string_view>

#include <atrium/region_lookup.hpp>

namespace atrium {

/// One layer of a closed aperture, such as the plaster on a brick wall.
struct ApertureLayer {
    /// What the layer is made of.
    MaterialId material = 0;
    /// Its thickness in metres. A sheet has the Material::thickness of its material. So has, at
    /// least, the rock between an inward mesh and its bounding box.
    float thickness = 0;
};

/// A place where one region borders on another: an opening, or a piece of wall, door or window. Its
/// spans last until the handle's next query.
struct Aperture {
    /// The region on the far side.
    RegionId to = no_region;
    /// Whether there is only air in it, as in an open doorway.
    bool open = false;
    /// Its area in square metres. In a plan, it is the width in metres.
    float area = 0;
    /// Its middle, on the side of the region that was asked about.
    Vec3 center = Vec3::Zero();
    /// A unit vector that points out of the region that was asked about.
    Vec3 normal = Vec3::Zero();
    /// What it is made of, in order along `normal`. Touching layers of one material are joined. An
    /// open aperture has none.
    std::span<const ApertureLayer> layers{};
    /// A convex polygon around it, in the plane through `center`, counter-clockwise about `normal`.
    /// In a plan, these are its two ends.
    std::span<const Vec3> outline{};
};

/// Finds how a region borders on the others, with the ids of RegionLookup. Open apertures come
/// first, and then the larger before the smaller. The regions on both sides of an aperture list it.
/// Like the rooms, the answers may lag behind a build until World::settle.
class ApertureSearch : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "ApertureSearch/1";

    /// What a plugin implements in order to answer ApertureSearch. What it returns must last until
    /// its next call.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = ApertureSearch;
        /// Answers ApertureSearch::of. The id may name nothing.
        virtual std::span<const Aperture> of(RegionId region) = 0;
        /// Answers ApertureSearch::around. The point may be anywhere.
        virtual std::span<const Aperture> around(const Vec3& point) = 0;
    };

    /// Returns a region's apertures. It is empty if there is no such region.
    [[nodiscard]] std::span<const Aperture> of(RegionId region) &
    {
        return current<Interface>().of(region);
    }

    /// Returns the apertures of the region at `point`. It is empty if the point is in matter.
    [[nodiscard]] std::span<const Aperture> around(const Vec3& point) &
    {
        return current<Interface>().around(point);
    }
};

} // namespace atrium
