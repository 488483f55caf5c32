#include "ground_search.hpp"

#include <algorithm>

#include <atrium/toolkit/search.hpp>

namespace atrium::terrain {
namespace {

using Vector = Eigen::Vector3d;

/// Takes points of some space to where they are along a section, to its side, and up.
class SectionSpace {
public:
    SectionSpace(const Section& section, const Eigen::Matrix3f& linear, const Vec3& position)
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

    /// The most that anything in a box may lie above a skyline.
    [[nodiscard]] double excess(const Box& box, const Skyline& skyline) const
    {
        const Vector low = box.min().cast<double>();
        const Vector high = box.max().cast<double>();
        const Vector centre = linear_ * (low + high) / 2 + offset_;
        const Vector half = extents_ * (high - low) / 2;
        return centre[2] + half[2] -
               std::min(skyline.height(centre[0] - half[0]), skyline.height(centre[0] + half[0]));
    }

private:
    Eigen::Matrix3d linear_;
    Eigen::Matrix3d extents_;
    Vector offset_;
};

/// Raises a skyline over what a triangle has in the section, from `margin` within each end.
bool raise_over(const std::array<Vector, 3>& corners, double margin, double length,
                Skyline& skyline)
{
    std::array<Skyline::Point, 3> crossings{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        // In this order, both triangles of an edge find the same point.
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
        const Skyline::Point& a = crossings[i];
        const Skyline::Point& b = crossings[(i + 1) % count];
        if (a.along >= margin && a.along <= length - margin) {
            rose = skyline.raise(a) || rose;
        }
        for (const double end : {margin, length - margin}) {
            if ((a.along < end) != (b.along < end)) {
                const double share = (end - a.along) / (b.along - a.along);
                rose = skyline.raise({end, std::lerp(a.y, b.y, share)}) || rose;
            }
        }
    }
    return rose;
}

class Crawler {
public:
    Crawler(const Traversal& geometry, const Section& section, float top, float architecture_beyond,
            Skyline& skyline)
        : geometry_(geometry), section_(section), architecture_beyond_(architecture_beyond),
          skyline_(skyline)
    {
        const double low = std::min(skyline.height(0), skyline.height(section.length));
        const Vec3 start = section.place_of({0, (low + top) / 2});
        // Wide enough for the rounding of its ends.
        const auto margin =
            static_cast<float>(1e-6 * (section.length + start.cwiseAbs().maxCoeff()));
        plane_ = {.origin = start,
                  .direction = section.ahead.cast<float>(),
                  .limit = static_cast<float>(section.length),
                  .half_size = Vec3(0, static_cast<float>(top - low) / 2, 0).array() + margin};
    }

    /// Passes by whatever rises less than `tolerance` above the skyline. If `hasty`, it stops at
    /// the first point that it finds. Returns whether it did.
    bool pass(double tolerance, bool hasty)
    {
        tolerance_ = tolerance;
        hasty_ = hasty;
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
        const auto rises = [&](const Box& box) { return space.excess(box, skyline_) > tolerance_; };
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
                    raise_over({space(a), space(b), space(c)}, margin, section_.length, skyline_) &&
                    hasty_) {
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
    const Section& section_;
    float architecture_beyond_;
    Skyline& skyline_;
    Probe plane_;
    double tolerance_ = 0;
    bool hasty_ = false;
};

} // namespace

Section::Section(const Vec3& from, const Vec3& to)
    : origin(from.x(), 0, from.z()), ahead(Vector(to.x(), 0, to.z()) - origin), length(ahead.norm())
{
    ahead /= length;
}

Vec3 Section::place_of(const Skyline::Point& point) const
{
    return (origin + ahead * point.along + Vector::UnitY() * point.y).cast<float>();
}

void crawl(const Traversal& geometry, const Section& section, float top, float architecture_beyond,
           Skyline& skyline)
{
    if (top <= std::min(skyline.height(0), skyline.height(section.length))) {
        return;
    }
    Crawler crawler(geometry, section, top, architecture_beyond, skyline);
    if (!crawler.pass(0, true)) {
        return;
    }
    // An exact pass from the straight line would find each cell of a slope higher than the last.
    for (const double share : {1.0 / 32, 1.0 / 256, 0.0}) {
        crawler.pass(section.length * share, false);
    }
}

} // namespace atrium::terrain
