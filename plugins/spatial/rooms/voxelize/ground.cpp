#include "ground.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/ray_triangle.hpp>

#include "plan_view.hpp"

namespace atrium::rooms {

GroundAbove::GroundAbove(const Traversal& geometry, const Lattice& lattice, const Extent& extent)
{
    if (lattice.flat()) {
        return;
    }
    visit_faces_in_columns(geometry, lattice, extent, is_ground, [&](const LatticeFace& face) {
        if (face.bounds.max().y() >= extent.min().y()) {
            faces_.push_back(face);
        }
        return Visit::more;
    });
}

bool GroundAbove::buries(const Point& point) const
{
    // The distance to the nearest face, and whether it looks up.
    std::pair<double, bool> nearest{infinity, false};
    for (const LatticeFace& face : faces_) {
        const Point top(point.x(), face.bounds.max().y() + 1, point.z());
        if (top.y() > point.y() && !is_upright(face) &&
            face.bounds.squaredExteriorDistance(top) < 2 && face.cuts(point, top)) {
            nearest =
                std::min(nearest, {-face.height_of(point) / face.normal.y(), face.normal.y() > 0});
        }
    }
    return nearest.second;
}

bool GroundAbove::cuts(const Point& from, const Point& to) const
{
    const Extent around = grown(Extent(from).extend(to), Point::Constant(0.1));
    return std::ranges::any_of(faces_, [&](const LatticeFace& face) {
        return face.bounds.intersects(around) && face.cuts(from, to);
    });
}

bool may_hold_ground(const Traversal& geometry, const Lattice& lattice, const Extent& extent)
{
    const Probe probe = Probe::around(lattice.to_world(extent));
    const auto any = [](std::uint32_t /*part*/, std::span<const std::uint32_t> /*triangles*/) {
        return Visit::stop;
    };
    return geometry.visit_objects(probe, [&](const Object& object) {
        return is_ground(object)
                   ? geometry.visit_triangles(object, toolkit::local_probe(object, probe), any)
                   : Visit::more;
    }) == Visit::stop;
}

} // namespace atrium::rooms
