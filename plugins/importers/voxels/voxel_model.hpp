#pragma once

#include <map>
#include <memory>

#include <atrium/function_ref.hpp>

#include "chunk_mesh.hpp"

namespace atrium::importers {

/// In a file, empty cells of a .schem included.
inline constexpr std::uint64_t max_voxels = std::uint64_t{1} << 27U;
/// Either way along an axis. Within it, a float holds every step of a voxel.
inline constexpr int max_voxel_coordinate = 500'000;

/// A sparse grid of blocks, and its mesh, which has a part for each chunk. Copies share the chunks
/// that neither has changed.
class VoxelModel {
public:
    explicit VoxelModel(const Vec3& voxel_size) : voxel_size_(voxel_size) {}

    [[nodiscard]] BlockId id_of(const Block& block);

    // A model is loaded, before it is copied, by calling put() and then finish().

    void put(const Voxel& voxel, BlockId block);
    const Mesh& finish();

    /// Has `publish` take the new mesh and the box in which it differs, unless nothing does. If
    /// anything throws, the model stays as it was.
    void change(std::span<const VoxelChange> changes,
                FunctionRef<void(const Mesh&, const Box&)> publish);

    [[nodiscard]] const Mesh& mesh() const { return mesh_; }
    [[nodiscard]] std::optional<MaterialId> material_at(const Voxel& voxel) const;

private:
    /// A chunk's first voxel.
    using Key = std::array<int, 3>;
    struct Chunk {
        /// Null while nothing has been put there.
        std::shared_ptr<ChunkCells> cells;
        Mesh mesh;
    };
    using Chunks = std::map<Key, Chunk>;

    [[nodiscard]] BlockId block_at(const Voxel& voxel) const;
    [[nodiscard]] const ChunkCells* cells_of(const Key& key) const;
    ChunkCells& writable_cells(const Key& key);
    /// Returns the box of the voxels that changed, and saves each chunk that needs a new mesh.
    Box write(std::span<const VoxelChange> changes, Chunks& before);
    [[nodiscard]] Mesh chunk_mesh(const Key& key) const;
    /// Joins anew the slices that hold these chunks.
    void join_slices(const Chunks& chunks);
    [[nodiscard]] Mesh joined() const;

    Vec3 voxel_size_;
    std::vector<Block> blocks_ = std::vector<Block>(1);
    std::map<std::vector<int>, BlockId> block_ids_;
    Chunks chunks_;
    /// The chunks at each x, joined, so that an edit does not visit them all.
    std::map<int, Mesh> slices_;
    Mesh mesh_;
    /// The chunk of the last put().
    Key open_key_{};
    ChunkCells* open_cells_ = nullptr;
};

} // namespace atrium::importers
