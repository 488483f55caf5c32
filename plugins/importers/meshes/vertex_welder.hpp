#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "mesh_file.hpp"

namespace atrium::importers {

/// Gathers the vertices that primitives use, and stores equal positions once. They are numbered in
/// the order in which triangles first use them.
class VertexWelder {
public:
    /// Appends a primitive's triangles, as indices into the welded vertices. Throws if a vertex is
    /// not finite once it is transformed.
    void add(const MeshFile::Primitive& primitive, const Eigen::Affine3d& transform,
             std::vector<Triangle>& triangles);

    [[nodiscard]] std::vector<Vec3> vertices() && { return std::move(vertices_); }

private:
    /// Replaces indices into `source` with indices into the welded vertices.
    void weld(std::span<std::uint32_t> indices, std::span<const Vec3> source,
              const Eigen::Affine3d& transform);
    void reserve(std::size_t more);

    /// Indices into `vertices_`. Its size is a power of two.
    std::vector<std::uint32_t> slots_;
    std::vector<Vec3> vertices_;
};

} // namespace atrium::importers
