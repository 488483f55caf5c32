// Decides whether a node of the quadtree is room, wall or to be divided, by the four methods of
// section 4.2 of the thesis. Point-Box tests a grid of positions, AABB-AABB tests the node's
// square, and the two hybrids test positions only where the square is partly in a wall.

#include "classifier.hpp"

namespace atrium::irndorfer {
namespace {

/// Shrinks a square by a thousandth of a leaf, to allow for rounding. It still holds all of its
/// positions.
Extent inside_of(const Extent& square)
{
    const Point margin = Point::Constant(1e-3);
    return {square.min() + margin, square.max() - margin};
}

bool is_divisible(const Extent& square)
{
    return square.sizes().x() > 1;
}

/// Algorithm 4.3. In the thesis, the first count to pass epsilon settles a smallest leaf, and the
/// positions have no stated order. Here the count in walls takes priority, so a wall that is
/// thinner than a leaf still seals.
NodeClass test_positions(const Extent& square, const WallList& walls, const Classifier& classifier)
{
    const int count = static_cast<int>(square.sizes().x()) * positions_per_leaf;
    const auto offset = [](int index) { return (index + 0.5) / positions_per_leaf; };
    const bool divisible = is_divisible(square);
    std::int64_t in_walls = 0;
    std::int64_t in_air = 0;
    std::size_t first_hit = walls.size();
    std::vector<std::size_t> in_row;
    for (int row = 0; row < count && !classifier.stop.stop_requested(); ++row) {
        const double y = square.min().y() + offset(row);
        in_row.clear();
        for (std::size_t i = 0; i < walls.size(); ++i) {
            if (walls[i]->bounds.min().y() <= y && y <= walls[i]->bounds.max().y()) {
                in_row.push_back(i);
            }
        }
        for (int column = 0; column < count; ++column) {
            const Point position(square.min().x() + offset(column), y);
            const auto hit = std::ranges::find_if(
                in_row, [&](std::size_t i) { return walls[i]->contains(position); });
            if (hit == in_row.end()) {
                ++in_air;
            } else {
                ++in_walls;
                first_hit = std::min(first_hit, *hit);
            }
            if (divisible && std::min(in_walls, in_air) > classifier.epsilon) {
                return {NodeKind::divided};
            }
        }
    }
    return in_walls > classifier.epsilon ? NodeClass{NodeKind::wall, walls[first_hit]->material}
                                         : NodeClass{NodeKind::room};
}

} // namespace

WallList walls_in(const Extent& square, const WallList& walls)
{
    const Extent inside = inside_of(square);
    WallList found;
    std::ranges::copy_if(walls, std::back_inserter(found),
                         [&](const ConvexWall* wall) { return wall->touches(inside); });
    return found;
}

NodeClass Classifier::classify(const Extent& square, const WallList& walls) const
{
    if (stop.stop_requested()) {
        return {NodeKind::room};
    }
    if (method == Method::point_box) {
        return test_positions(square, walls, *this);
    }
    // Algorithms 4.5 to 4.7 differ only for a node that is partly in a wall.
    const Extent inside = inside_of(square);
    const auto first =
        std::ranges::find_if(walls, [&](const ConvexWall* wall) { return wall->touches(inside); });
    if (first == walls.end()) {
        return {NodeKind::room};
    }
    const NodeClass wall{NodeKind::wall, (*first)->material};
    if ((*first)->includes(inside)) {
        return wall;
    }
    if (method != Method::hybrid_2 && is_divisible(square)) {
        return {NodeKind::divided};
    }
    return method == Method::aabb_aabb ? wall : test_positions(square, walls, *this);
}

} // namespace atrium::irndorfer
