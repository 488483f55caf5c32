#include "large_faces.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/ray_triangle.hpp>

namespace atrium::generic {
namespace {

/// A face is large if it has this many times the mean area. No face of an even mesh has.
constexpr double large_area_ratio = 8;
/// Each may be drawn in every view, so this many cost about a tenth of a millisecond.
constexpr std::size_t max_large_faces = 4096;

std::vector<LargeFaces::Face> find_large_faces(const MeshPart& part)
{
    std::vector<LargeFaces::Face> faces(part.triangles.size());
    double total = 0;
    for (std::uint32_t triangle = 0; triangle < faces.size(); ++triangle) {
        const Eigen::Vector3d normal = toolkit::area_normal(part.corners(triangle));
        const double area = std::sqrt(toolkit::dot(normal, normal));
        faces[triangle] = {static_cast<float>(std::sqrt(area)), triangle};
        total += area;
    }
    const double least = std::sqrt(large_area_ratio * total / static_cast<double>(faces.size()));
    std::erase_if(faces, [&](const LargeFaces::Face& face) { return face.size <= least; });
    std::ranges::stable_sort(faces, std::greater(), &LargeFaces::Face::size);
    return {faces.begin(), faces.begin() + std::min(faces.size(), max_large_faces)};
}

} // namespace

std::span<const LargeFaces::Face> LargeFaces::of(const std::shared_ptr<const MeshPart>& part)
{
    if (entries_.size() > 2 * swept_count_) {
        std::erase_if(entries_, [](const auto& entry) { return entry.second.part.expired(); });
        swept_count_ = entries_.size();
    }
    Entry& entry = entries_[part.get()];
    if (entry.part.expired()) {
        entry = {part, find_large_faces(*part)};
    }
    return entry.faces;
}

} // namespace atrium::generic
