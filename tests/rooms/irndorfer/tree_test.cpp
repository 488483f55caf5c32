#include "floor.hpp"
#include "irndorfer/leaf_tree.hpp"
#include "irndorfer/section.hpp"

namespace atrium::irndorfer {
namespace {

constexpr std::array all_methods{Method::point_box, Method::aabb_aabb, Method::hybrid_1,
                                 Method::hybrid_2};

std::vector<ConvexWall> cut_all(const std::vector<ObjectSettings>& objects)
{
    World world;
    std::vector<ConvexWall> walls;
    for (const ObjectSettings& object : objects) {
        std::ranges::move(walls_of(*world.find(world.add(object)), {}), std::back_inserter(walls));
    }
    return walls;
}

WallList list_of(std::span<const ConvexWall> walls)
{
    WallList list;
    std::ranges::transform(walls, std::back_inserter(list),
                           [](const ConvexWall& wall) { return &wall; });
    return list;
}

std::vector<ConvexWall> random_walls(unsigned seed, std::size_t count)
{
    std::mt19937 random(seed);
    std::vector<ObjectSettings> objects(count);
    std::ranges::generate(objects, [&] { return testing::random_wall(random); });
    return cut_all(objects);
}

/// The eighteen walls at three scales, and some random plans.
std::vector<std::vector<ConvexWall>> sample_plans()
{
    std::vector<std::vector<ConvexWall>> plans;
    for (const float scale : {0.5F, 1.0F, 1.5F}) {
        std::vector<ObjectSettings> objects;
        for (const auto& wall : room_methods::eighteen_walls()) {
            objects.push_back(wall.object(scale));
        }
        plans.push_back(cut_all(objects));
    }
    for (unsigned seed = 0; seed < 10; ++seed) {
        plans.push_back(random_walls(seed, 12));
    }
    return plans;
}

LeafTree tree_of(std::span<const ConvexWall> walls, Method method, int epsilon = 4)
{
    return {list_of(walls), {method, epsilon}};
}

double area_of_walls(const LeafTree& tree)
{
    double area = 0;
    for (const LeafTreeNode& node : tree.nodes()) {
        area += node.content.kind == NodeKind::wall ? node.size * node.size : 0;
    }
    return area;
}

TEST(LeafTree, ABoxIsOneWall)
{
    EXPECT_EQ(sample_plans().front().size(), 18);
}

TEST(LeafTree, Hybrid2GivesTheTreeOfPointBox)
{
    for (const auto& walls : sample_plans()) {
        for (const int epsilon : {0, 4, 49}) {
            const LeafTree expected = tree_of(walls, Method::point_box, epsilon);
            EXPECT_GT(expected.leaf_count(), 100);
            EXPECT_TRUE(std::ranges::equal(tree_of(walls, Method::hybrid_2, epsilon).nodes(),
                                           expected.nodes()));
        }
    }
}

TEST(LeafTree, Hybrid1HasAsManyLeavesAsAabbAabbAndThinnerWalls)
{
    for (const auto& walls : sample_plans()) {
        const LeafTree boxes = tree_of(walls, Method::aabb_aabb);
        const LeafTree hybrid = tree_of(walls, Method::hybrid_1);
        EXPECT_EQ(hybrid.leaf_count(), boxes.leaf_count());
        EXPECT_LT(area_of_walls(hybrid), area_of_walls(boxes));
    }
}

TEST(LeafTree, PointBoxHasFewerLeavesThanAabbAabb)
{
    for (const auto& walls : sample_plans()) {
        EXPECT_LT(tree_of(walls, Method::point_box).leaf_count(),
                  tree_of(walls, Method::aabb_aabb).leaf_count());
    }
}

TEST(LeafTree, AdjacentLeavesAreThoseThatShareASide)
{
    const LeafTree tree = tree_of(random_walls(1, 8), Method::hybrid_2);
    for (NodeIndex index = 0; index < tree.nodes().size(); ++index) {
        for (const Direction direction : directions) {
            const Extent square = tree.square_of(index);
            const Extent shifted = square.translated(direction.unit() / 2);
            std::vector<NodeIndex> expected;
            tree.visit_within(shifted, [&](NodeIndex leaf) {
                if (tree.square_of(leaf).intersection(square).sizes().minCoeff() <= 0) {
                    expected.push_back(leaf);
                }
            });
            std::vector<NodeIndex> found;
            tree.visit_adjacent(index, direction, [&](NodeIndex leaf) { found.push_back(leaf); });
            ASSERT_EQ(found, expected);
        }
    }
}

TEST(LeafTree, ARenewedTreeIsAFreshOne)
{
    int local_changes = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
        const std::vector<ConvexWall> walls = random_walls(seed, 8);
        const Classifier classifier{all_methods[seed % 4], 4};
        const LeafTree whole(list_of(walls), classifier);
        for (const ConvexWall& wall : walls) {
            WallList rest = list_of(walls);
            std::erase(rest, &wall);
            const LeafTree without(rest, classifier, whole, wall.bounds);
            ASSERT_TRUE(std::ranges::equal(without.nodes(), LeafTree(rest, classifier).nodes()));
            const LeafTree again(list_of(walls), classifier, without, wall.bounds);
            ASSERT_TRUE(std::ranges::equal(again.nodes(), whole.nodes()));
            local_changes += again.classified() < whole.classified() / 2 ? 1 : 0;
        }
    }
    EXPECT_GT(local_changes, 10);
}

} // namespace
} // namespace atrium::irndorfer
