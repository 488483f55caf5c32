#pragma once

#include <span>
#include <string_view>

#include <atrium/region_lookup.hpp>

namespace atrium {

struct ApertureLayer {
    MaterialId material = 0;
    /// Metres. A sheet has its material's own.
    float thickness = 0;
};

/// A way from one region to another: through the air, or through a patch of wall, door or window.
struct Aperture {
    RegionId to = no_region;
    bool open = false;
    /// Square metres; in a plan, its width in metres.
    float area = 0;
    /// On the asking region's side.
    Vec3 center = Vec3::Zero();
    /// A unit vector that points out of the asking region.
    Vec3 normal = Vec3::Zero();
    /// Along `normal`, with touching layers of one material joined. An open aperture has none.
    std::span<const ApertureLayer> layers{};
    /// A convex polygon around it, in the plane through `center`, counter-clockwise about `normal`.
    /// In a plan, its two ends.
    std::span<const Vec3> outline{};
};

/// Finds how a region borders on the others. Its ids are RegionLookup's. Open apertures come first,
/// and then the larger before the smaller. Each is listed by the regions on both of its sides.
class ApertureSearch : public QueryHandle {
public:
    static constexpr std::string_view id = "ApertureSearch/1";

    class Interface : public Query {
    public:
        using Type = ApertureSearch;
        virtual std::span<const Aperture> of(RegionId region) = 0;
        virtual std::span<const Aperture> around(const Vec3& point) = 0;
    };

    /// None if there is no such region.
    [[nodiscard]] std::span<const Aperture> of(RegionId region) &
    {
        return current<Interface>().of(region);
    }

    /// Those of the region at `point`; none in matter.
    [[nodiscard]] std::span<const Aperture> around(const Vec3& point) &
    {
        return current<Interface>().around(point);
    }
};

} // namespace atrium
