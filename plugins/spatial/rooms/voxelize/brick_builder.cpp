// Voxelizes one brick: step 2 in room_store.cpp, and the main file of this folder.
//
// Marking the cells that a wall fills would make thin walls either leak or swell. Instead this is
// an edge-intersection voxelization, which stores a position and a normal on each cut edge, like
// the Hermite data of dual contouring:
//
// 1. faces.cpp fetches the triangles within the brick's reach.
// 2. links.cpp intersects them with the links between cell centres. A sheet therefore seals at any
//    angle, and takes up no volume.
// 3. cell_matter.cpp decides which centres are in matter.
// 4. This file keeps a crossing for each cut link that leaves a cell of air, and marks the cells
//    that no face touches, in which lookups are quick.
//
// A brick that holds only plain walls and large air takes a shorter way, in coarse_brick.cpp.
//
// A brick depends on the geometry alone, so bricks are built in parallel on the world's threads.
// Two neighbouring bricks always agree about the links between them.

#include "brick_builder.hpp"

#include <algorithm>

#include "nearby_faces.hpp"

namespace atrium::rooms {
namespace {

/// Removes from `cells` all that the face may touch. This is conservative rasterization, along the
/// axis that the face looks along most nearly.
ATRIUM_FLATTEN void clear_touched(const LatticeFace& face, const Cell& origin, const Cell& size,
                                  CellSet& cells)
{
    int axis = 0;
    face.normal.cwiseAbs().maxCoeff(&axis);
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    // Half a cell, and a hundredth more for rounding.
    const double half = 0.51 + face.slack;
    const Cell first = (-round_down(half - face.bounds.min().array()) - origin).max(0);
    const Cell last = (round_down(face.bounds.max().array() + half) - origin).min(size - 1);
    if ((first > last).any()) {
        return;
    }

    // The three edge functions, and the plane's depth, as linear functions of a cell's column and
    // row.
    // The bounds of a triangle that is smaller than a cell are tight enough without its edges.
    std::array<Point, 3> edges{Point::Zero(), Point::Zero(), Point::Zero()};
    for (int i = face.bounds.sizes().maxCoeff() < 1 ? 3 : 0; i < 3; ++i) {
        const Point inward = face.inward(i, axis);
        edges[i] = {inward[u], inward[v],
                    inward.dot(centre(origin) - face.corners[i]) + half * inward.lpNorm<1>()};
    }
    const Point plane =
        Point(face.normal[u], face.normal[v], face.height_of(centre(origin))) / -face.normal[axis];
    const double spread = half * (1 + std::abs(plane.x()) + std::abs(plane.y()));

    for (auto row = static_cast<int>(first[v]); row <= last[v]; ++row) {
        for (auto column = static_cast<int>(first[u]); column <= last[u]; ++column) {
            const auto at = [&](const Point& line) {
                return line.x() * column + line.y() * row + line.z();
            };
            if (at(edges[0]) < 0 || at(edges[1]) < 0 || at(edges[2]) < 0) {
                continue;
            }
            const double low = std::max<double>(at(plane) - spread, first[axis]);
            const double high = std::min<double>(at(plane) + spread, last[axis]);
            for (int depth = low <= high ? static_cast<int>(low) : brick_side; depth <= high;
                 ++depth) {
                if (depth >= low) {
                    cells[cell_on_line(axis, row * brick_side + column, depth)] = false;
                }
            }
        }
    }
}

/// Whether what lies behind a face may be earth. Without a role, ground is known only as a surface
/// that has one side. An object that is not solid has two, as the roof of a tent does.
bool may_be_ground(const LatticeFace& face)
{
    const Object& object = *face.object;
    return object.role == Role::terrain || (object.solid && !object.mesh.closed() && !face.air);
}

/// Visits the cuts that leave cells of `air`, in the order of their links. No two cuts have the
/// same link, so a bit for each link sorts them.
template <class Visitor>
void for_each_in_air(std::span<const LinkCut> cuts, const CellSet& air, const Visitor& visit)
{
    constexpr int links = 8 * brick_cells;
    std::array<std::uint64_t, links / 64> is_cut{};
    std::array<std::uint16_t, links> cut_of_link;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        const unsigned link = cuts[i].cell * 8 + cuts[i].direction;
        ATRIUM_ASSERT((is_cut[link / 64] >> link % 64 & 1) == 0);
        is_cut[link / 64] |= std::uint64_t{air[cuts[i].cell]} << link % 64;
        cut_of_link[link] = i;
    }
    for (std::size_t word = 0; word < is_cut.size(); ++word) {
        for (std::uint64_t bits = is_cut[word]; bits != 0; bits &= bits - 1) {
            visit(cuts[cut_of_link[word * 64 + std::countr_zero(bits)]]);
        }
    }
}

} // namespace

Brick BrickBuilder::find(const BrickEntry& entry)
{
    const Cell& key = entry.key;
    const auto faces = faces_.find(geometry_, lattice_, lattice_.reach_of({key, key}));
    Brick brick;
    brick.detailed = faces.size() > NearbyFaces::capacity;
    if (coarse_.build(key, faces, brick)) {
        add_crossings(coarse_.cuts(), brick);
        clear_bounds_of_inward_meshes(key, brick.homogeneous);
        return brick;
    }
    if (!reached_.contains(key) && !entry.brick->coarse) {
        brick.air = entry.brick->air;
        brick.homogeneous = entry.brick->homogeneous;
        brick.crossings = entry.brick->crossings;
        return brick;
    }
    links_.cut(key, faces);
    const PerCell<bool>& matter = matter_.find(key, links_, faces_.objects());
    const int cells = lattice_.cells();
    brick.air = cells_where([&](int cell) { return cell < cells && !matter[cell]; });
    add_crossings(links_.cuts(), brick);
    brick.homogeneous = homogeneous_cells(key, faces);
    return brick;
}

ATRIUM_FLATTEN void BrickBuilder::add_crossings(std::span<const LinkCut> cuts, Brick& brick) const
{
    const Object* last_object = nullptr;
    bool last_is_air_volume = false;
    const auto is_air_volume = [&](const Object& object) {
        if (&object != last_object) {
            last_object = &object;
            last_is_air_volume =
                object.mesh.closed() && !object.mesh.faces_inward() && toolkit::is_air(object);
        }
        return last_is_air_volume;
    };

    brick.crossings.reserve(
        std::ranges::count_if(cuts, [&](const LinkCut& cut) { return brick.air[cut.cell]; }));
    for_each_in_air(cuts, brick.air, [&](const LinkCut& cut) {
        const LatticeFace& face = *cut.face;
        const bool front = cut.meets_front();
        Point normal = front ? Point(-face.normal) : face.normal;
        if (lattice_.flat()) {
            normal = Point(normal.x(), normal.y(), 0).normalized();
        }
        const bool built = face.object->role == Role::architecture;
        brick.crossings.emplace_back(
            cut.cell, cut.direction, cut.distance, normal, face.air,
            BoundaryFlags{.front = built && front,
                          .back = built && !front,
                          .air_object = face.air && !front && is_air_volume(*face.object),
                          .underground = !front && may_be_ground(face) && !lattice_.flat() &&
                                         same_cell(step(cut.direction), {0, 1, 0})});
    });
}

CellSet BrickBuilder::homogeneous_cells(const Cell& key, std::span<const LatticeFace> faces) const
{
    CellSet cells = ~matter_.faceless_borders();
    for (const LatticeFace& face : faces) {
        clear_touched(face, key * brick_side, lattice_.brick_size(), cells);
    }
    clear_bounds_of_inward_meshes(key, cells);
    return cells;
}

void BrickBuilder::clear_bounds_of_inward_meshes(const Cell& key, CellSet& cells) const
{
    for (const Object* object : faces_.objects()) {
        if (object->mesh.faces_inward()) {
            for (const LatticeFace& face : faces_of_bounds(lattice_, *object)) {
                clear_touched(face, key * brick_side, lattice_.brick_size(), cells);
            }
        }
    }
}

Extent difference(const Cell& key, const Brick& a, const Brick& b)
{
    Extent extent;
    const auto include = [&](int cell) { extent.extend(centre(cell_of(key, cell))); };
    if (a.coarse && b.coarse ? *a.coarse != *b.coarse : a.coarse != b.coarse) {
        include(0);
        include(brick_cells - 1);
    }
    if (const CellSet flipped = a.air ^ b.air; flipped.any()) {
        for (int cell = 0; cell < brick_cells; ++cell) {
            if (flipped[cell]) {
                include(cell);
            }
        }
    }
    for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
        auto twin = other->crossings.begin();
        for (const FaceCrossing& crossing : one->crossings) {
            while (twin != other->crossings.end() && twin->link() < crossing.link()) {
                ++twin;
            }
            if (twin == other->crossings.end() || *twin != crossing) {
                include(crossing.cell());
            }
        }
    }
    return extent;
}

} // namespace atrium::rooms
