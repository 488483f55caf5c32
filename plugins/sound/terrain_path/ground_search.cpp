#include "ground_search.hpp"

#include <algorithm>

#include <atrium/toolkit/search.hpp>

// Finds the upper convex hull of the terrain's triangles in one vertical plane, by branch and
// bound.
//
// Carlson's crawl steps through every cell of a height map between the two ends. This search gives
// the exact answer on any structure, and skips every box that stays under the hull so far. The
// higher the hull, the more it skips, so two coarse passes find the high points first.
//
// Invariant: the hull only rises, and only to points of the ground. So a box that was skipped in
// the exact pass can never matter later.

namespace atrium::sound::terrain {
namespace {

using Vector = Eigen::Vector3d;

/// Transforms points from an object's space to a section's axes: along it, to its side, and up.
class SectionSpace {
public:
    SectionSpace(const VerticalSection& section, const Eigen::Matrix3f& linear,
                 const Vec3& position)
    {
        Eigen::Matrix3d axes;
        axes << section.ahead, section.ahead.cross(Vector::UnitY()), Vector::UnitY();
        linear_ = axes.transpose() * linear.cast<double>();
        extents_ = linear_.cwiseAbs();
        offset_ = axes.transpose() * (position.cast<double>() - section.origin);
    }

    [[nodiscard]] Vector operator()(const Vec3& point) const
    {
        return linear_ * point.cast<double>() + offset_;
    }

    /// An upper bound on how far anything in a box rises above the hull. The hull is concave, so
    /// over the box it is lowest at one of the two ends.
    [[nodiscard]] double excess(const Box& box, const UpperHull& hull) const
    {
        const Vector low = box.min().cast<double>();
        const Vector high = box.max().cast<double>();
        const Vector centre = linear_ * (low + high) / 2 + offset_;
        const Vector half = extents_ * (high - low) / 2;
        return centre[2] + half[2] -
               std::min(hull.height(centre[0] - half[0]), hull.height(centre[0] + half[0]));
    }

private:
    Eigen::Matrix3d linear_;
    Eigen::Matrix3d extents_;
    Vector offset_;
};

/// Raises the hull over the cut of a triangle with the section, leaving out `margin` metres at each
/// end. Returns whether the hull rose.
bool raise_over(const std::array<Vector, 3>& corners, double margin, double length, UpperHull& hull)
{
    std::array<UpperHull::Point, 3> crossings{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        // The ends are put in a fixed order, so that both triangles of an edge compute the same
        // point.
        const auto [a, b] =
            std::minmax(corners[i], corners[(i + 1) % 3],
                        [](const Vector& p, const Vector& q) { return p[1] < q[1]; });
        if (corners[i][1] == 0) {
            crossings[count++] = {corners[i][0], corners[i][2]};
        } else if (a[1] < 0 && b[1] > 0) {
            const Vector point = a + (b - a) * (a[1] / (a[1] - b[1]));
            crossings[count++] = {point[0], point[2]};
        }
    }
    bool rose = false;
    for (std::size_t i = 0; i < count; ++i) {
        const UpperHull::Point& a = crossings[i];
        const UpperHull::Point& b = crossings[(i + 1) % count];
        if (a.along >= margin && a.along <= length - margin) {
            rose = hull.raise(a) || rose;
        }
        for (const double end : {margin, length - margin}) {
            if ((a.along < end) != (b.along < end)) {
                const double share = (end - a.along) / (b.along - a.along);
                rose = hull.raise({end, std::lerp(a.y, b.y, share)}) || rose;
            }
        }
    }
    return rose;
}

class HullSearch {
public:
    HullSearch(const Traversal& geometry, const VerticalSection& section, float top,
               float architecture_beyond, UpperHull& hull)
        : geometry_(geometry), section_(section), architecture_beyond_(architecture_beyond),
          hull_(hull)
    {
        const double low = std::min(hull.height(0), hull.height(section.length));
        const Vec3 start = section.place_of({0, (low + top) / 2});
        // The probe is widened by enough to cover the rounding of its ends to floats.
        const auto margin =
            static_cast<float>(1e-6 * (section.length + start.cwiseAbs().maxCoeff()));
        plane_ = {.origin = start,
                  .direction = section.ahead.cast<float>(),
                  .limit = static_cast<float>(section.length),
                  .half_size = Vec3(0, static_cast<float>(top - low) / 2, 0).array() + margin};
    }

    /// Searches once, skipping boxes that rise less than `tolerance` metres above the hull. With
    /// `stops_early`, it stops at the first point that raises the hull. Returns whether it stopped.
    bool pass(double tolerance, bool stops_early)
    {
        tolerance_ = tolerance;
        stops_early_ = stops_early;
        const SectionSpace world(section_, Eigen::Matrix3f::Identity(), Vec3::Zero());
        return search(world, plane_, [&](const Probe& probe) {
                   return geometry_.visit_objects(
                       probe, [&](const Object& object) { return visit_object(object); });
               }) == Visit::stop;
    }

private:
    template <class Traverse>
    Visit search(const SectionSpace& space, Probe probe, const Traverse& traverse) const
    {
        const auto rises = [&](const Box& box) { return space.excess(box, hull_) > tolerance_; };
        const FunctionRef<bool(const Box&)> wanted(rises);
        probe.wanted = &wanted;
        return traverse(probe);
    }

    Visit visit_object(const Object& object)
    {
        const double margin = object.role == Role::terrain ? 0 : architecture_beyond_;
        if (object.role == Role::prop || 2 * margin > section_.length) {
            return Visit::more;
        }
        const SectionSpace space(section_, object.linear, object.position);
        const auto visit_part = [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
            const MeshPart& part = *object.mesh.parts()[index];
            for (const std::uint32_t triangle : triangles) {
                const auto [a, b, c] = part.corners(triangle);
                if (object.material_of(part, triangle) != air_material &&
                    raise_over({space(a), space(b), space(c)}, margin, section_.length, hull_) &&
                    stops_early_) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return search(space, toolkit::local_probe(object, plane_), [&](const Probe& probe) {
            return geometry_.visit_triangles(object, probe, visit_part);
        });
    }

    const Traversal& geometry_;
    const VerticalSection& section_;
    float architecture_beyond_;
    UpperHull& hull_;
    Probe plane_;
    double tolerance_ = 0;
    bool stops_early_ = false;
};

} // namespace

VerticalSection::VerticalSection(const Vec3& from, const Vec3& to)
    : origin(from.x(), 0, from.z()), ahead(Vector(to.x(), 0, to.z()) - origin), length(ahead.norm())
{
    ahead /= length;
}

Vec3 VerticalSection::place_of(const UpperHull::Point& point) const
{
    return (origin + ahead * point.along + Vector::UnitY() * point.y).cast<float>();
}

void raise_hull_over_ground(const Traversal& geometry, const VerticalSection& section, float top,
                            float architecture_beyond, UpperHull& hull)
{
    if (top <= std::min(hull.height(0), hull.height(section.length))) {
        return;
    }
    HullSearch hull_search(geometry, section, top, architecture_beyond, hull);
    // A line that clears the ground needs only this pass.
    if (!hull_search.pass(0, true)) {
        return;
    }
    // An exact pass that began from the straight line would find each cell of a slope higher than
    // the last, and skip none. These tolerances are shares of the section's length.
    for (const double share : {1.0 / 32, 1.0 / 256, 0.0}) {
        hull_search.pass(section.length * share, false);
    }
}

} // namespace atrium::sound::terrain
