#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include <atrium/detail/platform.hpp>
#include <atrium/function_ref.hpp>
#include <atrium/sound_fields.hpp>

namespace atrium::sound {

/// The total strength in a square of pixels, with the mean and the covariance of its position, in
/// pixels from the square's corner. A pixel's strength is spread uniformly over it.
struct Moments {
    float sum = 0;
    float x = 0;
    float z = 0;
    float xx = 0;
    float xz = 0;
    float zz = 0;

    [[nodiscard]] static Moments uniform(float strength, float side)
    {
        return {strength * side * side, side / 2, side / 2, side * side / 12, 0, side * side / 12};
    }
    /// The moments of a square with these quarters, which are given row by row.
    [[nodiscard]] static Moments of_quarters(const std::array<Moments, 4>& quarters, float side);
};

/// A square of the map, in pixels. It may be smaller than one pixel.
struct PixelSquare {
    float x;
    float z;
    float side;

    [[nodiscard]] ATRIUM_ALWAYS_INLINE PixelSquare quarter(unsigned index) const
    {
        const float half = side / 2;
        return {x + half * static_cast<float>(index & 1U),
                z + half * static_cast<float>(index >> 1U), half};
    }
    [[nodiscard]] MapArea area() const { return {MapPoint(x, z), MapPoint(x + side, z + side)}; }
};

/// A field's pixels, in a persistent quadtree whose nodes hold their Moments.
///
/// Nodes never change, so snapshots and threads share them freely. An edit copies only the tiles
/// that it touches and the nodes above them. The tree is canonical: a square of one value is always
/// a single uniform node, or null if that value is 0. So equal pixels give equal trees.
class StrengthMap {
public:
    using Pixel = std::uint16_t;
    static constexpr float full_strength = 65535;

    /// Makes a blank map.
    StrengthMap(int columns, int rows);

    [[nodiscard]] Eigen::Vector2i size() const { return size_; }
    [[nodiscard]] float total() const { return root_ ? root_->moments.sum : 0; }

    /// Returns an edited copy. `change(column, row, pixel)` gives each new pixel in the squares
    /// that `touches` accepts.
    [[nodiscard]] StrengthMap edited(FunctionRef<bool(const PixelSquare&)> touches,
                                     FunctionRef<Pixel(int, int, Pixel)> change) const;

    /// Calls `look(square, moments)` for the square that holds the whole map. Wherever that returns
    /// true, it goes on to the quarters, even within a pixel. Squares with no strength are skipped.
    template <class Look>
    void descend(const Look& look) const
    {
        descend(root_.get(), {0, 0, side_}, look);
    }

    /// Passes `take` a sequence of bytes that is the same for equal pixels, however they were
    /// painted. Bakes store its checksum, so it must not change.
    void serialize(FunctionRef<void(const void*, std::size_t)> take) const;

private:
    /// In pixels. Larger tiles need fewer nodes, and make a small edit copy more.
    static constexpr int tile_side = 16;
    using Pixels = std::array<Pixel, std::size_t{tile_side} * tile_side>;

    struct Node {
        enum class Kind : std::uint8_t { uniform, branch, tile };
        Moments moments;
        Kind kind = Kind::uniform;
        /// The value of a uniform node.
        Pixel pixel = 0;
    };
    /// A null link is a square with no strength.
    using Link = std::shared_ptr<const Node>;
    struct Branch : Node {
        std::array<Link, 4> children;
    };
    struct Tile : Node {
        /// The moments of its four quarters, and then those of the four quarters of each.
        std::array<Moments, 4 + 16> blocks;
        Pixels pixels;

        [[nodiscard]] float strength(int x, int z) const
        {
            return static_cast<float>(pixels[z % tile_side * tile_side + x % tile_side]) /
                   full_strength;
        }
        /// The moments of the 2 by 2 pixels from this corner, which are not stored.
        [[nodiscard]] Moments moments_at(int x, int z) const;
    };
    class Editor;

    template <class Look>
    static void descend(const Node* node, const PixelSquare& square, const Look& look)
    {
        if (node == nullptr || !look(square, node->moments)) {
            return;
        }
        // In a large map each child is a cache miss, so fetch all four at once.
        for (std::size_t i = 0; i < 4 && node->kind == Node::Kind::branch; ++i) {
            platform::prefetch(static_cast<const Branch*>(node)->children[i].get());
        }
        for (std::size_t i = 0; i < 4; ++i) {
            if (node->kind == Node::Kind::branch) {
                descend(static_cast<const Branch*>(node)->children[i].get(), square.quarter(i),
                        look);
            } else if (node->kind == Node::Kind::tile) {
                descend_tile(*static_cast<const Tile*>(node), i, square.quarter(i), look);
            } else {
                descend_uniform(static_cast<float>(node->pixel) / full_strength, square.quarter(i),
                                look);
            }
        }
    }

    /// `block` is the square's index in Tile::blocks. It goes unused for squares too small to be
    /// stored.
    template <class Look>
    static void descend_tile(const Tile& tile, std::size_t block, const PixelSquare& square,
                             const Look& look)
    {
        const auto x = static_cast<int>(square.x);
        const auto z = static_cast<int>(square.z);
        if (square.side == 1) {
            descend_uniform(tile.strength(x, z), square, look);
            return;
        }
        const Moments moments = square.side > 2 ? tile.blocks[block] : tile.moments_at(x, z);
        if (moments.sum > 0 && look(square, moments)) {
            for (std::size_t i = 0; i < 4; ++i) {
                descend_tile(tile, 4 + 4 * block + i, square.quarter(i), look);
            }
        }
    }

    template <class Look>
    static void descend_uniform(float strength, const PixelSquare& square, const Look& look)
    {
        if (strength > 0 && look(square, Moments::uniform(strength, square.side))) {
            for (std::size_t i = 0; i < 4; ++i) {
                descend_uniform(strength, square.quarter(i), look);
            }
        }
    }

    static void serialize(const Node* node, FunctionRef<void(const void*, std::size_t)> take);

    Eigen::Vector2i size_;
    float side_;
    Link root_;
};

} // namespace atrium::sound
