#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include <atrium/detail/platform.hpp>
#include <atrium/function_ref.hpp>
#include <atrium/sound_fields.hpp>

namespace atrium::ambience {

/// The strength in a square of pixels, with its mean place and the covariance of that, in pixels
/// from the square's corner. Each pixel is evenly covered.
struct Moments {
    float sum = 0;
    float x = 0;
    float z = 0;
    float xx = 0;
    float xz = 0;
    float zz = 0;

    [[nodiscard]] static Moments even(float strength, float side)
    {
        return {strength * side * side, side / 2, side / 2, side * side / 12, 0, side * side / 12};
    }
    /// Of a square whose quarters are these, row after row.
    [[nodiscard]] static Moments of_quarters(const std::array<Moments, 4>& quarters, float side);
};

/// In pixels. It may be a part of one.
struct Square {
    float x;
    float z;
    float side;

    [[nodiscard]] ATRIUM_ALWAYS_INLINE Square quarter(unsigned index) const
    {
        const float half = side / 2;
        return {x + half * static_cast<float>(index & 1U),
                z + half * static_cast<float>(index >> 1U), half};
    }
    [[nodiscard]] MapArea area() const { return {MapPoint(x, z), MapPoint(x + side, z + side)}; }
};

/// A field's pixels, under a quad-tree of their sums. It is immutable, and an edited copy shares
/// all that was not edited. A square that is the same all over has no children.
class Paint {
public:
    using Pixel = std::uint16_t;
    static constexpr float full_strength = 65535;

    /// With nothing painted.
    Paint(int columns, int rows);

    [[nodiscard]] Eigen::Vector2i size() const { return size_; }
    [[nodiscard]] float total() const { return root_ ? root_->moments.sum : 0; }

    /// `change(column, row, pixel)` gives the new pixels of the squares that `touches` accepts.
    [[nodiscard]] Paint edited(FunctionRef<bool(const Square&)> touches,
                               FunctionRef<Pixel(int, int, Pixel)> change) const;

    /// Offers squares that have strength, beginning with one that holds all. Where
    /// `look(square, moments)` returns true, their quarters follow, even within a pixel.
    template <class Look>
    void descend(const Look& look) const
    {
        descend(root_.get(), {0, 0, side_}, look);
    }

    /// Gives bytes that are the same for equal pixels, however they were painted.
    void spell_out(FunctionRef<void(const void*, std::size_t)> take) const;

private:
    static constexpr int tile_side = 16;
    using Pixels = std::array<Pixel, std::size_t{tile_side} * tile_side>;

    struct Node {
        enum class Kind : std::uint8_t { even, branch, tile };
        Moments moments;
        Kind kind = Kind::even;
        /// Of one that is even.
        Pixel pixel = 0;
    };
    /// Null has no strength.
    using Link = std::shared_ptr<const Node>;
    struct Branch : Node {
        std::array<Link, 4> children;
    };
    struct Tile : Node {
        /// Its quarters, and then the quarters of each of those.
        std::array<Moments, 4 + 16> blocks;
        Pixels pixels;

        [[nodiscard]] float strength(int x, int z) const
        {
            return static_cast<float>(pixels[z % tile_side * tile_side + x % tile_side]) /
                   full_strength;
        }
        /// Of 2 by 2 pixels.
        [[nodiscard]] Moments moments_at(int x, int z) const;
    };
    class Editor;

    template <class Look>
    static void descend(const Node* node, const Square& square, const Look& look)
    {
        if (node == nullptr || !look(square, node->moments)) {
            return;
        }
        // In a large map, each is a miss of the processor's cache.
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
                descend_even(static_cast<float>(node->pixel) / full_strength, square.quarter(i),
                             look);
            }
        }
    }

    /// `block` counts on from Tile::blocks to the smaller squares, which are not stored.
    template <class Look>
    static void descend_tile(const Tile& tile, std::size_t block, const Square& square,
                             const Look& look)
    {
        const auto x = static_cast<int>(square.x);
        const auto z = static_cast<int>(square.z);
        if (square.side == 1) {
            descend_even(tile.strength(x, z), square, look);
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
    static void descend_even(float strength, const Square& square, const Look& look)
    {
        if (strength > 0 && look(square, Moments::even(strength, square.side))) {
            for (std::size_t i = 0; i < 4; ++i) {
                descend_even(strength, square.quarter(i), look);
            }
        }
    }

    static void spell_out(const Node* node, FunctionRef<void(const void*, std::size_t)> take);

    Eigen::Vector2i size_;
    float side_;
    Link root_;
};

} // namespace atrium::ambience
