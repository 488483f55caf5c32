#pragma once

#include <span>
#include <string_view>

#include <atrium/function_ref.hpp>
#include <atrium/query.hpp>

namespace atrium {

struct Segment {
    Vec3 from = Vec3::Zero();
    Vec3 to = Vec3::Zero();
    LayerMask layers = all_layers;
    /// An object that this segment passes through.
    ObjectId ignore{};
};

/// A stretch of one object's matter along a segment, or a sheet across it.
struct Layer {
    ObjectId object{};
    /// Of the face by which the segment's line enters, and of the one by which it leaves.
    MaterialId material = 0;
    MaterialId exit_material = 0;
    /// Metres from the segment's start, cut to the segment. A sheet's are equal.
    float enter = 0;
    float exit = 0;
    /// `exit - enter`; for a sheet, the thickness of its material.
    float thickness = 0;
};

/// Finds what lies between two points. Layers come nearest first, and those of different objects
/// may overlap. A segment that only runs along the top of a floor, or ends on a surface, has none.
class OcclusionRay : public QueryHandle {
public:
    static constexpr std::string_view id = "OcclusionRay/1";

    class Interface : public Query {
    public:
        using Type = OcclusionRay;
        virtual std::span<const Layer> layers(const Segment& segment) = 0;
    };

    [[nodiscard]] std::span<const Layer> layers(const Segment& segment) &
    {
        return current<Interface>().layers(segment);
    }

    [[nodiscard]] std::span<const Layer> layers(const Vec3& from, const Vec3& to) &
    {
        return layers({.from = from, .to = to});
    }

    /// Calls `visit` with each segment's index and layers, all from one snapshot.
    void layers(std::span<const Segment> segments,
                FunctionRef<void(std::size_t, std::span<const Layer>)> visit)
    {
        auto& query = current<Interface>();
        for (std::size_t i = 0; i < segments.size(); ++i) {
            visit(i, query.layers(segments[i]));
        }
    }
};

} // namespace atrium
