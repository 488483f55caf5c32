// Turns a chunk of voxels into triangles, by greedy meshing.
//
// For each of the six directions and each layer of cells, the exposed faces are covered with
// rectangles that grow first in width and then in height. Merged rectangles would meet in
// T-junctions, which leave a mesh open. So a rectangle's boundary gets a vertex wherever another
// has a corner, and it is then triangulated as a fan about its centre.
//
// Invariants: the cubes of each material make a solid of their own, so that a wall keeps its
// layers. Each piece of any other block is a closed box. Every edge has a twin, here or in a
// neighbouring chunk, at exactly the same position.

#include "chunk_mesh.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>

namespace atrium::importers {
namespace {

constexpr int padded_side = chunk_side + 2;
constexpr std::array<int, 3> padded_strides{1, padded_side* padded_side, padded_side};

/// Indexes a chunk with a border of one cell, so coordinates run from -1 to chunk_side.
int padded_index(const Voxel& local)
{
    ATRIUM_ASSERT(local.minCoeff() >= -1 && local.maxCoeff() <= chunk_side);
    return (local.x() + 1) * padded_strides[0] + (local.y() + 1) * padded_strides[1] +
           (local.z() + 1) * padded_strides[2];
}

/// A cube's material plus one, or zero where there is no cube.
using CubeCode = std::uint32_t;

/// A rectangle of adjacent faces that have one material.
struct MergedFace {
    /// Lattice points, counter-clockwise seen from the front.
    std::array<Voxel, 4> corners;
    MaterialId material;
};

/// The corners of one side of a box, counter-clockwise seen from outside.
std::array<Voxel, 4> side_corners(Voxel low, Voxel high, int axis, bool upper)
{
    low[axis] = high[axis] = upper ? high[axis] : low[axis];
    std::array<Voxel, 4> corners{low, low, high, low};
    corners[upper ? 1 : 3][(axis + 1) % 3] = high[(axis + 1) % 3];
    corners[upper ? 3 : 1][(axis + 2) % 3] = high[(axis + 2) % 3];
    return corners;
}

class ChunkMesher {
public:
    ChunkMesher(const ChunkView& chunk, std::span<const Block> blocks, const Vec3& voxel_size)
        : chunk_(chunk), blocks_(blocks), step_size_(voxel_size / steps_per_voxel)
    {
    }

    Mesh mesh()
    {
        read_cells();
        for (int axis = 0; axis < 3; ++axis) {
            for (const bool upper : {false, true}) {
                read_neighbour(axis, upper);
                for (int layer = occupied_.min()[axis]; layer <= occupied_.max()[axis]; ++layer) {
                    merge_faces(axis, upper, layer);
                }
            }
        }
        for (const MergedFace& face : merged_faces_) {
            for (const Voxel& corner : face.corners) {
                lattice_vertex(corner);
            }
        }
        for (const MergedFace& face : merged_faces_) {
            triangulate(face);
        }
        return {std::move(vertices_), std::move(triangles_), std::move(materials_)};
    }

private:
    using FaceMask = std::array<std::array<CubeCode, chunk_side>, chunk_side>;
    static constexpr std::uint32_t no_vertex = 0xFFFFFFFF;

    [[nodiscard]] CubeCode code_of(BlockId id) const
    {
        ATRIUM_ASSERT(id < blocks_.size());
        return id != no_block && blocks_[id].pieces.empty() ? blocks_[id].material + 1U : 0;
    }

    void read_cells()
    {
        for (int index = 0; index < std::ssize(*chunk_.cells); ++index) {
            const BlockId id = (*chunk_.cells)[index];
            if (id == no_block) {
                continue;
            }
            const Voxel local(index % chunk_side, index / (chunk_side * chunk_side),
                              index / chunk_side % chunk_side);
            codes_[padded_index(local)] = code_of(id);
            occupied_.extend(local);
            for (const SubvoxelBox& piece : blocks_[id].pieces) {
                add_piece(piece.translated(local * steps_per_voxel), blocks_[id].material);
            }
        }
    }

    void read_neighbour(int axis, bool upper)
    {
        const ChunkCells* cells = chunk_.neighbours[2 * axis + (upper ? 1 : 0)];
        for (int i = 0; cells != nullptr && i < chunk_side * chunk_side; ++i) {
            Voxel local;
            local[(axis + 1) % 3] = i % chunk_side;
            local[(axis + 2) % 3] = i / chunk_side;
            local[axis] = upper ? 0 : chunk_side - 1;
            const BlockId id = (*cells)[cell_index(local)];
            local[axis] = upper ? chunk_side : -1;
            codes_[padded_index(local)] = code_of(id);
        }
    }

    /// Covers the faces of one layer of cubes, on one side, with rectangles.
    void merge_faces(int axis, bool upper, int layer)
    {
        const int along = (axis + 1) % 3;
        const int across = (axis + 2) % 3;
        const int start = padded_index(layer * Voxel::Unit(axis));
        const int outward = upper ? padded_strides[axis] : -padded_strides[axis];
        FaceMask faces;
        CubeCode any = 0;
        for (int row = 0; row < chunk_side; ++row) {
            for (int column = 0; column < chunk_side; ++column) {
                const int at =
                    start + row * padded_strides[across] + column * padded_strides[along];
                faces[row][column] = codes_[at] == codes_[at + outward] ? 0 : codes_[at];
                any |= faces[row][column];
            }
        }
        for (int row = 0; any != 0 && row < chunk_side; ++row) {
            for (int column = 0; column < chunk_side; ++column) {
                if (const CubeCode code = faces[row][column]; code != 0) {
                    const auto [width, height] = take_rectangle(faces, row, column);
                    Voxel low = layer * Voxel::Unit(axis);
                    low[along] = column;
                    low[across] = row;
                    Voxel high = low + Voxel::Unit(axis);
                    high[along] += width;
                    high[across] += height;
                    merged_faces_.push_back(
                        {side_corners(low, high, axis, upper), static_cast<MaterialId>(code - 1)});
                }
            }
        }
    }

    /// Finds the widest, and then the tallest, rectangle of equal faces that starts here, and
    /// clears it from the mask. Returns its width and height.
    static std::pair<int, int> take_rectangle(FaceMask& faces, int row, int column)
    {
        const auto like = [code = faces[row][column]](CubeCode each) { return each == code; };
        const std::span rest = std::span(faces[row]).subspan(column);
        const auto width = static_cast<int>(std::ranges::find_if_not(rest, like) - rest.begin());
        int end = row;
        for (; end < chunk_side; ++end) {
            const std::span strip = std::span(faces[end]).subspan(column, width);
            if (!std::ranges::all_of(strip, like)) {
                break;
            }
            std::ranges::fill(strip, 0);
        }
        return {width, end - row};
    }

    /// The boundary gets a vertex at each corner of another rectangle, so that no T-junction opens
    /// the mesh. On the chunk's border those corners are unknown, so there it gets one at every
    /// lattice point.
    void triangulate(const MergedFace& face)
    {
        boundary_.clear();
        for (std::size_t side = 0; side < 4; ++side) {
            const Voxel& end = face.corners[(side + 1) % 4];
            const Voxel step = (end - face.corners[side]).cwiseSign();
            for (Voxel point = face.corners[side]; point != end; point += step) {
                if (lattice_[padded_index(point)] != no_vertex || point.minCoeff() == 0 ||
                    point.maxCoeff() == chunk_side) {
                    boundary_.push_back(lattice_vertex(point));
                }
            }
        }
        if (boundary_.size() == 4) {
            add_quad({boundary_[0], boundary_[1], boundary_[2], boundary_[3]}, face.material);
            return;
        }
        const std::uint32_t centre =
            add_vertex((face.corners[0] + face.corners[2]) * (steps_per_voxel / 2));
        for (std::size_t i = 0; i < boundary_.size(); ++i) {
            add_triangle({centre, boundary_[i], boundary_[(i + 1) % boundary_.size()]},
                         face.material);
        }
    }

    void add_piece(const SubvoxelBox& piece, MaterialId material)
    {
        // Bits 0, 1 and 2 of a corner's number choose the high side in x, y and z.
        const auto first = static_cast<std::uint32_t>(vertices_.size());
        for (int corner = 0; corner < 8; ++corner) {
            add_vertex(piece.corner(static_cast<SubvoxelBox::CornerType>(corner)));
        }
        for (int side = 0; side < 6; ++side) {
            std::array<std::uint32_t, 4> quad{};
            std::ranges::transform(
                side_corners(Voxel::Zero(), Voxel::Ones(), side / 2, side % 2 == 1), quad.begin(),
                [&](const Voxel& corner) { return first + corner.dot(Voxel(1, 2, 4)); });
            add_quad(quad, material);
        }
    }

    std::uint32_t lattice_vertex(const Voxel& point)
    {
        std::uint32_t& vertex = lattice_[padded_index(point)];
        if (vertex == no_vertex) {
            vertex = add_vertex(point * steps_per_voxel);
        }
        return vertex;
    }

    /// Coordinates stay integers until the last product, so that neighbouring chunks compute
    /// exactly the same position.
    std::uint32_t add_vertex(const Voxel& steps)
    {
        vertices_.emplace_back(
            (chunk_.first * steps_per_voxel + steps).cast<float>().cwiseProduct(step_size_));
        return static_cast<std::uint32_t>(vertices_.size() - 1);
    }

    void add_quad(const std::array<std::uint32_t, 4>& quad, MaterialId material)
    {
        add_triangle({quad[0], quad[1], quad[2]}, material);
        add_triangle({quad[0], quad[2], quad[3]}, material);
    }

    void add_triangle(const Triangle& triangle, MaterialId material)
    {
        triangles_.push_back(triangle);
        materials_.push_back(material);
    }

    static constexpr std::size_t padded_cells =
        std::size_t{padded_side} * padded_side * padded_side;

    ChunkView chunk_;
    std::span<const Block> blocks_;
    Vec3 step_size_;
    Eigen::AlignedBox3i occupied_;
    std::vector<CubeCode> codes_ = std::vector<CubeCode>(padded_cells, 0);
    std::vector<std::uint32_t> lattice_ = std::vector<std::uint32_t>(padded_cells, no_vertex);
    std::vector<MergedFace> merged_faces_;
    std::vector<std::uint32_t> boundary_;
    std::vector<Vec3> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
};

} // namespace

Mesh mesh_chunk(const ChunkView& chunk, std::span<const Block> blocks, const Vec3& voxel_size)
{
    return ChunkMesher(chunk, blocks, voxel_size).mesh();
}

} // namespace atrium::importers
