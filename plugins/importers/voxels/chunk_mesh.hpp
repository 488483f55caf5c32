#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <atrium/voxels.hpp>

namespace atrium::importers {

/// A block's shape is given in these.
inline constexpr int steps_per_voxel = 16;
using StepBox = Eigen::AlignedBox3i;

/// What a cell may hold.
struct Block {
    MaterialId material = object_material;
    /// The boxes of a block that fills only part of its cell; none for a cube.
    std::vector<StepBox> pieces{};
};

/// An index into a model's blocks, in which the first stands for an empty cell.
using BlockId = std::uint16_t;
inline constexpr BlockId no_block = 0;

inline constexpr int chunk_side = 16;
using ChunkCells = std::array<BlockId, std::size_t{chunk_side} * chunk_side * chunk_side>;

/// `local` counts from the chunk's first voxel.
[[nodiscard]] inline std::size_t cell_index(const Voxel& local)
{
    return (local.y() * chunk_side + local.z()) * chunk_side + local.x();
}

struct ChunkView {
    Voxel first;
    const ChunkCells* cells;
    /// The chunks below and above it along x, then y, then z; null where there is none.
    std::array<const ChunkCells*, 6> beside;
};

/// The faces of a chunk's blocks. The cubes of each material make a solid of their own, so that a
/// wall keeps its layers, and each piece of another block is a closed box. Every edge finds its
/// twin here or in a chunk nearby, so a model's chunks are closed together.
[[nodiscard]] Mesh mesh_chunk(const ChunkView& chunk, std::span<const Block> blocks,
                              const Vec3& voxel_size);

} // namespace atrium::importers
