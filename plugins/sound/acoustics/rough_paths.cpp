#include "rough_paths.hpp"

#include <algorithm>

// Pulling a route round real edges is exact, but its cost grows with the triangles nearby. A long
// detour need only be known to a tenth or so, and rays alone can give that.
//
// - A way over the top rises straight from both ends, twice as high at each try.
// - Tightening goes along a polyline, and from each bend skips to the farthest point of it that is
//   in sight, which it finds by bisection. That leg grazes the obstacle. A pass in the other
//   direction then finds where it does, so two passes put the bends near the corners.
//
// Invariant: a new leg has been found free by a ray, and a new bend lies on a free leg or between
// two.

namespace atrium::sound::acoustics {
namespace {

/// Metres above the ends. The first try is no round number, so that it runs along no face.
constexpr float least_rise = 2.13F;
constexpr float greatest_rise = 40;
/// Metres that a way over the top keeps below a ceiling.
constexpr float ceiling_margin = 0.07F;

} // namespace

float length_of(std::span<const Vec3> points)
{
    float length = 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
        length += (points[i] - points[i - 1]).norm();
    }
    return length;
}

Vec3 toward(const Vec3& from, const Vec3& to, float distance)
{
    const float whole = (to - from).norm();
    return whole <= distance ? to : Vec3(from + (to - from) * (distance / whole));
}

bool RoughPaths::is_free(const Vec3& from, const Vec3& to)
{
    if (ignored_[0] && ignored_[1]) {
        return !first_hit(from, to);
    }
    ++work_;
    return !rays_.any(
        {from, to - from, (to - from).norm(), all_layers, ignored_[ignored_[0] ? 0 : 1]});
}

std::optional<Hit> RoughPaths::first_hit(const Vec3& from, const Vec3& to)
{
    work_ += 2;
    const Ray ray{from, to - from, (to - from).norm(), all_layers, ignored_[0]};
    if (auto hit = rays_.closest(ray); !hit || hit->object != ignored_[1]) {
        return hit;
    }
    for (const Hit& hit : rays_.all(ray)) {
        if (hit.object != ignored_[1]) {
            return hit;
        }
    }
    return std::nullopt;
}

void RoughPaths::find_hits(const Vec3& from, const Vec3& to, std::vector<Hit>& hits)
{
    const std::span<const Hit> all =
        rays_.all({from, to - from, (to - from).norm(), all_layers, ignored_[0]});
    work_ += 2 + all.size();
    hits.assign(all.begin(), all.end());
    std::erase_if(hits, [&](const Hit& hit) { return hit.object == ignored_[1]; });
}

Vec3 RoughPaths::riser_at(const Vec3& end)
{
    // None is quite upright, or it might slip along the seam between two slabs of a ceiling.
    static const std::array<Vec3, 5> ways{
        {{0.013F, 1, 0.007F}, {1, 1, 0.1F}, {-1, 1, -0.1F}, {-0.1F, 1, 1}, {0.1F, 1, -1}}};
    Vec3 best = Vec3::Zero();
    for (const Vec3& way : ways) {
        const auto roof = first_hit(end, end + greatest_rise * way);
        const float rise = roof ? roof->point.y() - end.y() - ceiling_margin : greatest_rise;
        best = rise > best.y() + ceiling_margin ? Vec3(rise * way) : best;
        if (best.y() >= least_rise) {
            break;
        }
    }
    return best;
}

std::optional<std::array<Vec3, 2>> RoughPaths::over_the_top(const Vec3& from, const Vec3& to)
{
    const std::array risers{riser_at(from), riser_at(to)};
    for (float rise = least_rise;; rise *= 2) {
        const auto up = [&](const Vec3& riser) -> Vec3 {
            return riser * (rise / std::max(rise, riser.y()));
        };
        std::array<Vec3, 2> top{from + up(risers[0]), to + up(risers[1])};
        if (is_free(top[0], top[1])) {
            return top;
        }
        if (rise >= std::max(risers[0].y(), risers[1].y())) {
            return std::nullopt;
        }
    }
}

void RoughPaths::tighten(std::vector<Vec3>& points, float tolerance)
{
    tolerance_ = tolerance;
    cut_corners(points);
    slide_bends(points);
    cut_corners(points);
}

void RoughPaths::cut_corners(std::vector<Vec3>& points)
{
    kept_.assign(1, points.front());
    for (std::size_t seen = 1; seen + 1 < points.size(); ++seen) {
        const Vec3 eye = kept_.back();
        Vec3 hidden = points[seen + 1];
        if (is_free(eye, hidden)) {
            continue;
        }
        Vec3 farthest = points[seen];
        if (is_free(farthest, hidden)) {
            while ((hidden - farthest).norm() > tolerance_) {
                const Vec3 middle = (farthest + hidden) / 2;
                if (middle == farthest || middle == hidden) {
                    break;
                }
                (is_free(eye, middle) ? farthest : hidden) = middle;
            }
        }
        kept_.push_back(farthest);
    }
    kept_.push_back(points.back());
    points.assign(kept_.rbegin(), kept_.rend());
}

void RoughPaths::slide_bends(std::vector<Vec3>& points)
{
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        const Vec3& before = points[i - 1];
        const Vec3& after = points[i + 1];
        const float near = (points[i] - before).norm();
        const float share = near / std::max(near + (after - points[i]).norm(), tolerance_);
        const Vec3 inward = before + (after - before) * share - points[i];
        for (const Vec3& move : {Vec3(0, inward.y(), 0), Vec3(inward.x(), 0, inward.z())}) {
            // The last ray keeps the bend from coming to rest on a face.
            const Vec3 moved = points[i] + move;
            if (move.norm() > tolerance_ && is_free(before, moved) && is_free(moved, after) &&
                is_free(points[i], moved + move.normalized() * ceiling_margin)) {
                points[i] = moved;
            }
        }
    }
}

} // namespace atrium::sound::acoustics
