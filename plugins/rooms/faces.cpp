#include "faces.hpp"

#include <algorithm>

namespace atrium::rooms {

bool Face::cuts(const Point& from, const Point& to) const
{
    const double start = height_of(from);
    const double end = height_of(to);
    if ((start < 0) == (end < 0)) {
        return false;
    }
    const Point point = from + (to - from) * (start / (start - end));
    for (int i = 0; i < 3; ++i) {
        const Point edge = corners[(i + 1) % 3] - corners[i];
        if (edge.cross(point - corners[i]).dot(normal) < -slack * edge.norm()) {
            return false;
        }
    }
    // The slack of two edges carries far past a sharp corner.
    return bounds.exteriorDistance(point) <= 2 * slack;
}

std::span<const Face> FaceFinder::find(const Traversal& geometry, const Lattice& lattice,
                                       const Extent& extent, ObjectFilter counts)
{
    const Box box = lattice.to_world(extent);
    toolkit::find_objects(geometry, Probe::around(box), objects_);
    std::erase_if(objects_, [&](const Object* object) {
        return !counts(*object) || !object->bounds.intersects(box);
    });

    faces_.clear();
    for (const Object* object : objects_) {
        triangles_.clear();
        toolkit::find_triangles(geometry, *object, box, triangles_);
        for (const auto& triangle : triangles_) {
            const Point a = lattice.from_world(triangle.corners[0]);
            const Point b = lattice.from_world(triangle.corners[1]);
            const Point c = lattice.from_world(triangle.corners[2]);
            const Point normal = (b - a).cross(c - a);
            if (normal.squaredNorm() == 0) {
                continue;
            }
            const Extent bounds = Extent(a).extend(b).extend(c);
            const double farthest = bounds.max().cwiseMax(-bounds.min()).maxCoeff();
            const double rounding = 2 * std::numeric_limits<float>::epsilon() * (farthest + 1);
            faces_.push_back({.corners = {a, b, c},
                              .normal = normal.normalized(),
                              .bounds = bounds,
                              .slack = std::min(rounding, (brick_margin - 1) / 2),
                              .object = object,
                              .air = triangle.material == air_material});
        }
    }
    return faces_;
}

} // namespace atrium::rooms
