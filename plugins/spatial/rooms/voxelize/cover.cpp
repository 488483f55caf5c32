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
ATRIUM_FLATTEN bool may_enclose(const LatticeFace& a, const LatticeFace& b)
{
    const double slack = std::max(a.slack, b.slack);
    if (!meet_in_plan(a.bounds, b.bounds)) {
        return false;
    }
    const double film = slack + min_enclosed_height;
    const auto lies_on = [&](const LatticeFace& one, const LatticeFace& other) {
        return std::ranges::all_of(
            one.corners, [&](const Point& p) { return std::abs(other.height_of(p)) <= film; });
    };
    if (lies_on(a, b) || lies_on(b, a)) {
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
    return (!holds_matter || !behind(a, b) || !behind(b, a)) &&
           !beyond_an_edge(a, b.corners, -slack) && !beyond_an_edge(b, a.corners, -slack);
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

bool is_among(const LatticeFace& face, std::span<const LatticeFace> others)
{
    return std::ranges::any_of(others, [&](const LatticeFace& other) {
        return other.corners == face.corners && other.object == face.object;
    });
}

/// These two return infinity if no air is enclosed between the faces, or over the land.
double least_enclosed_height(const LatticeFace& face, std::span<const LatticeFace> others)
{
    double least = infinity;
    for (const LatticeFace& other : others) {
        const double height = std::max(height_between(other.bounds, face.bounds),
                                       height_between(face.bounds, other.bounds));
        least = height < least && may_enclose(face, other) ? height : least;
    }
    return least;
}

double least_height_over(const Extent& land, std::span<const LatticeFace> faces)
{
    double least = infinity;
    for (const LatticeFace& face : faces) {
        if (face.bounds.max().y() > land.min().y() + min_enclosed_height) {
            least = std::min(least, height_between(land, face.bounds));
        }
    }
    return least;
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
    bool has_small_faces = false;
    // The least height between a ceiling and something under it.
    double lowest = infinity;
    const double sky = sky_height / lattice_.cell_size();
    const auto is_detailed = [&] {
        return walls.isEmpty() ? has_small_faces && lowest <= sky : lowest < infinity;
    };
    const auto is_settled = [&] { return is_detailed() || ceilings_.size() > max_compared_faces; };
    visit_faces_in_columns(geometry_, lattice_, reach, counts, [&](const LatticeFace& face) {
        if (!face.bounds.intersects(reach)) {
            return Visit::more;
        }
        if (is_upright(face) && face.object->role == Role::architecture) {
            walls.extend(face.bounds);
        } else if (may_be_a_ceiling(face) && !is_among(face, ceilings_)) {
            lowest = std::min(lowest, least_enclosed_height(face, ceilings_));
            has_small_faces = has_small_faces || breadth_of(face) <= reach.sizes().x();
            ceilings_.push_back(face);
        }
        return is_settled() ? Visit::stop : Visit::more;
    });
    for (const Extent& land : terrain_) {
        lowest = std::min(lowest, least_height_over(land, ceilings_));
        // A single sheet may shut a cave.
        if (!reads_terrain && land.intersects(walls)) {
            return Cover::detailed;
        }
    }
    if (is_settled()) {
        return Cover::detailed;
    }
    return lowest <= sky ? Cover::plain : Cover::none;
}

} // namespace atrium::rooms
