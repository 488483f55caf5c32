// Decides which bricks exist: step 1 in room_store.cpp.
//
// Air can be enclosed only where one face hangs over another. In any other column, all the air is
// open to the sky or to the void below, so that column gets no bricks. Open ground therefore costs
// nothing, and terrain counts only above or below architecture. In a plan, every column with a face
// counts as covered.
//
// The search bisects the range of columns, as a k-d tree does, and drops each half in which no pair
// of faces can enclose air. A covered column gets a brick wherever a face is within reach, and also
// the bricks in between. Only a long empty stretch is left as a gap, with bricks at its two ends.
//
// It runs on the store's worker.

#include "footprint.hpp"

#include <algorithm>
#include <string>

#include <atrium/error.hpp>

#include "column_bricks.hpp"
#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

using FaceList = std::vector<const LatticeFace*>;

/// Columns with more faces than this are assumed to be covered. The test compares all pairs, and a
/// wrong guess only adds bricks that were not needed.
constexpr std::size_t max_compared_faces = 128;
/// In cells. Two faces closer than this, such as a rug and its floor, enclose no room.
constexpr double min_enclosed_height = 0.2;

/// Whether a vertical line may run through air from one of two faces to the other.
bool may_enclose(const LatticeFace& a, const LatticeFace& b)
{
    const double slack = std::max(a.slack, b.slack);
    if (!meet_in_plan(a.bounds, b.bounds) || beyond_an_edge(a, b.corners, -slack) ||
        beyond_an_edge(b, a.corners, -slack)) {
        return false;
    }
    const double film = slack + min_enclosed_height;
    const auto on_a = [&](const Point& p) { return std::abs(a.height_of(p)) <= film; };
    if (std::ranges::all_of(b.corners, on_a)) {
        return false;
    }
    const auto behind = [&](const LatticeFace& one, const LatticeFace& other) {
        return !other.air && other.object->solid &&
               std::ranges::all_of(one.corners,
                                   [&](const Point& p) { return other.height_of(p) <= film; });
    };
    if ((a.object->mesh.closed() && behind(b, a)) || (b.object->mesh.closed() && behind(a, b))) {
        return false;
    }
    // An open mesh holds matter only between its own faces, along its own axes.
    const bool holds_matter =
        a.object == b.object && a.object->linear.col(1).normalized().y() > 0.999999F;
    return !holds_matter || !behind(a, b) || !behind(b, a);
}

/// Bisects a range of columns until each part is either uncovered or a single covered column.
class FootprintSearch {
public:
    FootprintSearch(const Traversal& geometry, const Lattice& lattice, double padding,
                    const std::stop_token& stop)
        : geometry_(geometry), lattice_(lattice), stop_(stop),
          column_bricks_(geometry, lattice, padding)
    {
    }

    std::vector<Cell> run(const BrickRange& range)
    {
        const Extent reach = reach_of_columns(lattice_, range);
        FaceFinder finder;
        FaceList faces;
        const auto is_architecture = [&](const Object& object) {
            if (object.role == Role::terrain) {
                terrain_.push_back(lattice_.from_world(object.bounds));
            }
            return object.role == Role::architecture;
        };
        for (const LatticeFace& face : finder.find(geometry_, lattice_, reach, is_architecture)) {
            faces.push_back(&face);
        }
        divide(range, faces);
        return std::move(bricks_);
    }

private:
    [[nodiscard]] bool over_terrain(const Extent& reach) const
    {
        return std::ranges::any_of(terrain_,
                                   [&](const Extent& land) { return meet_in_plan(land, reach); });
    }

    [[nodiscard]] bool covered(const FaceList& faces, const Extent& reach) const
    {
        if (lattice_.flat()) {
            return !faces.empty();
        }
        FaceList level;
        std::ranges::copy_if(faces, std::back_inserter(level),
                             [](const LatticeFace* face) { return !is_upright(*face); });
        if (level.size() > max_compared_faces || (!level.empty() && over_terrain(reach))) {
            return true;
        }
        for (std::size_t i = 0; i < level.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                if (may_enclose(*level[i], *level[j])) {
                    return true;
                }
            }
        }
        return false;
    }

    void divide(const BrickRange& range, const FaceList& candidates)
    {
        const Extent reach = reach_of_columns(lattice_, range);
        FaceList faces;
        std::ranges::copy_if(candidates, std::back_inserter(faces), [&](const LatticeFace* face) {
            return touches_columns(*face, reach);
        });
        if (stop_.stop_requested() || !covered(faces, reach)) {
            return;
        }
        const Cell size = range.last - range.first;
        const int axis = size.x() >= size.z() ? 0 : 2;
        if (size[axis] == 0) {
            column_bricks_.find(range.first,
                                Heights(reach.min().segment<1>(1), reach.max().segment<1>(1)),
                                bricks_);
            require_within_brick_limit(bricks_.size(), lattice_);
            return;
        }
        BrickRange lower = range;
        BrickRange upper = range;
        lower.last[axis] = range.first[axis] + size[axis] / 2;
        upper.first[axis] = lower.last[axis] + 1;
        divide(lower, faces);
        divide(upper, faces);
    }

    const Traversal& geometry_;
    const Lattice& lattice_;
    const std::stop_token& stop_;
    std::vector<Extent> terrain_;
    ColumnBricks column_bricks_;
    std::vector<Cell> bricks_;
};

} // namespace

void require_within_brick_limit(std::size_t bricks, const Lattice& lattice)
{
    if (bricks > max_bricks) {
        throw Error("rooms: with a cell_size of " +
                    std::to_string(std::lround(lattice.cell_size() * 1000)) +
                    " mm this world needs more than " + std::to_string(max_bricks) +
                    " bricks of cells; raise cell_size, or give large objects that enclose "
                    "nothing the role terrain or prop");
    }
}

std::vector<Cell> find_footprint(const Traversal& geometry, const Lattice& lattice,
                                 const BrickRange& range, double padding,
                                 const std::stop_token& stop)
{
    return FootprintSearch(geometry, lattice, padding, stop).run(range);
}

} // namespace atrium::rooms
