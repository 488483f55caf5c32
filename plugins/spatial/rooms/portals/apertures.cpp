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
// 5. slits.cpp looks beside each door for a gap that is too narrow for the cells to show.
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
    const auto by_brick = [](const PlacedPatch& each) -> const Cell& { return *each.brick; };
    toolkit::DisjointSets sets(patches.size());
    for (std::uint32_t i = 0; i < patches.size(); ++i) {
        const Cell& key = *patches[i].brick;
        // Look only at this column and the neighbours that sort before it, so that each pair is
        // tested once.
        for (const Cell& shift :
             {Cell(-1, 0, -1), Cell(0, 0, -1), Cell(1, 0, -1), Cell(-1, 0, 0), Cell(0, 0, 0)}) {
            const Cell last = key + shift + Cell(0, 1, 0);
            auto other = std::ranges::lower_bound(patches, Cell(last - Cell(0, 2, 0)),
                                                  ColumnOrder(), by_brick);
            for (; other < patches.begin() + i && !ColumnOrder()(last, *other->brick); ++other) {
                const auto j = static_cast<std::uint32_t>(other - patches.begin());
                if (other->patch->join_key() == patches[i].patch->join_key() &&
                    sets.find(i) != sets.find(j) && cells_touch(patches[i], *other)) {
                    sets.join(i, j);
                }
            }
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
    SlitFinder slit_finder(rooms);
    std::vector<Passage> slits;
    std::vector<Passage> passages;
    for (BorderPatch& patch : join_patches(rooms, room)) {
        if (patch.kind != 0) {
            const ApertureShape shape = shape_on_lattice(patch, lattice);
            for (ApertureShape& slit : slit_finder.beside(patch, shape)) {
                slits.push_back({patch.to, std::move(slit)});
            }
            add(patch, shape);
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
    for (const Passage& slit : slits) {
        add_slit(slit, passages);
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
