#include "wedges.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include <atrium/detail/platform.hpp>

// Finds the convex edges and the rims of sheets among one cell's triangles. It needs no mesh
// connectivity, so it works across objects and on triangle soup.
//
// Triangle sides with the same two ends are grouped in a hash table. A group is a wedge if more
// than half a turn around it is empty. A detailed cell has thousands of groups and uses a few
// dozen, so they are ranked by a cheap estimate, and only those that are taken get the exact test.
//
// Invariant: the order depends only on the order of the facets.

namespace atrium::sound::air {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// Radians. A fold of under 5 degrees counts as flat.
constexpr double least_fold = full_turn * 5 / 360;
/// Grouping and ranking so many sides costs as much as one ray.
constexpr std::size_t sides_per_ray = 7;

std::uint64_t hash_of(const Vec3& point)
{
    // Adding zero turns a negative zero into a positive one.
    const auto bits = [&](int axis) -> std::uint64_t {
        return std::bit_cast<std::uint32_t>(point[axis] + 0.0F);
    };
    // The constants are those of the SplitMix64 generator.
    std::uint64_t hash = (bits(0) << 32U | bits(1)) * 0x9E37'79B9'7F4A'7C15U;
    hash = (hash ^ hash >> 30U ^ bits(2)) * 0xBF58'476D'1CE4'E5B9U;
    hash = (hash ^ hash >> 27U) * 0x94D0'49BB'1331'11EBU;
    return hash ^ hash >> 31U;
}

/// Returns where a segment enters and leaves a box, from 0 to 1. The second is the lesser if it
/// misses.
std::pair<float, float> clip_to_box(const Box& box, const Vec3& from, const Vec3& to)
{
    float enter = 0;
    float exit = 1;
    for (int axis = 0; axis < 3 && !(box.contains(from) && box.contains(to)); ++axis) {
        const float run = to[axis] - from[axis];
        const float speed = std::copysign(std::max(std::abs(run), 1e-20F), run);
        const float low = (box.min()[axis] - from[axis]) / speed;
        const float high = (box.max()[axis] - from[axis]) / speed;
        enter = std::max(enter, std::min(low, high));
        exit = std::min(exit, std::max(low, high));
    }
    return {enter, exit};
}

} // namespace

ATRIUM_FLATTEN WedgeQueue::WedgeQueue(Obstacles& obstacles, const Box& box,
                                      std::span<const Facet> facets)
    : obstacles_(obstacles), facets_(facets)
{
    for (const std::uint32_t first : group_sides(box)) {
        const Side& side = sides_[first];
        if (const float sharp = sharpness(side); sharp > 0) {
            const auto [enter, exit] = clip_to_box(box, corner(side, 0), corner(side, 1));
            if (enter < exit) {
                const float length = (corner(side, 1) - corner(side, 0)).norm() * (exit - enter);
                candidates_.push_back({length * sharp, first, enter, exit});
            }
        }
    }
    std::make_heap(candidates_.begin(), candidates_.end());
    obstacles.add_work(sides_.size() / sides_per_ray);
}

std::vector<std::uint32_t> WedgeQueue::group_sides(const Box& box)
{
    std::vector<std::uint64_t> keys;
    sides_.reserve(3 * facets_.size());
    keys.reserve(3 * facets_.size());
    for (std::uint32_t i = 0; i < facets_.size(); ++i) {
        if (const Facet& facet = facets_[i]; facet.bounds.intersects(box)) {
            const std::array hashes{hash_of(facet.corners[0]), hash_of(facet.corners[1]),
                                    hash_of(facet.corners[2])};
            for (std::uint32_t k = 0; k < 3; ++k) {
                sides_.push_back({i, k, none});
                // A sum is the same whichever way a side runs, and 64 bits do not collide.
                keys.push_back(hashes[k] + hashes[(k + 1) % 3]);
            }
        }
    }
    std::vector<std::uint32_t> firsts;
    firsts.reserve(sides_.size());
    std::vector<std::uint32_t> table(std::bit_ceil(2 * sides_.size() + 1), none);
    const std::size_t mask = table.size() - 1;
    for (std::uint32_t i = 0; i < sides_.size(); ++i) {
        std::size_t slot = keys[i] & mask;
        while (table[slot] != none && keys[table[slot]] != keys[i]) {
            slot = (slot + 1) & mask;
        }
        if (table[slot] == none) {
            table[slot] = i;
            firsts.push_back(i);
        } else {
            sides_[i].twin = std::exchange(sides_[table[slot]].twin, i);
        }
    }
    return firsts;
}

float WedgeQueue::sharpness(const Side& side) const
{
    if (side.twin == none || sides_[side.twin].twin != none) {
        return 1;
    }
    const Side& twin = sides_[side.twin];
    const Vec3& start = corner(side, 0);
    const Vec3 along = corner(side, 1) - start;
    const Vec3 beyond = corner(twin, 2) - start;
    const Vec3 normal = along.cross(corner(side, 2) - start);
    const Vec3 next_normal = beyond.cross(along);
    const float cosine =
        normal.dot(next_normal) /
        std::max(std::sqrt(normal.squaredNorm() * next_normal.squaredNorm()), 1e-30F);
    // Faces that lie on each other are neither convex nor concave, and are left to the exact test.
    const bool is_concave = facets_[side.facet].one_sided && facets_[twin.facet].one_sided &&
                            normal.dot(beyond) > 0 && cosine > -0.999F;
    const bool is_flat = 2 * (1 - cosine) < least_fold * least_fold;
    return is_concave || is_flat ? 0 : std::sqrt(std::min(1.0F, 1 - cosine));
}

std::optional<Wedge> WedgeQueue::pop()
{
    while (!candidates_.empty()) {
        obstacles_.add_work(2);
        std::pop_heap(candidates_.begin(), candidates_.end());
        const Candidate candidate = candidates_.back();
        candidates_.pop_back();
        if (auto wedge = wedge_of(candidate)) {
            return wedge;
        }
    }
    return std::nullopt;
}

// Winding is used only to tell the inside of a solid, so sheets and rims need no cases of their
// own.
std::optional<Wedge> WedgeQueue::wedge_of(const Candidate& candidate) const
{
    const Point start = precise(corner(sides_[candidate.side], 0));
    const Point way = precise(corner(sides_[candidate.side], 1)) - start;
    const double whole = way.norm();
    const Point along = way / whole;
    for (std::uint32_t i = candidate.side; i != none; i = sides_[i].twin) {
        const Side& side = sides_[i];
        const Point y = along.cross(precise(corner(side, 2)) - start).normalized();
        // `y` is the facet's normal if its side runs the same way as the first.
        if (facets_[side.facet].one_sided && precise(corner(side, 0)) != start) {
            continue;
        }
        const Point x = y.cross(along);
        double angle = full_turn;
        for (std::uint32_t k = candidate.side; k != none; k = sides_[k].twin) {
            const Point apex = precise(corner(sides_[k], 2)) - start;
            const double turn = k == i ? 0 : std::atan2(-apex.dot(y), -apex.dot(x)) + full_turn / 2;
            // A face that lies on this one does not end the empty space.
            angle = turn > least_fold / 500 ? std::min(angle, turn) : angle;
        }
        if (angle > full_turn / 2 + least_fold) {
            return Wedge{{start + way * candidate.enter, x, y},
                         (candidate.exit - candidate.enter) * whole,
                         whole,
                         angle};
        }
    }
    return std::nullopt;
}

} // namespace atrium::sound::air
