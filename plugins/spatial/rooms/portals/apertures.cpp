// Lists the apertures of a room: step 8 in room_store.cpp, and the main file of this folder.
//
// An aperture, or portal, is a connected piece of a room's border with one region behind it. An
// open one lies where the cells of two regions are linked. A closed one is a piece of wall, door or
// window.
//
// 1. wall_probe.cpp casts a ray into the wall from every crossing in a room, and records the layers
//    that it passes and the cell of air behind them.
// 2. border_patches.cpp groups a brick's open links and wall samples into connected patches that
//    are alike throughout.
// 3. This file joins the patches of neighbouring bricks, by union-find.
// 4. openings.cpp divides an open patch at posts, and aperture_shape.cpp fits each opening to its
//    real jambs, sill and lintel.
// 5. slits.cpp searches the thin walls and doors for gaps that are too narrow for the cells to
//    show.
//
// The outside's walls are never probed. Its apertures are those of the rooms, reversed.
//
// After an edit, aperture_update.cpp redoes only the samples, patches and lists that are stale. The
// store's worker shares the bricks, and then the rooms, among the world's threads.

#include "apertures.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

#include "aperture_shape.hpp"
#include "slits.hpp"

namespace atrium::rooms {
namespace {

/// In cells. An edit this near an open patch may add or remove a post that divides it.
constexpr double post_margin = 3;
/// In cells: how far from a slit the links through it can make it seem to be.
constexpr double slit_margin = 1.5;

struct PlacedPatch {
    const Cell* brick;
    const BorderPatch* patch;
};

bool cells_touch(const PlacedPatch& a, const PlacedPatch& b)
{
    if (a.patch->coarse || b.patch->coarse) {
        return grown(b.patch->bounds, Point::Constant(2)).intersects(a.patch->bounds);
    }
    const Extent near_b = grown(b.patch->bounds, Point::Ones());
    if (!near_b.intersects(a.patch->bounds)) {
        return false;
    }
    return std::ranges::any_of(a.patch->rim, [&](int own) {
        const Cell cell = cell_of(*a.brick, own);
        return near_b.contains(centre(cell)) && std::ranges::any_of(b.patch->rim, [&](int other) {
                   return ((cell_of(*b.brick, other) - cell).abs() <= 1).all();
               });
    });
}

/// Joins the patches of a room that touch and are alike. The results are in the order of their
/// first bricks, which does not depend on the regions' ids.
std::vector<BorderPatch> join_patches(const Rooms& rooms, const RegionPart& room)
{
    std::vector<PlacedPatch> patches;
    for (const Cell& key : *room.bricks) {
        for (const BorderPatch& patch : *rooms.map.find(key)->patches) {
            if (patch.from == room.id) {
                patches.push_back({&key, &patch});
            }
        }
    }
    toolkit::DisjointSets sets(patches.size());
    const auto join_with_those_in = [&](std::uint32_t i, const BrickRange& column) {
        for (auto other = std::ranges::lower_bound(
                 patches, column.first, ColumnOrder(),
                 [](const PlacedPatch& each) -> const Cell& { return *each.brick; });
             other != patches.end() && column.holds(*other->brick); ++other) {
            const auto j = static_cast<std::uint32_t>(other - patches.begin());
            if (other->patch->join_key() == patches[i].patch->join_key() &&
                sets.find(i) != sets.find(j) && cells_touch(patches[i], *other)) {
                sets.join(i, j);
            }
        }
    };
    for (std::uint32_t i = 0; i < patches.size(); ++i) {
        const Cell& key = *patches[i].brick;
        // A gap's patches are kept by the brick under it, which may be far below them.
        if (patches[i].patch->coarse && patches[i].patch->kind == 0) {
            BrickRange{key, key}.widened(1).for_each_column([&](const Cell& column) {
                join_with_those_in(i, BrickRange{column, column}.columns());
            });
        }
        // The neighbouring columns that sort after this one look back at it in their turn.
        for (const Cell& shift :
             {Cell(-1, 0, -1), Cell(0, 0, -1), Cell(1, 0, -1), Cell(-1, 0, 0), Cell(0, 0, 0)}) {
            join_with_those_in(
                i, {key + shift - Cell(0, 1, 0), key + shift + Cell(0, shift.isZero() ? 0 : 1, 0)});
        }
    }
    std::vector<BorderPatch> joined;
    const std::vector<std::uint32_t> numbers = sets.numbered();
    for (std::size_t i = 0; i < patches.size(); ++i) {
        const BorderPatch& patch = *patches[i].patch;
        if (numbers[i] == joined.size()) {
            joined.push_back({patch.from, patch.to, patch.kind});
        }
        joined[numbers[i]] += patch;
    }
    return joined;
}

void sort_apertures(std::vector<Aperture>& apertures)
{
    const auto rank = [](const Aperture& each) {
        return std::tuple(!each.open, -each.area, each.center.x(), each.center.y(),
                          each.center.z());
    };
    std::ranges::stable_sort(apertures, {}, rank);
}

Aperture describe(const BorderPatch& patch, const ApertureShape& shape, const Lattice& lattice,
                  ApertureList& list)
{
    Aperture aperture{.to = patch.to,
                      .open = patch.kind == 0,
                      .area = static_cast<float>(shape.area * lattice.side_measure()),
                      .center = lattice.reported(shape.centre),
                      .normal = lattice.direction_to_world(shape.normal)};
    auto& layers = list.layers.emplace_back();
    for (const auto& [material, thickness] : patch.layers) {
        layers.push_back({material, static_cast<float>(thickness / patch.area)});
    }
    auto& outline = list.outlines.emplace_back();
    for (const Point& corner : shape.outline) {
        outline.push_back(lattice.reported(corner));
    }
    aperture.layers = layers;
    aperture.outline = outline;
    return aperture;
}

/// An open aperture.
struct Passage {
    RegionId to;
    ApertureShape shape;

    [[nodiscard]] Extent bounds() const
    {
        Extent extent;
        std::ranges::for_each(shape.outline, [&](const Point& corner) { extent.extend(corner); });
        return extent;
    }
};

/// Links may pass through a slit by chance, and then make it a cell wide. The slit takes the place
/// of such a passage, and is left out if it lies beside a wider one.
void add_slit(const Passage& slit, std::vector<Passage>& passages)
{
    const Extent around = grown(slit.bounds(), Point::Constant(slit_margin));
    std::erase_if(passages, [&](const Passage& passage) {
        return passage.to == slit.to && around.contains(passage.bounds());
    });
    if (std::ranges::none_of(passages, [&](const Passage& passage) {
            return passage.to == slit.to &&
                   passage.bounds().exteriorDistance(slit.shape.centre) < slit_margin;
        })) {
        passages.push_back(slit);
    }
}

/// Turns an aperture into the same one as seen from the far side of its wall.
void reverse_direction(BorderPatch& patch, ApertureShape& shape)
{
    const Point across = shape.normal * (patch.depth / patch.area);
    std::swap(patch.from, patch.to);
    std::ranges::reverse(patch.layers);
    std::ranges::reverse(shape.outline);
    for (Point& corner : shape.outline) {
        corner += across;
    }
    shape.centre += across;
    shape.normal = -shape.normal;
}

} // namespace

std::shared_ptr<const ApertureList> list_apertures(const Rooms& rooms, const RegionPart& room)
{
    const Lattice& lattice = rooms.lattice;
    auto list = std::make_shared<ApertureList>();
    FaceFinder faces;
    const auto add = [&](BorderPatch& patch, ApertureShape shape) {
        list->own.push_back(describe(patch, shape, lattice, *list));
        if (patch.to == outside_id) {
            reverse_direction(patch, shape);
            list->from_outside.push_back(describe(patch, shape, lattice, *list));
        }
    };
    std::vector<std::pair<BorderPatch, ApertureShape>> walls;
    std::vector<Passage> passages;
    for (BorderPatch& patch : join_patches(rooms, room)) {
        if (patch.kind != 0) {
            ApertureShape shape = shape_on_lattice(patch, lattice);
            walls.emplace_back(std::move(patch), std::move(shape));
            continue;
        }
        list->fitted_to.extend(grown(patch.bounds, Point::Constant(post_margin)));
        for (const BorderPatch& opening : separate_openings(rooms, patch)) {
            const ApertureShape rough = shape_on_lattice(opening, lattice);
            const Extent around = lattice.clipped_to_plan(surroundings_of(rough));
            list->fitted_to.extend(around);
            passages.push_back(
                {patch.to,
                 fit_opening(rough, faces.find(*rooms.geometry, lattice, around), lattice)});
        }
    }
    SlitFinder slit_finder(rooms);
    std::ranges::stable_sort(walls, {}, [](const auto& wall) { return wall.second.area; });
    for (auto& [patch, shape] : walls) {
        slit_finder.search(patch, shape);
        add(patch, std::move(shape));
    }
    for (const Slit& slit : slit_finder.slits()) {
        add_slit({slit.to, slit.shape}, passages);
    }
    for (const Passage& passage : passages) {
        BorderPatch patch{room.id, passage.to, 0};
        patch.area = 1;
        add(patch, passage.shape);
    }
    list->faces_read = slit_finder.faces_read();
    list->cells_read = slit_finder.cells_read();
    sort_apertures(list->own);
    return list;
}

std::vector<Aperture> apertures_of_outside(const Rooms& rooms)
{
    std::vector<Aperture> apertures;
    for (const RegionPart& part : rooms.parts) {
        if (part.apertures) {
            const auto& more = part.apertures->from_outside;
            apertures.insert(apertures.end(), more.begin(), more.end());
        }
    }
    sort_apertures(apertures);
    return apertures;
}

} // namespace atrium::rooms
