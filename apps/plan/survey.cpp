// Gaps of air that continue one another make a patch of floor. Wide patches are laid down, nearest
// to the viewpoint first, unless they would lie over or under those already there; that leaves out
// roofs and other storeys. The cut then spreads from them, and meets the walls, sills and stairs.

#include <plan/survey.hpp>

#include <algorithm>
#include <cmath>
#include <queue>

#include <atrium/container.hpp>

#include "columns.hpp"

namespace atrium::plan {
namespace {

constexpr float cut_above_floor = 1.2F;
constexpr float tallest_stair = 0.55F;

struct Patch {
    std::vector<const Gap*> gaps;
    bool covered = false;
    float mean_floor = 0;
    /// Twice its area over its perimeter, which for a strip is the width.
    float width = 0;

    /// The top of a wall is uncovered, and may be as wide as a corridor.
    [[nodiscard]] bool wide() const { return width >= (covered ? 0.45F : 1.1F); }
};

bool is_covered(const Gap& gap)
{
    return gap.ceiling < infinity;
}

/// Null if the floor of `gap` does not go on in that cell.
const Gap* continuation(const Gap& gap, std::span<const Gap> beside, float step)
{
    const auto found = std::ranges::find_if(beside, [&](const Gap& other) {
        return is_covered(other) == is_covered(gap) &&
               std::abs(other.floor - gap.floor) <= std::max(0.04F, 1.2F * step);
    });
    return found != beside.end() ? &*found : nullptr;
}

std::vector<Patch> find_patches(const Grid& grid, const Columns& columns)
{
    const std::span<const Gap> all = columns.all_gaps();
    std::vector<bool> seen(all.size());
    std::vector<Patch> patches;
    const auto claim = [&](const Gap& gap) {
        if (!seen[&gap - all.data()]) {
            seen[&gap - all.data()] = true;
            patches.back().gaps.push_back(&gap);
        }
    };
    for (const Gap& seed : all) {
        if (seen[&seed - all.data()]) {
            continue;
        }
        Patch& patch = patches.emplace_back();
        claim(seed);
        double floors = 0;
        int perimeter = 0;
        std::size_t area = 0;
        while (area < patch.gaps.size()) {
            const Gap& gap = *patch.gaps[area++];
            floors += gap.floor;
            for (const int cell : grid.neighbours(gap.cell)) {
                if (const Gap* next =
                        cell < 0 ? nullptr : continuation(gap, columns.gaps(cell), grid.step)) {
                    claim(*next);
                } else {
                    ++perimeter;
                }
            }
        }
        patch.covered = is_covered(seed);
        patch.mean_floor = static_cast<float>(floors / static_cast<double>(area));
        patch.width = 2 * grid.step * static_cast<float>(area) / static_cast<float>(perimeter);
    }
    return patches;
}

/// Null if there is none.
const Gap* gap_below(std::span<const Gap> gaps, float height)
{
    const auto found =
        std::ranges::find_if(gaps, [&](const Gap& gap) { return gap.floor <= height; });
    return found != gaps.end() ? &*found : nullptr;
}

float lowest_large_floor(const std::vector<Patch>& patches)
{
    std::size_t largest = 0;
    for (const Patch& patch : patches) {
        largest = std::max(largest, patch.covered ? patch.gaps.size() : 0);
    }
    float lowest = infinity;
    for (const Patch& patch : patches) {
        if (largest == 0 || (patch.covered && 4 * patch.gaps.size() >= largest)) {
            lowest = std::min(lowest, patch.mean_floor);
        }
    }
    return lowest;
}

class Surveyor {
public:
    Surveyor(const Grid& grid, const Columns& columns)
        : grid_(grid), columns_(columns), cells_(grid.size()), done_(grid.size())
    {
    }

    std::vector<Cell> run(const std::optional<Vec3>& viewpoint)
    {
        for (const Patch& patch : ranked_patches(viewpoint)) {
            lay(patch);
        }
        if (frontier_.empty()) {
            const Box& bounds = columns_.bounds();
            const float cut = bounds.isEmpty() ? 0
                                               : std::min(bounds.min().y() + cut_above_floor,
                                                          bounds.center().y());
            for (int cell = 0; cell < grid_.size(); ++cell) {
                meet(cell, {.floor = cut - cut_above_floor, .cut = cut});
            }
        }
        for (; !frontier_.empty(); frontier_.pop()) {
            for (const int cell : grid_.neighbours(frontier_.front())) {
                if (cell >= 0 && !done_[cell]) {
                    meet(cell, cells_[frontier_.front()]);
                }
            }
        }
        return std::move(cells_);
    }

private:
    [[nodiscard]] std::vector<Patch> ranked_patches(const std::optional<Vec3>& viewpoint) const
    {
        std::vector<Patch> patches = find_patches(grid_, columns_);
        std::erase_if(patches, [](const Patch& patch) { return !patch.wide(); });
        const float height =
            viewpoint ? viewpoint->y() - cut_above_floor : lowest_large_floor(patches);
        // Covered floors go first, or a low room's roof could hide that room.
        std::ranges::stable_sort(patches, {}, [&](const Patch& patch) {
            return std::pair(!patch.covered, std::abs(patch.mean_floor - height));
        });
        if (const int cell = viewpoint ? grid_.index(from_above(*viewpoint)) : -1; cell >= 0) {
            const Gap* underfoot = gap_below(columns_.gaps(cell), viewpoint->y());
            std::ranges::stable_partition(patches, [&](const Patch& patch) {
                return std::ranges::find(patch.gaps, underfoot) != patch.gaps.end();
            });
        }
        return patches;
    }

    void lay(const Patch& patch)
    {
        const auto hidden =
            std::ranges::count_if(patch.gaps, [&](const Gap* gap) { return done_[gap->cell]; });
        if (hidden * (patch.covered ? 4 : 10) > std::ssize(patch.gaps)) {
            return;
        }
        for (const Gap* gap : patch.gaps) {
            if (!done_[gap->cell]) {
                const float cut =
                    std::min(gap->floor + cut_above_floor, gap->ceiling - tallest_stair / 2);
                settle(gap->cell, {.fill = Fill::floor, .floor = gap->floor, .cut = cut});
            }
        }
    }

    /// Carries the cut from a neighbour into a cell that no patch has claimed.
    void meet(int cell, const Cell& from)
    {
        Cell here{.floor = from.floor, .cut = from.cut};
        const std::span<const Slab> slabs = columns_.slabs(cell);
        const auto cut_through = std::ranges::find_if(slabs, [&](const Slab& slab) {
            return slab.kind != Slab::Kind::prop && slab.bottom <= here.cut && here.cut < slab.top;
        });
        if (cut_through != slabs.end()) {
            here.fill = cut_through->kind == Slab::Kind::rock ? Fill::nothing : Fill::wall;
            here.material = cut_through->material;
        } else if (const Gap* gap = gap_below(columns_.gaps(cell), here.cut)) {
            here.fill = Fill::floor;
            here.floor = gap->floor;
            // The cut climbs a stair, but not a window sill.
            if (gap->floor - (from.cut - cut_above_floor) <= tallest_stair) {
                here.cut = std::min(gap->floor + cut_above_floor, gap->ceiling - tallest_stair / 2);
            }
        } else if (std::ranges::any_of(slabs, [&](const Slab& slab) {
                       return slab.kind == Slab::Kind::built && slab.top <= here.cut;
                   })) {
            here.fill = Fill::floor; // With too little headroom for a gap.
        }
        settle(cell, here);
    }

    void settle(int cell, Cell content)
    {
        content.under_prop = std::ranges::any_of(columns_.slabs(cell), [&](const Slab& slab) {
            return slab.kind == Slab::Kind::prop && slab.top >= content.floor &&
                   slab.bottom <= content.cut + 1;
        });
        cells_[cell] = content;
        done_[cell] = true;
        frontier_.push(cell);
    }

    const Grid& grid_;
    const Columns& columns_;
    std::vector<Cell> cells_;
    std::vector<bool> done_;
    std::queue<int> frontier_;
};

/// Looks up the corners of each block of cells, and the rest only where those disagree, since a
/// look-up near detailed geometry is slow.
class RegionSampler {
public:
    RegionSampler(RegionLookup& lookup, const Survey& survey)
        : lookup_(lookup), survey_(survey), known_(survey.cells.size())
    {
    }

    RegionId of_floor(int cell)
    {
        constexpr int block = 4;
        const Grid& grid = survey_.grid;
        const int column = cell % grid.columns / block * block;
        const int row = cell / grid.columns / block * block;
        std::optional<RegionId> agreed;
        for (const int corner :
             {grid.index(column, row), grid.index(column + block, row),
              grid.index(column, row + block), grid.index(column + block, row + block)}) {
            if (corner < 0 || survey_.cells[corner].fill != Fill::floor ||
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
            const Point at = survey_.grid.center(cell);
            const Vec3 point(at.x(), survey_.cells[cell].cut, at.y());
            lookup_.at({&point, 1}, {&known_[cell].emplace(), 1});
        }
        return *known_[cell];
    }

    RegionLookup& lookup_;
    const Survey& survey_;
    std::vector<std::optional<RegionId>> known_;
};

void find_regions(World& world, Survey& survey, const std::function<void(double)>& progress)
{
    auto lookup = world.query<RegionLookup>();
    world.settle();
    const std::span<const Region> regions = lookup.all();
    survey.regions.assign(regions.begin(), regions.end());
    RegionSampler sampler(lookup, survey);
    for (int index = 0; index < survey.grid.size(); ++index) {
        if (Cell& cell = survey.cells[index]; cell.fill == Fill::floor) {
            cell.region = sampler.of_floor(index);
        }
        if (index % survey.grid.columns == 0) {
            progress(static_cast<double>(index) / survey.grid.size());
        }
    }
    // A vertical line cannot tell that it is inside a wall that has no top or bottom.
    for (Cell& cell : survey.cells) {
        if (cell.fill == Fill::floor && cell.region == no_region) {
            cell.fill = Fill::wall;
        }
    }
}

} // namespace

Survey survey(World& world, const Grid& grid, const std::optional<Vec3>& viewpoint,
              const std::function<void(double)>& progress)
{
    const Columns columns(world, grid, [&](double share) { progress(share / 2); });
    Survey result{grid, Surveyor(grid, columns).run(viewpoint), {}};
    if (world.service<Container>().is_bound("RegionLookup")) {
        find_regions(world, result, [&](double share) { progress((1 + share) / 2); });
    }
    return result;
}

} // namespace atrium::plan
