#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bytes.hpp"
#include "mesh_file.hpp"
#include "polygons.hpp"

namespace atrium::importers {

/// Gathers a file's faces, which may come before their vertices do. Until it can be triangulated,
/// a polygon is kept as a fan, which has the right number of triangles.
class FaceList {
public:
    /// Drops a face of fewer than three corners. Throws if there are too many triangles.
    void add(std::span<const std::uint32_t> corners)
    {
        if (corners.size() < 3) {
            return;
        }
        check_limit(triangles_.size() + corners.size() - 2, max_triangles, "triangles");
        if (corners.size() > 3) {
            fans_.emplace_back(triangles_.size(), corners.size() - 2);
        }
        for (std::size_t i = 2; i < corners.size(); ++i) {
            triangles_.push_back({corners[0], corners[i - 1], corners[i]});
        }
    }

    [[nodiscard]] std::size_t triangle_count() const { return triangles_.size(); }

    /// Returns the triangles of each face in turn. Every corner must be in range.
    [[nodiscard]] std::vector<Triangle> triangulate(std::span<const Vec3> vertices) &&
    {
        std::vector<std::uint32_t> corners;
        std::vector<Triangle> made;
        for (const auto& [first, count] : fans_) {
            const std::span<Triangle> fan = std::span(triangles_).subspan(first, count);
            corners.assign(fan[0].begin(), fan[0].end());
            for (const Triangle& triangle : fan.subspan(1)) {
                corners.push_back(triangle[2]);
            }
            made.clear();
            triangulate_face(vertices, corners, made);
            std::ranges::copy(made, fan.begin());
        }
        return std::move(triangles_);
    }

private:
    std::vector<Triangle> triangles_;
    /// The first triangle of each, and how many it has.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> fans_;
};

} // namespace atrium::importers
