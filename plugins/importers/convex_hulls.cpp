// Convex hulls, by Qhull's Quickhull.
//
// Problem: a hull must satisfy Mesh::convex, which limits its triangles and needs a volume.
//
// Method: Quickhull grows a tetrahedron by one point at a time, and is convex after each step. It
// is told to take the point that stands out farthest from any face, and to stop at
// Hulls::max_corners. Flat input is refused beforehand, since Qhull would print its complaint.
//
// Invariant: each corner is one of the given points, bit for bit. Qhull works in double precision,
// so nothing is rounded after it has found the faces to be convex.

#include "convex_hulls.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <libqhull_r/libqhull_r.h>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>

namespace atrium::importers {
namespace {

/// Points are flat if their thickness is below this share of their size, as Mesh::convex allows a
/// vertex to stray as far from a plane.
constexpr double flatness = 1e-5;

/// Whether the points lie in one plane, but for the rounding of their coordinates. It projects them
/// along the longest offset from the first point, twice over, and measures what is left.
bool is_flat(std::span<const Vec3> points)
{
    Eigen::Matrix3d projection = Eigen::Matrix3d::Identity();
    std::array<double, 3> extents{};
    for (double& extent : extents) {
        Eigen::Vector3d longest = Eigen::Vector3d::Zero();
        for (const Vec3& point : points) {
            const Eigen::Vector3d offset =
                projection * (point.cast<double>() - points[0].cast<double>());
            longest = offset.squaredNorm() > longest.squaredNorm() ? offset : longest;
        }
        extent = longest.norm();
        longest.normalize();
        projection -= longest * longest.transpose();
    }
    const double rounding =
        2 * std::numeric_limits<float>::epsilon() * points[0].cwiseAbs().maxCoeff();
    return extents[2] <= flatness * extents[0] + rounding;
}

/// One run of Qhull, with its memory.
class Quickhull {
public:
    Quickhull() { qh_zero(state_.get(), stderr); }
    Quickhull(const Quickhull&) = delete;
    Quickhull& operator=(const Quickhull&) = delete;
    ~Quickhull()
    {
        int blocks_left = 0;
        int bytes_left = 0;
        qh_freeqhull(state_.get(), 0);
        qh_memfreeshort(state_.get(), &blocks_left, &bytes_left);
    }

    /// Returns the faces, as indices of `points`. There are none if Qhull fails.
    std::vector<Triangle> run(std::span<const Vec3> points)
    {
        for (const Vec3& point : points) {
            const Eigen::Vector3d offset = point.cast<double>() - points[0].cast<double>();
            coordinates_.insert(coordinates_.end(), offset.begin(), offset.end());
        }
        // Qt makes triangles, Pp prints no warnings, Q9 takes the farthest point first, and TA
        // limits the corners that are added to the first four.
        std::string options = "qhull Qt Pp Q9 TA" + std::to_string(Hulls::max_corners - 4);
        const int status = qh_new_qhull(state_.get(), 3, static_cast<int>(points.size()),
                                        coordinates_.data(), 0, options.data(), nullptr, stderr);
        if (status == qh_ERRmem) {
            throw std::bad_alloc();
        }
        std::vector<Triangle> faces;
        // The list ends in a sentinel.
        for (const facetT* facet = state_->facet_list;
             status == qh_ERRnone && facet->next != nullptr; facet = facet->next) {
            const bool is_reversed = facet->toporient != 0;
            faces.push_back({corner(*facet, is_reversed ? 1 : 0),
                             corner(*facet, is_reversed ? 0 : 1), corner(*facet, 2)});
        }
        return faces;
    }

private:
    [[nodiscard]] std::uint32_t corner(const facetT& facet, int which) const
    {
        const auto* vertex = SETelemt_(facet.vertices, which, const vertexT);
        return static_cast<std::uint32_t>((vertex->point - coordinates_.data()) / 3);
    }

    std::vector<double> coordinates_;
    std::unique_ptr<qhT> state_ = std::make_unique<qhT>();
};

} // namespace

Mesh ConvexHulls::of(std::span<const Vec3> points) const
{
    const platform::MaskedFloatTraps masked;
    if (points.size() < 4) {
        throw Error("a hull needs at least 4 points, and there are " +
                    std::to_string(points.size()));
    }
    require(points.size() <= std::numeric_limits<int>::max() / 4, "a hull has too many points");
    for (const Vec3& point : points) {
        require_in_range(point, "each point of a hull");
    }
    require(!is_flat(points), "a hull's points lie in one plane, so they enclose nothing");

    std::vector<Triangle> triangles = Quickhull().run(points);
    std::vector<Vec3> vertices;
    std::map<std::uint32_t, std::uint32_t> vertex_of_point;
    for (Triangle& triangle : triangles) {
        for (std::uint32_t& index : triangle) {
            const auto [entry, is_new] = vertex_of_point.try_emplace(index, vertices.size());
            if (is_new) {
                vertices.push_back(points[index]);
            }
            index = entry->second;
        }
    }
    Mesh hull(std::move(vertices), std::move(triangles));
    require(hull.convex(), "a hull's points are too nearly flat to make a convex solid");
    return hull;
}

Mesh ConvexHulls::of(const Mesh& mesh) const
{
    std::vector<Vec3> points;
    for (const auto& part : mesh.parts()) {
        std::vector<bool> is_taken(part->vertices.size());
        for (const Triangle& triangle : part->triangles) {
            for (const std::uint32_t index : triangle) {
                if (!is_taken[index]) {
                    is_taken[index] = true;
                    points.push_back(part->vertices[index]);
                }
            }
        }
    }
    return of(points);
}

} // namespace atrium::importers
