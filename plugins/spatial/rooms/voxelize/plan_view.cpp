#include "plan_view.hpp"

#include <algorithm>

namespace atrium::rooms {

ATRIUM_FLATTEN bool beyond_an_edge(const LatticeFace& face, std::span<const Point> points,
                                   double gap)
{
    for (int i = 0; i < 3; ++i) {
        const Point edge = face.corners[(i + 1) % 3] - face.corners[i];
        const double length = std::sqrt(edge.z() * edge.z() + edge.x() * edge.x());
        const double side = face.normal.y() < 0 ? -1 : 1;
        const auto beyond = [&](const Point& p) {
            const Point offset = p - face.corners[i];
            return side * (edge.x() * offset.z() - edge.z() * offset.x()) >= gap * length;
        };
        if (length > 0 && std::ranges::all_of(points, beyond)) {
            return true;
        }
    }
    return false;
}

std::array<Point, 4> plan_corners(const Extent& extent)
{
    const Point& low = extent.min();
    const Point& high = extent.max();
    return {Point(low.x(), 0, low.z()), Point(high.x(), 0, low.z()), Point(low.x(), 0, high.z()),
            Point(high.x(), 0, high.z())};
}

bool touches_columns(const LatticeFace& face, const Extent& reach)
{
    if (!meet_in_plan(face.bounds, reach)) {
        return false;
    }
    const auto corners = plan_corners(reach);
    if (!is_upright(face)) {
        return !beyond_an_edge(face, corners, 0);
    }
    const double lean = std::abs(face.normal.y()) * face.bounds.sizes().y();
    const auto [lowest, highest] = std::ranges::minmax(
        corners, {}, [&](const Point& corner) { return face.normal.dot(corner); });
    const Point lift(0, face.corners[0].y(), 0);
    return face.height_of(lowest + lift) <= lean && face.height_of(highest + lift) >= -lean;
}

Extent at_all_heights(const Lattice& lattice, Extent reach)
{
    reach.max().y() = 2 * max_coordinate / lattice.cell_size();
    reach.min().y() = -reach.max().y();
    return reach;
}

} // namespace atrium::rooms
