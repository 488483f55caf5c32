#pragma once

#include <array>
#include <vector>

#include <atrium/object.hpp>
#include <atrium/toolkit/detail/simd.hpp>
#include <atrium/toolkit/internal/wide.hpp>

namespace atrium::generic {

/// The convex hull of a small mesh, given by the mesh's vertices alone. It contains all of the
/// mesh's faces and matter.
struct VertexHull {
    /// Whether a mesh is one small part, whose matter lies within its faces.
    [[nodiscard]] static bool suits(const Mesh& mesh);
    /// The mesh must suit.
    [[nodiscard]] static VertexHull of(const Mesh& mesh);

    /// The distinct vertices, measured from `centre`, as x, y and z of eight at a time. The last is
    /// repeated to fill its block.
    std::vector<std::array<wide::Row, 3>> blocks;
    /// The mean of the vertices.
    Vec3 centre;
    /// How far any of them can be from the mesh's origin.
    float reach = 0;
    /// Scaled by this about its centre, the hull lies in the mesh's matter. It is nearly 1 for a
    /// convex solid, and 0 for a mesh that is open, far from convex, or has faces of air.
    float core_scale = 0;
    /// The radius of a ball round the centre that lies in that matter, or 0 if there is no core.
    float inradius = 0;
};

/// An object's VertexHull in world space.
struct PlacedHull {
    /// Stands for an object that has no hull.
    PlacedHull() = default;
    PlacedHull(const VertexHull& own, const Object& object);

    /// The columns of Object::linear.
    std::array<simd::Float4, 3> axes{};
    simd::Float4 centre{};
    const VertexHull* hull = nullptr;
    /// In metres, the most that rounding can move the object, here and in the exact tests together.
    float margin = 0;
    /// In metres. It is 0 unless the object is a solid with a core.
    float inradius = 0;
};

/// Whether both objects have a core that is thicker than rounding.
[[nodiscard]] inline bool have_cores(const PlacedHull& a, const PlacedHull& b)
{
    return std::min(a.inradius, b.inradius) > a.margin + b.margin;
}

enum class HullVerdict : std::uint8_t {
    /// The hulls are further apart than rounding could hide.
    apart,
    /// The cores overlap by more than rounding could undo.
    overlapping,
    unknown,
};

/// How the last comparison of two hulls ended, which is where the next one starts. Any hint at all
/// leads to a true verdict.
struct HullHint {
    /// Unless it is zero, this direction separated them.
    std::array<float, 3> axis{};
    /// Otherwise, the vertex of each hull at each corner of the last portal.
    std::array<std::array<std::uint16_t, 2>, 3> corners{no_corner, no_corner, no_corner};

    static constexpr std::array<std::uint16_t, 2> no_corner{0xFFFF, 0xFFFF};
};

/// Compares two objects that have hulls, and updates the hint.
using CompareHulls = HullVerdict (*)(const PlacedHull& a, const PlacedHull& b, HullHint& hint);

/// Returns the version for this processor. See compare_hulls.cpp.
[[nodiscard]] CompareHulls best_compare_hulls();

} // namespace atrium::generic
