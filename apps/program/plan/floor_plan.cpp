// Decides what each cell of one storey's plan shows. The plan is a cut through the world, at a
// fixed height above the floor. The storey's floor patches seed the cells that they cover. A
// breadth-first flood fill then carries the height of the cut outward from them, into the walls,
// sills and stairs. Each cell is assigned once. Last, each floor cell's room is looked up.

#include <plan/floor_plan.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <atrium/container.hpp>

#include "patches.hpp"

namespace atrium::plan {
namespace {

/// Metres. The cut follows a floor up or down a step of this height, and no more.
constexpr float tallest_stair = 0.55F;
/// Metres. The cut spreads this far from open floor, over tables and the like, before the floor
/// under them is seeded.
constexpr float furniture_reach = 1.2F;

/// The highest span whose floor is at or below this height, or null.
const OpenSpan* gap_below(std::span<const OpenSpan> gaps, float height)
{
    const auto found =
        std::ranges::find_if(gaps, [&](const OpenSpan& gap) { return gap.floor <= height; });
    return found != gaps.end() ? &*found : nullptr;
}

class CutPropagator {
public:
    CutPropagator(const Grid& grid, const Columns& columns)
        : grid_(grid), columns_(columns), cells_(grid.size()), done_(grid.size()),
          reserved_(grid.size())
    {
    }

    std::vector<Cell> cut_level(float height)
    {
        for (int cell = 0; cell < grid_.size(); ++cell) {
            assign(cell,
                   cell_from_neighbour(cell, {.floor = height - cut_above_floor, .cut = height}));
            cells_[cell].cut = cells_[cell].bare ? cells_[cell].cut : height;
        }
        return std::move(cells_);
    }

    /// `storey` is the height of its floor, if it is one of several. The cut is then level wherever
    /// it can be, so that it does not stray into the others.
    std::vector<Cell> follow_floors(std::span<const FloorPatch* const> patches,
                                    std::optional<float> storey)
    {
        storey_ = storey;
        if (patches.empty()) {
            const Box& bounds = columns_.bounds();
            return cut_level(bounds.isEmpty() ? 0
                                              : std::min(bounds.min().y() + cut_above_floor,
                                                         bounds.center().y()));
        }
        // Air too low for the cut comes later, so that a table is seen from above, not from under.
        seed(patches, cut_above_floor);
        flood_fill(static_cast<int>(furniture_reach / grid_.step));
        seed(patches, 0);
        flood_fill(grid_.size());
        return std::move(cells_);
    }

private:
    [[nodiscard]] float cut_in(const OpenSpan& gap) const
    {
        const float floor = storey_ && is_seen_from(*storey_, gap) ? *storey_ : gap.floor;
        return std::min(floor + cut_above_floor, gap.ceiling - tallest_stair / 2);
    }

    /// Whether the cut is the storey's own, or has only ducked under something.
    [[nodiscard]] bool is_level(float cut) const
    {
        return storey_ && cut > *storey_ - tallest_stair && cut <= *storey_ + cut_above_floor;
    }

    void seed(std::span<const FloorPatch* const> patches, float lowest_air)
    {
        for (const FloorPatch* patch : patches) {
            for (const OpenSpan* gap : patch->gaps) {
                if (gap->ceiling - gap->floor <= lowest_air) {
                    reserved_[gap->cell] = true;
                } else if (!done_[gap->cell]) {
                    assign(gap->cell, {.fill = Fill::floor,
                                       .floor = gap->floor,
                                       .ceiling = gap->ceiling,
                                       .cut = cut_in(*gap)});
                }
            }
        }
    }

    void flood_fill(int steps)
    {
        for (; steps > 0 && !frontier_.empty(); --steps) {
            for (const int from : std::exchange(frontier_, {})) {
                for (const int cell : grid_.neighbours(from)) {
                    if (cell < 0 || done_[cell]) {
                        continue;
                    }
                    const Cell here = cell_from_neighbour(cell, cells_[from]);
                    if (!reserved_[cell] || (here.fill == Fill::floor && here.ceiling < infinity)) {
                        assign(cell, here);
                    }
                }
            }
        }
    }

    /// Carries the cut from a neighbour into a cell that no patch has claimed.
    [[nodiscard]] Cell cell_from_neighbour(int cell, const Cell& from) const
    {
        const bool level = is_level(from.cut);
        Cell here{.floor = from.floor,
                  .ceiling = from.ceiling,
                  .cut = level ? *storey_ + cut_above_floor : from.cut};
        const std::span<const SolidSpan> slabs = columns_.slabs(cell);
        const auto cut_through = std::ranges::find_if(slabs, [&](const SolidSpan& slab) {
            return slab.kind != SolidSpan::Kind::prop && slab.bottom <= here.cut &&
                   here.cut < slab.top;
        });
        if (cut_through != slabs.end()) {
            here.fill = cut_through->kind == SolidSpan::Kind::rock ? Fill::nothing : Fill::wall;
            here.material = cut_through->material;
        } else if (const OpenSpan* gap = gap_below(columns_.gaps(cell), here.cut)) {
            here.fill = Fill::floor;
            here.floor = gap->floor;
            here.ceiling = gap->ceiling;
            // The cut takes a stair, but neither climbs a window sill nor falls down a shaft.
            if (!level && std::abs(gap->floor - (from.cut - cut_above_floor)) <= tallest_stair) {
                here.cut = cut_in(*gap);
            }
        } else if (std::ranges::any_of(slabs, [&](const SolidSpan& slab) {
                       return slab.kind == SolidSpan::Kind::built && slab.top <= here.cut;
                   })) {
            here.fill = Fill::floor; // With too little headroom for a gap.
        }
        return here;
    }

    /// Whether it is a cellar's floor or wall.
    [[nodiscard]] bool is_underground(int cell, const Cell& content) const
    {
        return content.fill != Fill::nothing && content.cut < columns_.bare_ground(cell);
    }

    void assign(int cell, Cell content)
    {
        if (const auto ground = columns_.bare_ground(cell);
            ground && !is_underground(cell, content)) {
            content = {.fill = Fill::floor,
                       .bare = true,
                       .floor = *ground,
                       .cut = *ground + cut_above_floor};
        }
        content.under_prop = std::ranges::any_of(columns_.slabs(cell), [&](const SolidSpan& slab) {
            return slab.kind == SolidSpan::Kind::prop && slab.top >= content.floor &&
                   slab.bottom <= content.cut + 1;
        });
        cells_[cell] = content;
        done_[cell] = true;
        frontier_.push_back(cell);
    }

    const Grid& grid_;
    const Columns& columns_;
    std::optional<float> storey_;
    std::vector<Cell> cells_;
    std::vector<bool> done_;
    /// Cells with low air over a chosen floor. Only another floor under a roof may take one.
    std::vector<bool> reserved_;
    std::vector<int> frontier_;
};

/// Looks up the corners of each block of cells, and the rest only where those disagree, since a
/// look-up near detailed geometry is slow.
class RegionSampler {
public:
    RegionSampler(RegionLookup& lookup, const FloorPlan& floor_plan)
        : lookup_(lookup), floor_plan_(floor_plan), known_(floor_plan.cells.size())
    {
    }

    RegionId of(int cell)
    {
        constexpr int block = 4;
        const Grid& grid = floor_plan_.grid;
        const int column = cell % grid.columns / block * block;
        const int row = cell / grid.columns / block * block;
        std::optional<RegionId> agreed;
        for (const int corner :
             {grid.index(column, row), grid.index(column + block, row),
              grid.index(column, row + block), grid.index(column + block, row + block)}) {
            if (corner < 0 || floor_plan_.cells[corner].fill != floor_plan_.cells[cell].fill ||
                exact(corner) != agreed.value_or(exact(corner))) {
                return exact(cell);
            }
            agreed = exact(corner);
        }
        return *agreed;
    }

private:
    RegionId exact(int cell)
    {
        if (!known_[cell]) {
            const Point at = floor_plan_.grid.center(cell);
            const Vec3 point(at.x(), floor_plan_.cells[cell].cut, at.y());
            lookup_.at({&point, 1}, {&known_[cell].emplace(), 1});
        }
        return *known_[cell];
    }

    RegionLookup& lookup_;
    const FloorPlan& floor_plan_;
    std::vector<std::optional<RegionId>> known_;
};

void find_regions(RegionLookup& lookup, FloorPlan& floor_plan,
                  const std::function<void(double)>& progress)
{
    const std::span<const Region> regions = lookup.all();
    floor_plan.regions.assign(regions.begin(), regions.end());
    RegionSampler sampler(lookup, floor_plan);
    for (int index = 0; index < floor_plan.grid.size(); ++index) {
        // The rooms of a plan need no floor.
        if (Cell& cell = floor_plan.cells[index];
            cell.fill == Fill::floor || (floor_plan.plan_height && cell.fill == Fill::nothing)) {
            cell.region = sampler.of(index);
        }
        if (index % floor_plan.grid.columns == 0) {
            progress(static_cast<double>(index) / floor_plan.grid.size());
        }
    }
    for (Cell& cell : floor_plan.cells) {
        if (cell.region == no_region) {
            // A vertical line cannot tell that it is inside a wall that has no top or bottom.
            cell.fill = cell.fill == Fill::floor && !cell.bare ? Fill::wall : cell.fill;
        } else if (cell.region != regions.front().id) {
            cell.fill = Fill::floor;
        }
    }
}

} // namespace

struct PlanBuilder::State {
    State(World& world, const Grid& cells, const std::function<void(double)>& progress)
        : grid(cells), columns(world, grid, progress), patches(find_patches(grid, columns)),
          floors(storey_floors(grid, patches))
    {
        if (world.service<Container>().is_bound("RegionLookup")) {
            lookup = world.query<RegionLookup>();
            world.settle();
            plan_height = lookup->plan_height();
        }
    }

    Grid grid;
    Columns columns;
    std::vector<FloorPatch> patches;
    std::vector<float> floors;
    std::optional<RegionLookup> lookup;
    std::optional<float> plan_height;
};

PlanBuilder::PlanBuilder(World& world, const Grid& grid,
                         const std::function<void(double)>& progress)
    : state_(std::make_unique<State>(world, grid, progress))
{
}

PlanBuilder::~PlanBuilder() = default;

std::optional<float> PlanBuilder::plan_height() const
{
    return state_->plan_height;
}

std::vector<float> PlanBuilder::storeys() const
{
    return state_->plan_height ? std::vector{*state_->plan_height - cut_above_floor}
                               : state_->floors;
}

FloorPlan PlanBuilder::build_plan(const std::optional<Vec3>& viewpoint,
                                  const std::function<void(double)>& progress)
{
    auto& [grid, columns, patches, floors, lookup, level] = *state_;
    FloorPlan result{.grid = grid, .plan_height = level};
    CutPropagator propagator(grid, columns);
    if (level) {
        result.cells = propagator.cut_level(*level);
    } else {
        const float floor =
            viewpoint ? viewpoint->y() - cut_above_floor : lowest_large_floor(patches);
        const int cell = viewpoint ? grid.index(from_above(*viewpoint)) : -1;
        const OpenSpan* underfoot =
            cell >= 0 ? gap_below(columns.gaps(cell), viewpoint->y()) : nullptr;
        const float nearest =
            std::ranges::min(floors, {}, [&](float each) { return std::abs(each - floor); });
        std::vector<FloorPatch> candidates = patches;
        if (floors.size() > 1) {
            std::erase_if(candidates, [&](const FloorPatch& patch) {
                return !belongs_to_storey(patch, nearest, floors, columns, grid) &&
                       std::ranges::find(patch.gaps, underfoot) == patch.gaps.end();
            });
        }
        result.cells =
            propagator.follow_floors(choose_patches(grid, candidates, floor, underfoot),
                                     floors.size() > 1 ? std::optional(nearest) : std::nullopt);
    }
    if (lookup) {
        find_regions(*lookup, result, progress);
    }
    return result;
}

} // namespace atrium::plan
