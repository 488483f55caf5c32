// A sparse voxel grid, stored as a map of dense chunks that are copied on write. An edit meshes the
// chunks that it touches, and those next to a changed cell; all other mesh parts are shared with
// the old mesh, so structures keep their trees for them.
//
// Invariants: cells that another model shares are never written. Between calls, every chunk has
// cells and a mesh that matches them.

#include "voxel_model.hpp"

#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

constexpr std::size_t max_chunks = 1U << 16U;
constexpr std::size_t max_voxel_triangles = 20'000'000;

/// Chunks start one voxel short of the origin. Faces merge badly on a chunk's border, which is
/// where the base and two sides of most models would otherwise lie.
std::array<int, 3> chunk_of(const Voxel& voxel)
{
    static_assert(std::has_single_bit(unsigned{chunk_side}));
    const auto first = [](int coordinate) { return ((coordinate + 1) & -chunk_side) - 1; };
    return {first(voxel.x()), first(voxel.y()), first(voxel.z())};
}

std::size_t index_in(const std::array<int, 3>& chunk, const Voxel& voxel)
{
    return cell_index(voxel - Voxel(chunk.data()));
}

/// Returns the direction of a side, in the order of ChunkView::neighbours.
Voxel toward_side(int side)
{
    return (side % 2 == 0 ? -1 : 1) * Voxel::Unit(side / 2);
}

bool is_in_grid(const Voxel& voxel)
{
    return voxel.minCoeff() >= -max_voxel_coordinate && voxel.maxCoeff() <= max_voxel_coordinate;
}

void require_in_grid(const Voxel& voxel)
{
    if (!is_in_grid(voxel)) {
        throw Error("a cell lies more than " + std::to_string(max_voxel_coordinate) +
                    " cells from the origin, which is the limit");
    }
}

} // namespace

BlockId VoxelModel::id_of(const Block& block)
{
    std::vector<int> key{block.material};
    for (const SubvoxelBox& piece : block.pieces) {
        key.insert(key.end(), piece.min().begin(), piece.min().end());
        key.insert(key.end(), piece.max().begin(), piece.max().end());
    }
    if (const auto known = block_ids_.find(key); known != block_ids_.end()) {
        return known->second;
    }
    check_limit(blocks_.size(), std::numeric_limits<BlockId>::max(), "kinds of block");
    blocks_.push_back(block);
    return block_ids_[key] = static_cast<BlockId>(blocks_.size() - 1);
}

void VoxelModel::put(const Voxel& voxel, BlockId block)
{
    if (block == no_block) {
        return;
    }
    require_in_grid(voxel);
    const Key key = chunk_of(voxel);
    if (open_cells_ == nullptr || key != open_key_) {
        open_cells_ = &writable_cells(key);
        open_key_ = key;
    }
    ATRIUM_ASSERT(block < blocks_.size());
    (*open_cells_)[index_in(key, voxel)] = block;
}

const Mesh& VoxelModel::finish()
{
    open_cells_ = nullptr;
    std::size_t triangles = 0;
    for (auto& [key, chunk] : chunks_) {
        chunk.mesh = chunk_mesh(key);
        triangles += chunk.mesh.triangle_count();
        check_limit(triangles, max_voxel_triangles, "triangles");
    }
    join_slices(chunks_);
    return mesh_ = joined();
}

void VoxelModel::change(std::span<const VoxelChange> changes,
                        FunctionRef<void(const Mesh&, const Box&)> publish)
{
    Chunks before;
    const Mesh old_mesh = mesh_;
    try {
        const Box changed = write(changes, before);
        if (before.empty()) {
            return;
        }
        for (const auto& entry : before) {
            chunks_.at(entry.first).mesh = chunk_mesh(entry.first);
        }
        join_slices(before);
        mesh_ = joined();
        publish(mesh_, changed);
    } catch (...) {
        for (auto& [key, chunk] : before) {
            if (chunk.cells) {
                chunks_.at(key) = std::move(chunk);
            } else {
                chunks_.erase(key);
            }
        }
        join_slices(before);
        mesh_ = old_mesh;
        throw;
    }
}

std::optional<MaterialId> VoxelModel::material_at(const Voxel& voxel) const
{
    const BlockId block = is_in_grid(voxel) ? block_at(voxel) : no_block;
    return block == no_block ? std::nullopt : std::optional(blocks_[block].material);
}

BlockId VoxelModel::block_at(const Voxel& voxel) const
{
    const Key key = chunk_of(voxel);
    const ChunkCells* cells = cells_of(key);
    return cells != nullptr ? (*cells)[index_in(key, voxel)] : no_block;
}

const ChunkCells* VoxelModel::cells_of(const Key& key) const
{
    const auto found = chunks_.find(key);
    return found != chunks_.end() ? found->second.cells.get() : nullptr;
}

ChunkCells& VoxelModel::writable_cells(const Key& key)
{
    std::shared_ptr<ChunkCells>& cells = chunks_[key].cells;
    if (!cells) {
        check_limit(chunks_.size(), max_chunks, "chunks of 16 x 16 x 16 cells");
        cells = std::make_shared<ChunkCells>();
    }
    ATRIUM_ASSERT(cells.use_count() == 1);
    return *cells;
}

Box VoxelModel::write(std::span<const VoxelChange> changes, Chunks& before)
{
    const auto save = [&](const Key& key) {
        Chunk& chunk = chunks_[key];
        if (before.try_emplace(key, chunk).second && chunk.cells) {
            chunk.cells = std::make_shared<ChunkCells>(*chunk.cells);
        }
    };
    Box changed;
    for (const auto& [voxel, material] : changes) {
        require_in_grid(voxel);
        const BlockId block = material ? id_of({*material}) : no_block;
        if (block == block_at(voxel)) {
            continue;
        }
        const Key key = chunk_of(voxel);
        save(key);
        writable_cells(key)[index_in(key, voxel)] = block;
        for (int side = 0; side < 6; ++side) {
            if (const Voxel next = voxel + toward_side(side); block_at(next) != no_block) {
                save(chunk_of(next));
            }
        }
        changed.extend(voxel.cast<float>().cwiseProduct(voxel_size_));
        changed.extend((voxel + Voxel::Ones()).cast<float>().cwiseProduct(voxel_size_));
    }
    return changed;
}

Mesh VoxelModel::chunk_mesh(const Key& key) const
{
    ChunkView view{Voxel(key.data()), cells_of(key), {}};
    ATRIUM_ASSERT(view.cells != nullptr);
    for (int side = 0; side < 6; ++side) {
        view.neighbours[side] = cells_of(chunk_of(view.first + chunk_side * toward_side(side)));
    }
    return mesh_chunk(view, blocks_, voxel_size_);
}

void VoxelModel::join_slices(const Chunks& chunks)
{
    constexpr int lowest = std::numeric_limits<int>::min();
    for (auto next = chunks.begin(); next != chunks.end();) {
        const int x = next->first[0];
        std::vector<Mesh> meshes;
        for (auto chunk = chunks_.lower_bound({x, lowest, lowest});
             chunk != chunks_.end() && chunk->first[0] == x; ++chunk) {
            meshes.push_back(chunk->second.mesh);
        }
        slices_[x] = Mesh::join(meshes);
        next = chunks.lower_bound({x + 1, lowest, lowest});
    }
}

Mesh VoxelModel::joined() const
{
    std::vector<Mesh> meshes;
    meshes.reserve(slices_.size());
    for (const auto& [x, slice] : slices_) {
        meshes.push_back(slice);
    }
    return Mesh::join(meshes);
}

} // namespace atrium::importers
