#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "brick.hpp"

namespace atrium::rooms {

/// Numbers the pieces that regions are made of: the outside, then each brick's components and the
/// gap that follows it.
using Piece = std::uint32_t;
inline constexpr Piece outside_piece = 0;
inline constexpr Piece no_piece = std::numeric_limits<Piece>::max();

/// All of space, as rows of bricks along x. No face reaches a gap between two bricks of a row, so
/// it is one piece, however long. A row's ends, and rows without bricks, are the outside.
class BrickMap {
public:
    struct Entry {
        Cell key;
        std::shared_ptr<const Brick> brick;
        /// The piece of label 1.
        Piece first_piece = 0;
        /// How many bricks are missing before the next of this row; 0 at the row's end.
        std::int64_t gap = 0;

        [[nodiscard]] Piece piece(Label label) const
        {
            return label == no_air ? no_piece : first_piece + label - 1;
        }
        [[nodiscard]] Piece gap_piece() const { return first_piece + brick->components.size(); }
    };

    /// What fills the space of one brick: an entry, or else a single piece.
    struct Place {
        const Entry* entry;
        Piece piece;

        [[nodiscard]] Piece piece_at(int cell) const
        {
            return entry != nullptr ? entry->piece(entry->brick->labels[cell]) : piece;
        }
    };

    BrickMap() = default;
    /// `entries` are in row order, and need only their keys and bricks.
    explicit BrickMap(std::vector<Entry> entries);

    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
    [[nodiscard]] std::size_t piece_count() const { return piece_count_; }
    [[nodiscard]] Place place(const Cell& key) const;

private:
    std::vector<Entry> entries_;
    std::size_t piece_count_ = 1;
};

/// Reads cells one after another, and searches the map only when the brick changes.
class CellReader {
public:
    explicit CellReader(const BrickMap& map) : map_(map) {}

    [[nodiscard]] Piece piece_at(const Cell& cell)
    {
        const Cell key = brick_of(cell);
        if ((key != key_).any()) {
            key_ = key;
            place_ = map_.place(key);
        }
        return place_.piece_at(index_in_brick(cell));
    }

private:
    const BrickMap& map_;
    Cell key_ = Cell::Constant(std::numeric_limits<std::int64_t>::max());
    BrickMap::Place place_{nullptr, outside_piece};
};

} // namespace atrium::rooms
