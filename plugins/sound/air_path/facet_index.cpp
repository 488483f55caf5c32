#include "facet_index.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::air {
namespace {

/// In a cell of thousands of facets, this balances the tests of runs against those of facets.
constexpr std::size_t facets_per_run = 16;
/// So many tests of a box, or cuts of a facet, cost as much as one ray.
constexpr std::size_t box_tests_per_ray = 40;
constexpr std::size_t cuts_per_ray = 4;

} // namespace

ATRIUM_FLATTEN FacetIndex::FacetIndex(Obstacles& obstacles, std::span<const Facet> facets)
    : obstacles_(obstacles), facets_(facets)
{
    runs_.reserve(facets.size() / facets_per_run + 1);
    for (std::size_t first = 0; first < facets.size(); first += facets_per_run) {
        Box bounds;
        for (const Facet& facet :
             facets.subspan(first, std::min(facets_per_run, facets.size() - first))) {
            bounds.extend(facet.bounds);
        }
        const Probe around = Probe::around(bounds);
        runs_.push_back({around.origin, around.half_size});
    }
}

ATRIUM_FLATTEN void FacetIndex::find(const SectionPlane& plane, const Eigen::AlignedBox3d& box,
                                     std::vector<const Facet*>& found)
{
    // Each lane is one of the plane's three axes.
    using Lanes = Eigen::Array4f;
    const auto lanes = [](double x, double y, double z) -> Lanes {
        return Eigen::Array4d(x, y, z, 0).cast<float>();
    };
    const Vec3 origin = plane.origin.cast<float>();
    const float rounding = toolkit::clearance(origin) / 2;
    const Lanes low = lanes(box.min().x(), box.min().y(), box.min().z()) - rounding;
    const Lanes high = lanes(box.max().x(), box.max().y(), box.max().z()) + rounding;
    const Lanes x = lanes(plane.x.x(), plane.y.x(), plane.normal.x());
    const Lanes y = lanes(plane.x.y(), plane.y.y(), plane.normal.y());
    const Lanes z = lanes(plane.x.z(), plane.y.z(), plane.normal.z());
    const auto project = [&](const Vec3& point) -> Lanes {
        return x * (point.x() - origin.x()) + y * (point.y() - origin.y()) +
               z * (point.z() - origin.z());
    };
    const auto overlaps = [&](const Lanes& least, const Lanes& most) {
        return (least - high).max(low - most).maxCoeff() <= 0;
    };

    found.clear();
    std::size_t tests = runs_.size();
    for (std::size_t run = 0; run < runs_.size(); ++run) {
        const auto& [centre, half_size] = runs_[run];
        const Lanes middle = project(centre);
        const Lanes radius =
            x.abs() * half_size.x() + y.abs() * half_size.y() + z.abs() * half_size.z();
        if (!overlaps(middle - radius, middle + radius)) {
            continue;
        }
        const std::size_t first = run * facets_per_run;
        for (const Facet& facet :
             facets_.subspan(first, std::min(facets_per_run, facets_.size() - first))) {
            const Lanes a = project(facet.corners[0]);
            const Lanes b = project(facet.corners[1]);
            const Lanes c = project(facet.corners[2]);
            if (overlaps(a.min(b).min(c), a.max(b).max(c))) {
                found.push_back(&facet);
            }
            ++tests;
        }
    }
    obstacles_.add_work(1 + tests / box_tests_per_ray + found.size() / cuts_per_ray);
}

ATRIUM_FLATTEN void FacetIndex::slice(const SectionPlane& plane, const Flat& reach,
                                      std::vector<Cut>& cuts)
{
    const Point corner(reach.x(), reach.y(), 0);
    find(plane, {-corner, corner}, found_);
    cuts.clear();
    for (const Facet* facet : found_) {
        if (const auto cut = plane.cut(facet->precise_corners())) {
            cuts.push_back(*cut);
        }
    }
}

} // namespace atrium::sound::air
