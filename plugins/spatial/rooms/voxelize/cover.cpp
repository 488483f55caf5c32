// A quick and conservative test for whether air can be enclosed in some columns, as part of step 1
// in room_store.cpp.
//
// Air can be enclosed only where one face hangs over another. In any other column, all the air is
// open to the sky or to the void below. Open ground therefore costs nothing, and neither does most
// of a sky box.

#include "cover.hpp"

#include <algorithm>

#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

/// Columns with more faces than this are assumed to be covered. The test compares all pairs, and a
/// wrong guess only adds work.
constexpr std::size_t max_compared_faces = 128;
/// In cells. Two faces closer than this, such as a rug and its floor, enclose no room.
constexpr double min_enclosed_height = 0.2;

/// Whether a vertical line may run through air from one of two faces to the other.
bool may_enclose(const LatticeFace& a, const LatticeFace& b)
{
    const double slack = std::max(a.slack, b.slack);
    if (!meet_in_plan(a.bounds, b.bounds) || beyond_an_edge(a, b.corners, -slack) ||
        beyond_an_edge(b, a.corners, -slack)) {
        return false;
    }
    const double film = slack + min_enclosed_height;
    const auto on_a = [&](const Point& p) { return std::abs(a.height_of(p)) <= film; };
    if (std::ranges::all_of(b.corners, on_a)) {
        return false;
    }
    const auto behind = [&](const LatticeFace& one, const LatticeFace& other) {
        return !other.air && other.object->solid &&
               std::ranges::all_of(one.corners,
                                   [&](const Point& p) { return other.height_of(p) <= film; });
    };
    if ((a.object->mesh.closed() && behind(b, a)) || (b.object->mesh.closed() && behind(a, b))) {
        return false;
    }
    // An open mesh holds matter only between its own faces, along its own axes.
    const bool holds_matter =
        a.object == b.object && a.object->linear.col(1).normalized().y() > 0.999999F;
    return !holds_matter || !behind(a, b) || !behind(b, a);
}

/// The diameter of the largest circle that fits in a face, as it is seen from above.
double breadth_of(const LatticeFace& face)
{
    const auto& [a, b, c] = face.corners;
    const double perimeter = (b - a).norm() + (c - b).norm() + (a - c).norm();
    return 2 * std::abs((b - a).cross(c - a).y()) / perimeter;
}

/// How far `upper` is above `lower` at the least. It is negative if their heights overlap.
double height_between(const Extent& lower, const Extent& upper)
{
    return upper.min().y() - lower.max().y();
}

} // namespace

bool may_be_a_ceiling(const LatticeFace& face)
{
    return !is_upright(face) && (face.object->role != Role::terrain || face.normal.y() < 0);
}

Cover CoverFinder::find(const Extent& reach, bool reads_terrain)
{
    ceilings_.clear();
    terrain_.clear();
    const auto counts = [&](const Object& object) {
        if (object.role == Role::terrain) {
            terrain_.push_back(lattice_.from_world(object.bounds));
        }
        return object.role == Role::architecture || (reads_terrain && shapes_rooms(object));
    };
    Extent walls;
    visit_faces_in_columns(geometry_, lattice_, reach, counts, [&](const LatticeFace& face) {
        const auto is_the_same = [&](const LatticeFace& known) {
            return known.corners == face.corners && known.object == face.object;
        };
        if (!face.bounds.intersects(reach)) {
            return Visit::more;
        }
        if (is_upright(face) && face.object->role == Role::architecture) {
            walls.extend(face.bounds);
        } else if (may_be_a_ceiling(face) && std::ranges::none_of(ceilings_, is_the_same)) {
            ceilings_.push_back(face);
        }
        return ceilings_.size() > max_compared_faces ? Visit::stop : Visit::more;
    });
    if (ceilings_.size() > max_compared_faces) {
        return Cover::detailed;
    }
    if (!walls.isEmpty()) {
        // A single sheet may shut a cave.
        const auto may_have_caves = [&](const Extent& land) {
            return !reads_terrain && land.intersects(walls);
        };
        return hangs_over_something(infinity) || std::ranges::any_of(terrain_, may_have_caves)
                   ? Cover::detailed
                   : Cover::none;
    }
    if (!hangs_over_something(sky_height / lattice_.cell_size())) {
        return Cover::none;
    }
    const auto is_broad = [&](const LatticeFace& face) {
        return breadth_of(face) > reach.sizes().x();
    };
    return std::ranges::all_of(ceilings_, is_broad) ? Cover::plain : Cover::detailed;
}

bool CoverFinder::hangs_over_something(double highest) const
{
    for (auto face = ceilings_.begin(); face != ceilings_.end(); ++face) {
        const auto is_over_land = [&](const Extent& land) {
            return face->bounds.max().y() > land.min().y() + min_enclosed_height &&
                   height_between(land, face->bounds) <= highest;
        };
        const auto encloses = [&](const LatticeFace& other) {
            return height_between(other.bounds, face->bounds) <= highest &&
                   height_between(face->bounds, other.bounds) <= highest &&
                   may_enclose(*face, other);
        };
        if (std::ranges::any_of(terrain_, is_over_land) ||
            std::any_of(ceilings_.begin(), face, encloses)) {
            return true;
        }
    }
    return false;
}

} // namespace atrium::rooms
