#pragma once

/// @file
/// The query for the walls between two points, with their materials and thicknesses.

#include <span>
#include <string_view>

#include <atrium/function_ref.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// A straight line between two points in world space.
struct Segment {
    /// The end from which distances are measured.
    Vec3 from = Vec3::Zero();
    /// The other end.
    Vec3 to = Vec3::Zero();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// An object that it passes through.
    ObjectId ignore{};
};

/// A stretch of a segment that is inside one object, or a sheet that the segment crosses. A sheet
/// is a face with nothing behind it.
struct Layer {
    /// The object that the layer is part of.
    ObjectId object{};
    /// The material of the face by which the segment's line enters.
    MaterialId material = 0;
    /// The material of the face by which it leaves.
    MaterialId exit_material = 0;
    /// Where the layer begins, in metres from the segment's start. It is 0 if the segment starts
    /// inside.
    float enter = 0;
    /// Where the layer ends, which is at most the segment's length. For a sheet, it equals `enter`.
    float exit = 0;
    /// In metres. It is `exit - enter`, or for a sheet, the Material::thickness of its material.
    float thickness = 0;
};

/// Finds what lies between two points, as sound or a bullet would pass through it. Layers come
/// nearest first, and those of different objects may overlap. A segment that only runs along the
/// top of a floor, or ends on a surface, has none.
class OcclusionRay : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "OcclusionRay/1";

    /// What a plugin implements in order to answer OcclusionRay.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = OcclusionRay;
        /// Returns the segment's layers, nearest first, in storage that lasts until the next call.
        virtual std::span<const Layer> layers(const Segment& segment) = 0;
    };

    /// Returns the layers along one segment, nearest first.
    [[nodiscard]] std::span<const Layer> layers(const Segment& segment) &
    {
        return current<Interface>().layers(segment);
    }

    /// Returns the layers between two points, among all objects.
    [[nodiscard]] std::span<const Layer> layers(const Vec3& from, const Vec3& to) &
    {
        return layers({.from = from, .to = to});
    }

    /// Calls `visit` with the index and the answer of each segment, all from one snapshot. Each
    /// span lasts only for that call.
    void layers(std::span<const Segment> segments,
                FunctionRef<void(std::size_t, std::span<const Layer>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        for (std::size_t i = 0; i < segments.size(); ++i) {
            visit(i, query.layers(segments[i]));
        }
    }
};

} // namespace atrium
