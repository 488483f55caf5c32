#include <sound/strength_map.hpp>

#include <algorithm>
#include <bit>

namespace atrium::sound {

Moments Moments::of_quarters(const std::array<Moments, 4>& quarters, float side)
{
    Moments all;
    std::array<MapPoint, 4> places;
    MapPoint mean = MapPoint::Zero();
    for (std::size_t i = 0; i < 4; ++i) {
        const PixelSquare quarter = PixelSquare{0, 0, side}.quarter(i);
        places[i] = {quarter.x + quarters[i].x, quarter.z + quarters[i].z};
        all.sum += quarters[i].sum;
        mean += quarters[i].sum * places[i];
    }
    if (all.sum == 0) {
        return all;
    }
    mean /= all.sum;
    all.x = mean.x();
    all.z = mean.y();
    for (std::size_t i = 0; i < 4; ++i) {
        const MapPoint off = places[i] - mean;
        const float share = quarters[i].sum / all.sum;
        all.xx += share * (quarters[i].xx + off.x() * off.x());
        all.xz += share * (quarters[i].xz + off.x() * off.y());
        all.zz += share * (quarters[i].zz + off.y() * off.y());
    }
    return all;
}

Moments StrengthMap::Tile::moments_at(int x, int z) const
{
    const float corner = strength(x + 1, z + 1);
    const float right = strength(x + 1, z) + corner;
    const float lower = strength(x, z + 1) + corner;
    const float sum = strength(x, z) + right + lower - corner;
    if (sum == 0) {
        return {};
    }
    const float across = right / sum;
    const float down = lower / sum;
    return {sum,
            0.5F + across,
            0.5F + down,
            1.0F / 12 + across * (1 - across),
            corner / sum - across * down,
            1.0F / 12 + down * (1 - down)};
}

class StrengthMap::Editor {
public:
    Editor(const Eigen::Vector2i& size, FunctionRef<bool(const PixelSquare&)> touches,
           FunctionRef<Pixel(int, int, Pixel)> change)
        : size_(size), touches_(touches), change_(change)
    {
    }

    [[nodiscard]] Link edit(const Link& node, const PixelSquare& square) const
    {
        if (square.x >= size_.x() || square.z >= size_.y() || !touches_(square)) {
            return node;
        }
        return square.side == tile_side ? edit_tile(node, square) : edit_branch(node, square);
    }

private:
    static Link uniform(Pixel pixel, float side)
    {
        return pixel == 0 ? nullptr
                          : std::make_shared<const Node>(Node{
                                Moments::uniform(static_cast<float>(pixel) / full_strength, side),
                                Node::Kind::uniform, pixel});
    }
    /// The value of a node that is the same all over, and otherwise -1.
    static int uniform_pixel(const Link& node)
    {
        if (!node) {
            return 0;
        }
        return node->kind == Node::Kind::uniform ? node->pixel : -1;
    }

    [[nodiscard]] Link edit_branch(const Link& node, const PixelSquare& square) const
    {
        Branch branch{{.moments = {}, .kind = Node::Kind::branch}, {}};
        if (const int pixel = uniform_pixel(node); pixel >= 0) {
            branch.children.fill(uniform(pixel, square.side / 2));
        } else {
            ATRIUM_ASSERT(node->kind == Node::Kind::branch);
            branch.children = static_cast<const Branch&>(*node).children;
        }
        std::array<Moments, 4> quarters;
        for (std::size_t i = 0; i < 4; ++i) {
            Link& child = branch.children[i];
            child = edit(child, square.quarter(i));
            quarters[i] = child ? child->moments : Moments{};
        }
        if (const int pixel = uniform_pixel(branch.children[0]);
            pixel >= 0 && std::ranges::count(branch.children, pixel, uniform_pixel) == 4) {
            return uniform(pixel, square.side);
        }
        branch.moments = Moments::of_quarters(quarters, square.side);
        return std::make_shared<const Branch>(std::move(branch));
    }

    [[nodiscard]] Link edit_tile(const Link& node, const PixelSquare& square) const
    {
        Tile tile{{.moments = {}, .kind = Node::Kind::tile}, {}, {}};
        if (const int pixel = uniform_pixel(node); pixel >= 0) {
            tile.pixels.fill(pixel);
        } else {
            ATRIUM_ASSERT(node->kind == Node::Kind::tile);
            tile.pixels = static_cast<const Tile&>(*node).pixels;
        }
        const auto left = static_cast<int>(square.x);
        const auto top = static_cast<int>(square.z);
        for (int z = 0; z < std::min(tile_side, size_.y() - top); ++z) {
            for (int x = 0; x < std::min(tile_side, size_.x() - left); ++x) {
                Pixel& pixel = tile.pixels[z * tile_side + x];
                pixel = change_(left + x, top + z, pixel);
            }
        }
        if (std::ranges::count(tile.pixels, tile.pixels[0]) == std::ssize(tile.pixels)) {
            return uniform(tile.pixels[0], square.side);
        }
        tile.moments = sum_up(tile, 0, square);
        return std::make_shared<const Tile>(tile);
    }

    /// Computes and stores the moments within a square of a tile. `first` is the index of its first
    /// quarter in Tile::blocks.
    static Moments sum_up(Tile& tile, std::size_t first, const PixelSquare& square)
    {
        std::array<Moments, 4> quarters;
        for (std::size_t i = 0; i < 4; ++i) {
            const PixelSquare quarter = square.quarter(i);
            if (quarter.side == 2) {
                quarters[i] =
                    tile.moments_at(static_cast<int>(quarter.x), static_cast<int>(quarter.z));
            } else {
                quarters[i] = tile.blocks[first + i] = sum_up(tile, 4 + 4 * (first + i), quarter);
            }
        }
        return Moments::of_quarters(quarters, square.side);
    }

    Eigen::Vector2i size_;
    FunctionRef<bool(const PixelSquare&)> touches_;
    FunctionRef<Pixel(int, int, Pixel)> change_;
};

StrengthMap::StrengthMap(int columns, int rows)
    : size_(columns, rows),
      side_(static_cast<float>(std::bit_ceil<unsigned>(std::max({columns, rows, tile_side}))))
{
}

StrengthMap StrengthMap::edited(FunctionRef<bool(const PixelSquare&)> touches,
                                FunctionRef<Pixel(int, int, Pixel)> change) const
{
    StrengthMap paint = *this;
    paint.root_ = Editor(size_, touches, change).edit(root_, {0, 0, side_});
    return paint;
}

void StrengthMap::serialize(FunctionRef<void(const void*, std::size_t)> take) const
{
    take(size_.data(), sizeof size_);
    serialize(root_.get(), take);
}

void StrengthMap::serialize(const Node* node, FunctionRef<void(const void*, std::size_t)> take)
{
    const Node head = node != nullptr ? *node : Node{};
    take(&head.kind, sizeof head.kind);
    if (head.kind == Node::Kind::uniform) {
        take(&head.pixel, sizeof head.pixel);
    } else if (head.kind == Node::Kind::tile) {
        take(static_cast<const Tile*>(node)->pixels.data(), sizeof(Pixels));
    } else {
        for (const Link& child : static_cast<const Branch*>(node)->children) {
            serialize(child.get(), take);
        }
    }
}

} // namespace atrium::sound
