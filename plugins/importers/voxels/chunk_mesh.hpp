#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/voxels.hpp>

namespace atrium::importers {

/// A block's shape is given in whole steps of a sixteenth of a voxel, as Minecraft's are.
inline constexpr int steps_per_voxel = 16;
using SubvoxelBox = Eigen::AlignedBox3i;

/// What a cell may hold.
struct Block {
    MaterialId material = object_material;
    /// The boxes of a block that fills only part of its cell; none for a cube.
    std::vector<SubvoxelBox> pieces{};
};

/// An index into a model's blocks, in which the first stands for an empty cell.
using BlockId = std::uint16_t;
inline constexpr BlockId no_block = 0;

/// The voxels along a chunk's side. An edit meshes a whole chunk again, so smaller chunks make
/// edits cheaper; but faces do not merge across chunks, so they also make more triangles.
inline constexpr int chunk_side = 16;
using ChunkCells = std::array<BlockId, std::size_t{chunk_side} * chunk_side * chunk_side>;

/// Returns an index into ChunkCells. `local` counts from the chunk's first voxel.
[[nodiscard]] inline std::size_t cell_index(const Voxel& local)
{
    ATRIUM_ASSERT(local.minCoeff() >= 0 && local.maxCoeff() < chunk_side);
    return (local.y() * chunk_side + local.z()) * chunk_side + local.x();
}

/// What the mesher reads of one chunk. `first` is its lowest voxel.
struct ChunkView {
    Voxel first;
    const ChunkCells* cells;
    /// The chunks below and above it along x, then y, then z; null where there is none.
    std::array<const ChunkCells*, 6> neighbours;
};

/// Meshes the blocks of one chunk. The chunks of a model are closed together, not one by one.
[[nodiscard]] Mesh mesh_chunk(const ChunkView& chunk, std::span<const Block> blocks,
                              const Vec3& voxel_size);

} // namespace atrium::importers
