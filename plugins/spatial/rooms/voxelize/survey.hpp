#pragma once

#include <atrium/store.hpp>

#include "brick_map.hpp"
#include "enclosure.hpp"

namespace atrium::rooms {

/// The results of the test for enclosure, for the tiles that have been needed so far. A copy shares
/// them with the original.
class Survey {
public:
    /// Returns the heights of a column's enclosed air, or nothing if its tile has not been tested.
    [[nodiscard]] std::optional<Heights> find(const Cell& column) const;

    /// Tests those of these tiles that have not been tested.
    void add(const StoreUpdate& update, const Lattice& lattice, const BrickKeys& tiles);
    /// Follows an edit. Returns the columns whose heights have changed.
    [[nodiscard]] std::vector<Cell> follow(const StoreUpdate& update, const Lattice& lattice,
                                           std::span<const Extent> changed);
    /// Forgets the tiles that nothing covers, if there are very many. They are quick to test again.
    void trim();

    [[nodiscard]] std::size_t bytes() const;

private:
    struct Tile {
        Cell key;
        /// Null if nothing covers it.
        std::shared_ptr<const TileEnclosure> enclosure;

        [[nodiscard]] Heights heights(const Cell& column) const;
    };

    /// Sorted by key, in ColumnOrder.
    std::vector<Tile> tiles_;
};

} // namespace atrium::rooms
