#pragma once

#include <span>
#include <vector>

#include <atrium/toolkit/search.hpp>

#include "lattice.hpp"

namespace atrium::rooms {

inline constexpr auto shapes_rooms = [](const Object& object) { return object.role != Role::prop; };

/// A triangle with some area, in lattice space.
struct LatticeFace {
    std::array<Point, 3> corners;
    /// A unit vector out of its front.
    Point normal;
    Extent bounds;
    /// How far its edges count as reaching, so that rounding opens no crack between neighbours.
    double slack;
    const Object* object;
    bool air;

    /// Positive in front.
    [[nodiscard]] double height_of(const Point& point) const
    {
        return normal.dot(point - corners[0]);
    }
    /// Seen along `axis`, the unit vector from the edge that starts at a corner into the face.
    [[nodiscard]] Point inward(int corner, int axis) const
    {
        const Point edge = corners[(corner + 1) % 3] - corners[corner];
        return Point::Unit(axis).cross(edge).normalized() * (normal[axis] < 0 ? -1 : 1);
    }
    /// A point on the face counts as being in front of it.
    [[nodiscard]] bool cuts(const Point& from, const Point& to) const;
};

/// The sides of a mesh's own bounds, at which the rock around an inward mesh ends.
[[nodiscard]] std::vector<LatticeFace> faces_of_bounds(const Lattice& lattice,
                                                       const Object& object);

/// Visits the faces that shape rooms and cut a segment, in any order and perhaps more than once.
void visit_faces_across(const Traversal& geometry, const Lattice& lattice, const Point& from,
                        const Point& to, FunctionRef<Visit(const LatticeFace&)> visit);

/// Finds the faces in a part of the lattice, in the same order on every structure. A span that it
/// returns lasts until its next search.
class FaceFinder {
public:
    using ObjectFilter = FunctionRef<bool(const Object&)>;

    [[nodiscard]] std::span<const LatticeFace> find(const Traversal& geometry,
                                                    const Lattice& lattice, const Extent& extent,
                                                    ObjectFilter counts = shapes_rooms);

    /// Those that counted in the last search and whose bounds touch its extent, faces there or not.
    [[nodiscard]] std::span<const Object* const> objects() const { return objects_; }

private:
    std::vector<const Object*> objects_;
    std::vector<toolkit::WorldTriangle> triangles_;
    std::vector<LatticeFace> faces_;
};

} // namespace atrium::rooms
