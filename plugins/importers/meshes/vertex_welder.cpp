// Welds vertices in a hash table with linear probing, which is never more than half full.
//
// A large mesh's table does not fit in the cache. So each vertex of a primitive is looked up only
// once, and the slots of a batch are fetched together before any is read.

#include "vertex_welder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <atrium/error.hpp>

namespace atrium::importers {
namespace {

constexpr std::uint32_t unwelded = std::numeric_limits<std::uint32_t>::max();

std::size_t weld_hash(const Vec3& position)
{
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        // Adding zero turns -0 into 0.
        hash += std::bit_cast<std::uint32_t>(position[axis] + 0.0F);
        hash *= 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
    return hash;
}

} // namespace

void VertexWelder::add(const MeshFile::Primitive& primitive, const Eigen::Affine3d& transform,
                       std::vector<Triangle>& triangles)
{
    const std::size_t first = triangles.size();
    triangles.insert(triangles.end(), primitive.triangles.begin(), primitive.triangles.end());
    const std::span<Triangle> added = std::span(triangles).subspan(first);

    // With this many vertices, they are not shared or are mostly unused, so each corner is listed.
    const bool shares = primitive.vertices.size() < 3 * added.size();
    std::vector<std::uint32_t> place_of(shares ? primitive.vertices.size() : 0, unwelded);
    std::vector<std::uint32_t> used;
    used.reserve(std::min(primitive.vertices.size(), 3 * added.size()));
    for (Triangle& triangle : added) {
        for (std::uint32_t& corner : triangle) {
            std::uint32_t unshared = unwelded;
            std::uint32_t& place = shares ? place_of[corner] : unshared;
            if (place == unwelded) {
                place = static_cast<std::uint32_t>(used.size());
                used.push_back(corner);
            }
            corner = place;
        }
    }
    // A smooth surface has half as many vertices as triangles.
    reserve(added.size() / 2);
    weld(used, primitive.vertices, transform);
    for (Triangle& triangle : added) {
        triangle = {used[triangle[0]], used[triangle[1]], used[triangle[2]]};
    }
}

void VertexWelder::weld(std::span<std::uint32_t> indices, std::span<const Vec3> source,
                        const Eigen::Affine3d& transform)
{
    constexpr std::size_t batch = 64;
    std::array<Vec3, batch> positions;
    std::array<std::size_t, batch> homes{};
    for (std::size_t first = 0; first < indices.size(); first += batch) {
        const std::size_t count = std::min(batch, indices.size() - first);
        reserve(count);
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t i = 0; i < count; ++i) {
            positions[i] = (transform * source[indices[first + i]].cast<double>()).cast<float>();
            homes[i] = weld_hash(positions[i]) & mask;
            __builtin_prefetch(&slots_[homes[i]]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            std::size_t at = homes[i];
            while (slots_[at] != unwelded && vertices_[slots_[at]] != positions[i]) {
                at = (at + 1) & mask;
            }
            if (slots_[at] == unwelded) {
                if (!positions[i].allFinite()) {
                    throw Error("a vertex is not finite");
                }
                slots_[at] = static_cast<std::uint32_t>(vertices_.size());
                vertices_.push_back(positions[i]);
            }
            indices[first + i] = slots_[at];
        }
    }
}

void VertexWelder::reserve(std::size_t more)
{
    const std::size_t wanted = 2 * (vertices_.size() + more);
    if (wanted <= slots_.size()) {
        return;
    }
    slots_.assign(std::bit_ceil(2 * wanted), unwelded);
    const std::size_t mask = slots_.size() - 1;
    for (std::uint32_t index = 0; index < vertices_.size(); ++index) {
        std::size_t at = weld_hash(vertices_[index]) & mask;
        while (slots_[at] != unwelded) {
            at = (at + 1) & mask;
        }
        slots_[at] = index;
    }
}

} // namespace atrium::importers
