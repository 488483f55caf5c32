#pragma once

#include <memory>
#include <span>
#include <vector>

#include <atrium/store.hpp>
#include <atrium/toolkit/internal/matter.hpp>

#include "column_bricks.hpp"
#include "cover.hpp"

namespace atrium::rooms {

/// Columns are tested for enclosure in square tiles of this many to a side. A column's key is that
/// of its brick at y = 0, and a tile's key counts in tiles.
inline constexpr int tile_side = 8;

[[nodiscard]] inline Cell column_of(const Cell& brick)
{
    return {brick.x(), 0, brick.z()};
}

[[nodiscard]] inline Cell tile_of(const Cell& column)
{
    return {column.x() >> 3, 0, column.z() >> 3};
}

[[nodiscard]] inline BrickRange columns_of_tiles(const BrickRange& tiles)
{
    return {tiles.first * tile_side,
            tiles.last * tile_side + Cell(tile_side - 1, 0, tile_side - 1)};
}

/// Where the test of a column has looked, apart from the column itself. Only an edit there can
/// change its result.
struct SampledSpace {
    /// Stands among `lines` for any other ray, which may lie anywhere in `bounds`.
    static constexpr int elsewhere = brick_side;

    Extent bounds;
    /// A bit for each of the column's vertical lines from which rays have set out.
    std::uint32_t lines = 0;

    void extend(const SampledSpace& other)
    {
        bounds.extend(other.bounds);
        lines |= other.lines;
    }
    [[nodiscard]] bool meets(const Cell& column, const Extent& edit) const;
};

/// What the test for enclosure found in one column.
struct ColumnEnclosure {
    /// From the lowest floor of enclosed air to its highest ceiling. It is empty if there is none.
    Heights heights;
    SampledSpace sampled;
};

struct TileEnclosure {
    [[nodiscard]] static std::size_t index_of(const Cell& column)
    {
        return (column.z() & (tile_side - 1)) * tile_side + (column.x() & (tile_side - 1));
    }

    [[nodiscard]] const ColumnEnclosure& at(const Cell& column) const
    {
        return columns[index_of(column) % columns.size()];
    }

    /// One for each column, or one for all if the tile was tested whole.
    std::vector<ColumnEnclosure> columns;
    /// The bounds of all that its columns have sampled.
    Extent sampled;
};

/// Tests columns for enclosed air with rays. It owns scratch space, so it belongs to one thread,
/// but it shares the single columns of a tile among the pool.
class EnclosureFinder {
public:
    EnclosureFinder(const StoreUpdate& update, const Lattice& lattice)
        : update_(update), geometry_(*update.geometry), lattice_(lattice),
          cover_(geometry_, lattice)
    {
    }

    /// Returns null if nothing covers the tile. If `before` is its result from before the geometry
    /// changed in `changed`, only what that can have affected is tested again.
    [[nodiscard]] std::shared_ptr<const TileEnclosure> find(const Cell& tile,
                                                            const TileEnclosure* before = nullptr,
                                                            std::span<const Extent> changed = {});

private:
    /// A stretch of a vertical line between two faces.
    struct Span {
        Point floor;
        double ceiling;
        /// How many metres its rays go, and how many of them must end at walls.
        double range;
        int needed;
        /// The number of its line, as in SampledSpace.
        int line;
        bool tested = false;
    };

    void test_block(const BrickRange& block, SampledSpace sampled);
    [[nodiscard]] bool is_unchanged(const BrickRange& block) const;
    /// Returns nothing if some of the block is enclosed and some is not.
    [[nodiscard]] std::optional<Heights> test_plain_block(const Extent& reach,
                                                          SampledSpace& sampled);
    [[nodiscard]] Heights test_column(const Cell& column, SampledSpace& sampled);
    void add_spans_under_small_faces(const Extent& reach, const Heights& extremes);
    void add_spans(const Point& place, const Heights& extremes, int line = SampledSpace::elsewhere);
    /// Tests and forgets the spans that have been added.
    [[nodiscard]] Heights enclosed_heights(SampledSpace& sampled);
    [[nodiscard]] bool is_enclosed(const Span& span, SampledSpace& sampled);
    [[nodiscard]] bool is_blocked(const Point& from, const Point& to) const;

    const StoreUpdate& update_;
    const Traversal& geometry_;
    const Lattice& lattice_;
    CoverFinder cover_;
    toolkit::MatterFinder matter_;
    std::vector<Span> spans_;
    TileEnclosure result_;
    /// The columns that no larger block has settled.
    std::vector<Cell> single_columns_;
    const TileEnclosure* before_ = nullptr;
    std::span<const Extent> changed_;
};

} // namespace atrium::rooms
