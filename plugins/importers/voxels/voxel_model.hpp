#pragma once

#include <map>
#include <memory>

#include <atrium/function_ref.hpp>

#include "chunk_mesh.hpp"

namespace atrium::importers {

/// The most voxels in a file, counting the empty cells of a schematic.
inline constexpr std::uint64_t max_voxels = std::uint64_t{1} << 27U;
/// The farthest cell from the origin along an axis. Up to here, a float holds every sixteenth of a
/// voxel exactly.
inline constexpr int max_voxel_coordinate = 500'000;

/// A sparse grid of blocks, and its mesh, which has a part for each chunk. Copies share the chunks
/// that neither has changed.
class VoxelModel {
public:
    explicit VoxelModel(const Vec3& voxel_size) : voxel_size_(voxel_size) {}

    /// Returns the id of an equal block, which is added if there is none.
    [[nodiscard]] BlockId id_of(const Block& block);

    // A model is loaded, before it is copied, by calling put() and then finish().

    void put(const Voxel& voxel, BlockId block);
    const Mesh& finish();

    /// Applies the changes, and calls `publish` with the new mesh and the box in which it differs,
    /// unless nothing does. If anything throws, the model stays as it was.
    void change(std::span<const VoxelChange> changes,
                FunctionRef<void(const Mesh&, const Box&)> publish);

    [[nodiscard]] const Mesh& mesh() const { return mesh_; }
    [[nodiscard]] std::optional<MaterialId> material_at(const Voxel& voxel) const;

private:
    /// A chunk's first voxel.
    using Key = std::array<int, 3>;
    struct Chunk {
        /// It is null until a block has been put there.
        std::shared_ptr<ChunkCells> cells;
        Mesh mesh;
    };
    using Chunks = std::map<Key, Chunk>;

    [[nodiscard]] BlockId block_at(const Voxel& voxel) const;
    [[nodiscard]] const ChunkCells* cells_of(const Key& key) const;
    ChunkCells& writable_cells(const Key& key);
    /// Writes the cells, and saves in `before` each chunk that needs a new mesh. Returns the box of
    /// the voxels that changed.
    Box write(std::span<const VoxelChange> changes, Chunks& before);
    [[nodiscard]] Mesh chunk_mesh(const Key& key) const;
    /// Updates the entries of `slices_` that hold these chunks.
    void join_slices(const Chunks& chunks);
    [[nodiscard]] Mesh joined() const;

    Vec3 voxel_size_;
    std::vector<Block> blocks_ = std::vector<Block>(1);
    std::map<std::vector<int>, BlockId> block_ids_;
    Chunks chunks_;
    /// The joined meshes of the chunks at each x. An edit joins one slice and then the slices, so
    /// it does not visit every chunk.
    std::map<int, Mesh> slices_;
    Mesh mesh_;
    /// The chunk of the last put(), which saves a look-up for most voxels.
    Key open_key_{};
    ChunkCells* open_cells_ = nullptr;
};

} // namespace atrium::importers
