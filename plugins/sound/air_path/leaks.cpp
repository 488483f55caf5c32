#include <algorithm>
#include <utility>

#include <sound/seams.hpp>

#include "obstacles.hpp"

// Obstacles::is_free is one ray, because a search asks it thousands of times. A route whose legs
// all pass that test may still leak through matter in two ways, which are checked here once for
// each route that is kept:
//
// - A leg slips through a seam; see seams.hpp. So may a bend that lies on one.
// - A leg runs inside an open mesh, which it has entered where a face is missing.
//
// A search would propose such a short cut every time. So the place is remembered, and segments that
// pass there get the full test from then on. Where nothing has leaked, is_free stays one ray.

namespace atrium::sound::air {
namespace {

/// In multiples of toolkit::clearance; see find_seam. It is over two units of a float's last place,
/// and under half of a 2 mm crack, which must stay open.
constexpr float seam_reach = 0.6F;
/// Metres round a leak, which takes in the legs that a search would try in its place.
constexpr float leak_margin = 2;
/// Each is tested for every free segment, so beyond this many the oldest two are merged.
constexpr std::size_t max_leaks = 16;
/// In multiples of shift_at, how much of the legs beside a bend is tested with it. It covers what
/// find_seam leaves out at their ends.
constexpr float bend_reach = 12;

/// Metres that a bend is moved aside. Far from the origin, even a move that is nearly along a seam
/// must outreach the hairline that rounding opens.
float shift_at(const Vec3& point)
{
    return std::max(seam_reach * toolkit::clearance(point), 1e-6F * point.cwiseAbs().maxCoeff());
}

} // namespace

std::vector<Box> Obstacles::adopt_leaks()
{
    for (const Box& leak : new_leaks_) {
        if (leaks_.size() == max_leaks) {
            leaks_[1].extend(leaks_[0]);
            leaks_.erase(leaks_.begin());
        }
        leaks_.push_back(leak);
    }
    return std::exchange(new_leaks_, {});
}

bool Obstacles::repeats_a_leak(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    const Box bounds = Box(from).extend(to);
    if (std::ranges::none_of(leaks_, [&](const Box& leak) { return leak.intersects(bounds); })) {
        return false;
    }
    if (seam_along(from, to, ignored)) {
        return true;
    }
    // A line that is in matter must go on to leave it by a face whose partner it has not met. One
    // ray shows that most do not.
    work_ += 3;
    int depth = 0;
    const auto leaves_matter = [&](const Hit& hit) {
        depth += hit.normal.dot(to - from) > 0 ? -1 : 1;
        return depth < 0;
    };
    return std::ranges::any_of(rays_.all({from, to - from}), leaves_matter) &&
           runs_in_an_open_mesh(from, to, ignored);
}

void Obstacles::note_leak(const Box& place)
{
    const auto holds_it = [&](const Box& leak) { return leak.contains(place); };
    if (std::ranges::none_of(leaks_, holds_it) && std::ranges::none_of(new_leaks_, holds_it) &&
        new_leaks_.size() < max_leaks) {
        new_leaks_.push_back(toolkit::grown(place, Vec3::Constant(leak_margin)));
    }
}

std::optional<Vec3> Obstacles::seam_along(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    work_ += 2;
    const Vec3 way = to - from;
    const auto seam = find_seam(rays_, {from, way.normalized(), way.norm()}, seam_reach,
                                [&](const Hit& hit) { return blocks(hit, ignored); });
    return seam ? std::optional(seam->sides[0][0].point) : std::nullopt;
}

bool Obstacles::runs_in_an_open_mesh(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    // A route through light matter is charged for whatever it crosses.
    if (passage_ != Passage::air) {
        return false;
    }
    // Terrain has only a top, and tunnels and cellars lie in what would be its matter.
    const auto is_open = [&](const Object& object) {
        const bool counts = object.solid && !object.mesh.closed() && object.role != Role::terrain &&
                            object.id != ignored[0] && object.id != ignored[1];
        work_ += counts ? 20 : 0;
        return counts;
    };
    work_ += 4;
    return std::ranges::any_of(
        matter_.layers(*geometry_, {from, to}, is_open),
        [&](const Layer& layer) { return layer.exit - layer.enter > toolkit::clearance(from); });
}

// The bends are moved aside in one direction after another. A seam lets them through only if they
// move along it, so two directions that are not in line show that there is room.
bool Obstacles::has_room_to_bend(const Route& route, std::size_t first, std::size_t last,
                                 const Ignored& ignored)
{
    // These find a wedge of air that is about 30 degrees wide.
    constexpr int sides_of_a_bend = 34;
    constexpr float golden_angle = 2.39996F;
    constexpr float least_sine = 0.17F;

    const float unit = shift_at(route.point(first));
    const auto near = [&](const Vec3& bend, const Vec3& next) -> Vec3 {
        return bend + (next - bend) * std::min(0.5F, bend_reach * unit / (next - bend).norm());
    };
    const Vec3 before = near(route.point(first), route.point(first - 1));
    const Vec3 after = near(route.point(last), route.point(last + 1));
    if (before == after) {
        return true;
    }
    const Vec3 along = (after - before).normalized();
    const Vec3 across = along.unitOrthogonal();
    // The first side that is open. While it is zero, no side counts as a second one.
    Vec3 passed = Vec3::Zero();
    for (int turn = 0; turn < sides_of_a_bend; ++turn) {
        const Vec3 side =
            Eigen::AngleAxisf(golden_angle * static_cast<float>(turn + 1), along) * across;
        Vec3 from = before;
        bool is_open = true;
        for (std::size_t i = first; i <= last + 1 && is_open; ++i) {
            const Vec3 to = i <= last ? Vec3(route.point(i) + side * unit) : after;
            is_open = !hits_a_face(std::exchange(from, to), to, ignored, {});
        }
        if (is_open && side.cross(passed).norm() > least_sine) {
            return true;
        }
        passed = is_open && passed.isZero(0) ? side : passed;
    }
    return false;
}

bool Obstacles::is_airtight(const Route& route, const Ignored& ignored)
{
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3& from = route.point(i);
        const Vec3& to = route.point(i + 1);
        if (from == to) {
            continue;
        }
        if (const auto seam = seam_along(from, to, ignored)) {
            note_leak(Box(*seam));
            return false;
        }
        if (runs_in_an_open_mesh(from, to, ignored)) {
            note_leak(Box(from).extend(to));
            return false;
        }
    }
    // Bends that lie close together are tested as one.
    for (std::size_t first = 1, last = 1; last <= route.bends.size(); ++last) {
        const Vec3& point = route.point(last);
        if (last < route.bends.size() &&
            (route.point(last + 1) - point).norm() < 2 * bend_reach * shift_at(point)) {
            continue;
        }
        if (!has_room_to_bend(route, std::exchange(first, last + 1), last, ignored)) {
            note_leak(Box(point));
            return false;
        }
    }
    return true;
}

} // namespace atrium::sound::air
