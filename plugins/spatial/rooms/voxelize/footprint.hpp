#pragma once

#include <set>
#include <vector>

#include <atrium/store_failure.hpp>

#include "survey.hpp"

namespace atrium::rooms {

/// At about 15 kB a brick this is three gigabytes. A site or a plan that needs more is refused
/// before any is built.
inline constexpr std::size_t max_bricks = 200'000;

/// The error for one that does. It names `cell_size`.
[[nodiscard]] std::string too_many_bricks(const Lattice& lattice);

/// How the set of bricks is to change.
struct BrickChanges {
    BrickKeys added;
    BrickKeys removed;
};

/// How far apart things can be and still affect each other.
struct Influence {
    /// The largest clearance that is measured, in cells.
    double cap;
    /// In columns. Bricks whose columns are this near along x and z belong to one site.
    std::int64_t columns;

    /// In cells: how far from a face the bricks are that depend on it.
    [[nodiscard]] double margin() const { return std::max<double>(cap, brick_side); }
    /// Returns the columns whose bricks depend on the faces in `extent`, or on its enclosure.
    [[nodiscard]] BrickRange of(const Extent& extent) const
    {
        return BrickRange::reaching(grown(extent, Point::Constant(margin()))).columns();
    }
};

/// Returns the columns of `bricks`, and all that are within `margin` columns of one.
[[nodiscard]] BrickKeys columns_around(const BrickKeys& bricks, std::int64_t margin);

/// Returns the bricks of the sites that reach into `ranges` and whose bricks pass `counts`.
[[nodiscard]] BrickKeys sites_in(const BrickMap& map, std::span<const BrickRange> ranges,
                                 const Influence& influence,
                                 FunctionRef<bool(const BrickEntry&)> counts);

/// Returns the tiles among `tiles` in which there may be a room. Throws if there are too many.
[[nodiscard]] std::vector<Cell> tiles_with_rooms(const Traversal& geometry, const Lattice& lattice,
                                                 const BrickRange& tiles);

/// Returns how the bricks of a plan change with an edit. Throws if there would be too many.
[[nodiscard]] BrickChanges plan_footprint(const StoreUpdate& update, const Lattice& lattice,
                                          const BrickMap& map, std::span<const Extent> changed,
                                          double cap);

/// Collects the changes to a map's bricks, site by site. It tests tiles into `survey` as it goes.
class Footprint {
public:
    /// `refused` has columns of the sites that are known to be too large.
    Footprint(const StoreUpdate& update, const Lattice& lattice, const Influence& influence,
              const BrickMap& map, Survey& survey, BrickKeys refused)
        : update_(update), lattice_(lattice), influence_(influence), map_(map), survey_(survey),
          refused_(std::move(refused))
    {
    }

    /// Works out the bricks of these columns, and of the rest of their sites as far as the map
    /// lacks them. If that is too many, it refuses those sites and returns false.
    bool add_sites_of(BrickKeys columns);

    /// Follows an edit for the sites that the map has. One that grows too large is refused, and
    /// loses its bricks. Returns the columns in which any site may have changed.
    [[nodiscard]] std::vector<BrickRange> follow(std::span<const Extent> changed);

    [[nodiscard]] const BrickKeys& refused() const { return refused_; }
    [[nodiscard]] BrickChanges changes() const;

private:
    void refuse(const BrickKeys& columns);
    [[nodiscard]] std::vector<Cell> bricks_of(const Cell& column) const;

    const StoreUpdate& update_;
    const Lattice& lattice_;
    Influence influence_;
    const BrickMap& map_;
    Survey& survey_;
    BrickKeys refused_;
    std::set<Cell, ColumnOrder> visited_;
    /// The bricks that the visited columns need, and those that they have.
    std::vector<Cell> wanted_;
    std::vector<Cell> present_;
};

} // namespace atrium::rooms
