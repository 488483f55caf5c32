#pragma once

// Fetches triangles from the bound structure and converts them to lattice space.

#include <span>
#include <vector>

#include <atrium/toolkit/search.hpp>

#include "lattice.hpp"

namespace atrium::rooms {

/// Architecture and terrain bound rooms, and props do not.
inline constexpr auto shapes_rooms = [](const Object& object) { return object.role != Role::prop; };

/// Ground is terrain that is only a surface, such as a height map. A cellar can lie under it, so it
/// bounds air as a sheet does, even inside a hill.
inline constexpr auto is_ground = [](const Object& object) {
    return object.role == Role::terrain && !object.mesh.closed();
};
/// The objects whose matter holds no room.
inline constexpr auto fills_rooms = [](const Object& object) {
    return shapes_rooms(object) && !is_ground(object);
};

/// A triangle with some area, in lattice space.
struct LatticeFace {
    std::array<Point, 3> corners;
    /// A unit vector out of its front.
    Point normal;
    Extent bounds;
    /// In cells: how far the face counts as extending past its edges, so that rounding opens no
    /// crack between neighbouring triangles.
    double slack;
    const Object* object;
    /// Whether its material is `air`. Such a face divides rooms, but leaves an open aperture.
    bool air;

    /// Returns the signed distance from the face's plane, which is positive in front.
    [[nodiscard]] double height_of(const Point& point) const
    {
        return normal.dot(point - corners[0]);
    }
    /// In the projection along `axis`, returns the inward unit normal of the edge that starts at
    /// `corner`.
    [[nodiscard]] Point inward(int corner, int axis) const
    {
        const Point edge = corners[(corner + 1) % 3] - corners[corner];
        return Point::Unit(axis).cross(edge).normalized() * (normal[axis] < 0 ? -1 : 1);
    }
    /// Whether the segment crosses the face. An end that lies on the face counts as being in front
    /// of it.
    [[nodiscard]] bool cuts(const Point& from, const Point& to) const;
};

/// Returns the sides of a mesh's bounding box. The matter around a mesh that faces inward, such as
/// a game level, ends there.
[[nodiscard]] std::vector<LatticeFace> faces_of_bounds(const Lattice& lattice,
                                                       const Object& object);

/// Visits the faces that shape rooms and cut a segment, in any order and perhaps more than once.
void visit_faces_across(const Traversal& geometry, const Lattice& lattice, const Point& from,
                        const Point& to, FunctionRef<Visit(const LatticeFace&)> visit);

/// Visits the faces that lie above, below or within `reach`, of the objects that do too and that
/// pass `counts`. They come in any order, and perhaps more than once.
void visit_faces_in_columns(const Traversal& geometry, const Lattice& lattice, const Extent& reach,
                            FunctionRef<bool(const Object&)> counts,
                            FunctionRef<Visit(const LatticeFace&)> visit);

/// Finds the faces in a part of the lattice, in the same order on every structure. A span that it
/// returns lasts until its next search.
class FaceFinder {
public:
    using ObjectFilter = FunctionRef<bool(const Object&)>;

    [[nodiscard]] std::span<const LatticeFace> find(const Traversal& geometry,
                                                    const Lattice& lattice, const Extent& extent,
                                                    ObjectFilter counts = shapes_rooms);

    /// The objects that passed the last search's filter and whose bounds touch its extent, whether
    /// or not they have a face in it.
    [[nodiscard]] std::span<const Object* const> objects() const { return objects_; }

private:
    std::vector<const Object*> objects_;
    std::vector<toolkit::WorldTriangle> triangles_;
    std::vector<LatticeFace> faces_;
};

} // namespace atrium::rooms
