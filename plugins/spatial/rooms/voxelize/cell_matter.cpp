// Decides which cells of a brick are in matter. It uses the same exact point-in-solid test as
// lookups do, but that test is slow, so it is applied to few cells.
//
// The matter of a closed mesh ends only at its faces, so one test settles a whole connected
// component of cells. The matter of an open mesh can end in mid-air. There the brick is sampled
// coarsely, and the border is then traced wherever linked cells disagree.

#include "cell_matter.hpp"

#include <algorithm>
#include <optional>

namespace atrium::rooms {

const PerCell<bool>& CellMatter::find(const Cell& brick, const Links& links,
                                      std::span<const Object* const> objects)
{
    brick_ = brick;
    matter_.fill(false);
    faceless_borders_.reset();
    group_count_ = links.label(groups_);

    sealed_.clear();
    unsealed_.clear();
    for (const Object* object : objects) {
        const auto is_its_air = [&](const LinkCut& cut) {
            return cut.face->air && cut.face->object == object;
        };
        if (!object->solid || is_ground(*object)) {
            continue;
        }
        if (!object->mesh.closed() || std::ranges::any_of(links.cuts(), is_its_air)) {
            unsealed_.push_back(object);
        } else if (object->mesh.faces_inward()) {
            // The rock around a level also ends at the level's bounds.
            fill_groups(links, {&object, 1}, cells_in_bounds(*object));
        } else {
            sealed_.push_back(object);
        }
    }
    if (!sealed_.empty()) {
        fill_groups(links, sealed_, CellSet().set());
    }
    if (!unsealed_.empty()) {
        certain_ = matter_;
        sample_blocks(links);
        trace_borders(links);
    }
    return matter_;
}

CellSet CellMatter::cells_in_bounds(const Object& object) const
{
    const auto holds = [&](int cell) {
        const Vec3 point = lattice_.to_world(centre(cell_of(brick_, cell)));
        return object.mesh.bounds().contains(object.to_local(point));
    };
    constexpr std::array corners{0x000, 0x00F, 0x0F0, 0x0FF, 0xF00, 0xF0F, 0xFF0, 0xFFF};
    CellSet cells;
    if (std::ranges::all_of(corners, [&](int cell) { return holds(cell % lattice_.cells()); })) {
        return cells.set();
    }
    // The tenth of a cell allows for rounding.
    const Extent around = grown(lattice_.from_world(object.bounds), Point::Constant(0.1));
    for (int first = 0; first < lattice_.cells(); first += brick_side) {
        const int last = first + brick_side - 1;
        if (around.intersects({centre(cell_of(brick_, first)), centre(cell_of(brick_, last))})) {
            // The bounds are convex, so if they hold both ends of a row they hold all of it.
            const bool whole = holds(first) && holds(last);
            for (int cell = first; cell <= last; ++cell) {
                cells[cell] = whole || holds(cell);
            }
        }
    }
    return cells;
}

bool CellMatter::any_contains(std::span<const Object* const> objects, int cell)
{
    const Vec3 point = lattice_.to_world(centre(cell_of(brick_, cell)));
    return std::ranges::any_of(objects, [&](const Object* object) {
        // Any line through a closed mesh tells, and this one leaves it by the shorter way.
        using Axes = toolkit::MatterFinder::Axes;
        return object->bounds.contains(point) &&
               finder_.contains(geometry_, *object, point,
                                object->mesh.closed() ? Axes::only_y : Axes::all);
    });
}

// Tests one representative of each component. It is the cell farthest from a face, where rounding
// cannot give the wrong answer.
void CellMatter::fill_groups(const Links& links, std::span<const Object* const> objects,
                             const CellSet& cells)
{
    const int count = lattice_.cells();
    std::vector<int> representatives(group_count_ + 1, -1);
    // No distance exceeds 1, so the search ends once every component has such a cell.
    for (int cell = 0, searching = group_count_; cell < count && searching > 0; ++cell) {
        int& representative = representatives[groups_[cell]];
        if (cells[cell] && (representative < 0 ||
                            links.distance_to_cut(cell) > links.distance_to_cut(representative))) {
            representative = cell;
            searching -= links.distance_to_cut(cell) == 1 ? 1 : 0;
        }
    }
    std::vector<std::uint8_t> filled(representatives.size());
    std::ranges::transform(representatives, filled.begin(), [&](int representative) {
        return representative >= 0 && any_contains(objects, representative);
    });
    if (std::ranges::count(filled, 1) > 0) {
        for (int cell = 0; cell < count; ++cell) {
            matter_[cell] = matter_[cell] || (filled[groups_[cell]] != 0 && cells[cell]);
        }
    }
}

// Tests one cell for each component in each block of 4 x 4 x 4 cells. Cells that lie behind a face
// get a test of their own, so that the inside of a thin wall is not missed.
void CellMatter::sample_blocks(const Links& links)
{
    PerCell<bool> behind{};
    for (const LinkCut& cut : links.cuts()) {
        behind[cut.cell] = behind[cut.cell] || !cut.meets_front();
    }
    constexpr int blocks = 64;
    std::vector<std::optional<bool>> answers(group_count_ * blocks * 2);
    for (int cell = 0; cell < lattice_.cells(); ++cell) {
        if (certain_[cell]) {
            continue;
        }
        const Cell block = offset_in_brick(cell) / 4;
        const auto share = (groups_[cell] - 1) * blocks + (block * Cell(1, 4, 16)).sum();
        auto& answer = answers[share * 2 + (behind[cell] ? 1 : 0)];
        if (!answer) {
            answer = any_contains(unsealed_, cell);
            certain_[cell] = true;
        }
        matter_[cell] = *answer;
    }
}

// Wherever two linked cells disagree, tests both exactly, until the border between air and matter
// stops moving.
void CellMatter::trace_borders(const Links& links)
{
    std::vector<int> doubtful;
    const auto doubt_neighbours = [&](int cell) {
        links.for_each_linked(cell, [&](int other) {
            if (matter_[other] != matter_[cell] && !certain_[other]) {
                doubtful.push_back(other);
            }
        });
    };
    for (int cell = 0; cell < lattice_.cells(); ++cell) {
        doubt_neighbours(cell);
    }
    while (!doubtful.empty()) {
        const int cell = doubtful.back();
        doubtful.pop_back();
        if (!certain_[cell]) {
            certain_[cell] = true;
            matter_[cell] = any_contains(unsealed_, cell);
            doubt_neighbours(cell);
        }
    }
    for (int cell = 0; cell < lattice_.cells(); ++cell) {
        links.for_each_linked(cell, [&](int other) {
            if (matter_[other] != matter_[cell]) {
                faceless_borders_[cell] = true;
            }
        });
    }
}

} // namespace atrium::rooms
