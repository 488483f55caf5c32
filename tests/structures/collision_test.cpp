#include <atrium/collision.hpp>
#include <atrium/material.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

class Collisions : public OnEachStructure {
protected:
    bool collides_at(ObjectId mover, const Vec3& position, ObjectId other)
    {
        world.update(mover, {.position = position});
        world.build();
        const bool answer = collision.collide(mover, other);
        EXPECT_EQ(collision.collide(other, mover), answer);
        EXPECT_EQ(collision.pairs().size(), answer ? 1U : 0U);
        return answer;
    }

    Collision collision = world.query<Collision>();
};
ON_EACH_STRUCTURE(Collisions);

TEST_P(Collisions, BoxesCollideExactlyWhenTheyOverlapOrTouch)
{
    Dice dice(4);
    std::vector<Box> boxes;
    std::vector<ObjectId> ids;
    for (int i = 0; i < 60; ++i) {
        const Vec3 corner = dice.on_grid(4);
        boxes.emplace_back(corner, (corner + dice.on_grid(3).cwiseAbs()).array() + 0.5F);
        ids.push_back(place({.mesh = box(boxes.back().min(), boxes.back().max())}));
    }
    std::vector<ObjectPair> wanted;
    for (std::size_t a = 0; a < boxes.size(); ++a) {
        for (std::size_t b = a + 1; b < boxes.size(); ++b) {
            if (boxes[a].intersects(boxes[b])) {
                wanted.push_back({ids[a], ids[b]});
            }
        }
    }
    EXPECT_GT(wanted.size(), 30U);
    EXPECT_TRUE(std::ranges::equal(collision.pairs(), wanted));
    EXPECT_TRUE(std::ranges::equal(collision.pairs({.bounds_only = true}), wanted));
    EXPECT_TRUE(collision.pairs({.layers = 2}).empty());
}

TEST_P(Collisions, TrianglesDecideAndNotBounds)
{
    const ObjectSettings rod{.mesh = box({-3, 0, -0.1F}, {3, 1, 0.1F}),
                             .rotation = rotation_from_degrees({0, 45, 0})};
    const ObjectId a = place(rod);
    const ObjectId b = place(rod);
    EXPECT_TRUE(collides_at(b, {0.14F, 0, 0.14F}, a));
    EXPECT_FALSE(collides_at(b, {0.142F, 0, 0.142F}, a));
    EXPECT_EQ(collision.pairs({.bounds_only = true}).size(), 1U);
}

TEST_P(Collisions, ACrateRestingOnAFloorTouchesIt)
{
    const ObjectId floor = place({.mesh = box({-9, -1, -9}, {9, 0.3F, 9})});
    const ObjectId crate = place({.mesh = box({0, 0.1F, 0}, {1, 1, 1})});
    EXPECT_TRUE(collides_at(crate, {0, 0.2F, 0}, floor));
    EXPECT_FALSE(collides_at(crate, {0, 0.2001F, 0}, floor));
}

TEST_P(Collisions, AnyPieceThatLiesInMatterCounts)
{
    const ObjectId rock =
        place({.mesh = cube({0, 0, 0}, 4), .rotation = rotation_from_degrees({0, 45, 0})});
    const ObjectId pebbles =
        place({.mesh = joined({cube({-9, 0, 0}, 0.2F), cube({0, 0, 0}, 0.2F)})});
    EXPECT_TRUE(collides_at(pebbles, {0.5F, 0.3F, 0}, rock));
    EXPECT_FALSE(collides_at(pebbles, {2.2F, 0, 2.2F}, rock));
    world.update(rock, {.material = "air"});
    EXPECT_FALSE(collides_at(pebbles, {0.5F, 0.3F, 0}, rock));
    EXPECT_FALSE(collides_at(pebbles, {0, 2, 0}, rock));
}

TEST_P(Collisions, APieceMayReachIntoMatterThroughAFaceOfAir)
{
    const Mesh whole = cube({0, 0, 0}, 4);
    const MeshPart& part = *whole.parts().front();
    const ObjectId mover = place({.mesh = cube()});
    for (const float side : {-2.0F, 2.0F}) {
        std::vector<MaterialId> materials(part.triangles.size(), object_material);
        std::fill_n(materials.begin() + (side < 0 ? 0 : 2), 2, air_material);
        const ObjectId block = place({.mesh = Mesh(part.vertices, part.triangles, materials)});
        EXPECT_TRUE(collides_at(mover, {side, 0, 0}, block)) << side;
        world.remove(block);
    }
}

TEST_P(Collisions, TheRockAroundALevelIsMatter)
{
    const ObjectId level =
        place({.mesh = joined({inside_out(cube({0, 0, 0}, 4)), inside_out(cube({9, 0, 0}, 4))})});
    const ObjectId crate = place({.mesh = cube()});
    EXPECT_FALSE(collides_at(crate, {0, 0, 0}, level));
    EXPECT_TRUE(collides_at(crate, {4.5F, 0, 0}, level));
    EXPECT_TRUE(collides_at(crate, {4.5F, -2.2F, 0}, level)) << "partly within its bounds";
    EXPECT_FALSE(collides_at(crate, {4.5F, -3, 0}, level));
}

TEST_P(Collisions, WhatIsGoneCollidesWithNothing)
{
    const ObjectId a = place({.mesh = cube()});
    const ObjectId b = place({.mesh = cube()});
    world.remove(b);
    place({});
    EXPECT_FALSE(collision.collide(a, b));
    EXPECT_FALSE(collision.collide(a, a));
    EXPECT_TRUE(collision.pairs().empty());
}

TEST_P(Collisions, ASphereMeetsFacesEdgesAndCorners)
{
    const ObjectId post = place({.mesh = box({2.5F, 0, 0}, {3, 1, 1}), .scale = {2, 3, 1}});
    const auto sweep = [&](float y, float z, float radius = 0.5F) {
        return collision.sweep({{0, y, z}, {9, y, z}, radius}).value_or(Hit{});
    };
    EXPECT_NEAR(sweep(1, 0.5F).distance, 4.5, 1e-5);
    EXPECT_THAT(sweep(1, 0.5F).point, IsNear(Vec3(5, 1, 0.5F)));
    EXPECT_NEAR(sweep(1, 1.3F).distance, 4.6, 1e-5);
    EXPECT_THAT(sweep(1, 1.3F).normal, IsNear(Vec3(-0.8F, 0, 0.6F)));
    EXPECT_NEAR(sweep(3.3F, 1.3F).distance, 5 - std::sqrt(0.07), 1e-5);
    EXPECT_FALSE(sweep(3.4F, 1.4F));
    EXPECT_NEAR(sweep(1.5F, 0.5F, 0).distance, 5, 1e-5) << "a point, through the face's diagonal";
    EXPECT_FALSE(collision.sweep({{0, 1, 0.5F}, {4.4F, 1, 0.5F}, 0.5F}));
    EXPECT_FALSE(collision.sweep(
        {.from = {0, 1, 0.5F}, .to = {9, 1, 0.5F}, .radius = 0.5F, .ignore = post}));
    EXPECT_EQ(collision.sweep({{4.8F, 1, 0.5F}, {4.8F, 1, 0.5F}, 0.5F}).value().distance, 0);
}

TEST_P(Collisions, ABeamRightThroughTheRockOfALevelCollides)
{
    const ObjectId level =
        place({.mesh = joined({inside_out(cube({0, 0, 0}, 4)), inside_out(cube({9, 0, 0}, 4))})});
    const ObjectId beam = place({.mesh = box({0, 0, -20}, {0.2F, 0.2F, 20})});
    EXPECT_TRUE(collides_at(beam, {4.5F, 0, 0}, level));
    EXPECT_FALSE(collides_at(beam, {4.5F, 3, 0}, level));
}

TEST_P(Collisions, BoundsTouchWheneverSurfacesDo)
{
    const Mesh brick = box({0, 0, 0}, {0.1F, 1, 1});
    for (int i = 0; i < 82; ++i) {
        place({.mesh = brick, .position = {static_cast<float>(0.1 * i), 0, 0}});
    }
    EXPECT_EQ(collision.pairs().size(), 81U);
    EXPECT_EQ(collision.pairs({.bounds_only = true}).size(), 81U);
}

TEST_P(Collisions, ACapsuleMeetsABarWithItsSideOrItsEnd)
{
    place({.mesh = box({5, 1, -3}, {6, 1.1F, 3})});
    const auto sweep = [&](float y, const Vec3& half_axis) {
        return collision.sweep({{0, y, 0}, {9, y, 0}, 0.5F, half_axis}).value_or(Hit{});
    };
    EXPECT_NEAR(sweep(0.5F, {0, 1, 0}).distance, 4.5, 1e-5);
    EXPECT_THAT(sweep(0.5F, {0, 1, 0}).normal, IsNear(Vec3(-1, 0, 0)));
    EXPECT_NEAR(sweep(-0.3F, {0, 1, 0}).distance, 4.6, 1e-5);
    EXPECT_FALSE(sweep(-0.6F, {0, 1, 0}));
    EXPECT_NEAR(sweep(1, {2, 0, 0}).distance, 2.5, 1e-5) << "lengthwise";
    EXPECT_NEAR(sweep(1, {0, 0, 9}).distance, 4.5, 1e-5) << "parallel to its edges";
    EXPECT_NEAR(sweep(1, {1, -1, 0}).distance, 5 - std::sqrt(0.5), 1e-5) << "leaning";
}

TEST_P(Collisions, MovingByAContactsDepthLeavesTheShapeJustTouching)
{
    const ObjectId floor = place({.mesh = box({-9, -9, -9}, {9, 0, 9}), .scale = {-1, 1, 1}});
    for (const Vec3& half_axis :
         {Vec3(0, 0, 0), Vec3(0, 0.6F, 0), Vec3(1, -0.3F, 0.5F), Vec3(1, 0, 0)}) {
        for (const float height : {0.45F, 0.1F, 0.0F, -0.2F, -3.0F}) {
            const auto contacts = collision.contacts({{1, height, 2}, 0.5F, half_axis});
            ASSERT_EQ(contacts.size(), 1U);
            EXPECT_EQ(contacts[0].object, floor);
            EXPECT_THAT(contacts[0].normal, IsNear(Vec3(0, 1, 0)));
            EXPECT_NEAR(contacts[0].point.y(), 0, 1e-6);
            EXPECT_NEAR(height + contacts[0].depth, 0.5 + std::abs(half_axis.y()), 1e-5);
        }
    }
    const Contact at_edge = collision.contacts({{9.3F, 0.4F, 0}, 0.6F})[0];
    EXPECT_THAT(at_edge.normal, IsNear(Vec3(0.6F, 0.8F, 0)));
    EXPECT_NEAR(at_edge.depth, 0.1, 1e-5);
    EXPECT_TRUE(collision.contacts({{9.4F, 0.4F, 0}, 0.5F}).empty());
}

TEST_P(Collisions, ABoxOverlapsWhatItTouchesHoldsOrLiesIn)
{
    const ObjectId rock = place({.mesh = cube({0, 0, 0}, 4)});
    const auto overlaps = [&](const OrientedBox& box) {
        return std::ranges::count(collision.overlaps(box), rock) == 1;
    };
    EXPECT_TRUE(overlaps({{3, 0, 0}, {1, 1, 1}}));
    EXPECT_FALSE(overlaps({{3.3F, 0, 0}, {1, 1, 1}}));
    EXPECT_TRUE(overlaps({{3.3F, 0, 0}, {1, 1, 1}, rotation_from_degrees({0, 45, 0})}));
    EXPECT_FALSE(overlaps({{3, 0, 3}, {1, 1, 1}, rotation_from_degrees({0, 45, 0})}));
    EXPECT_TRUE(overlaps({{0, 0, 0}, {1, 1, 1}}));
    EXPECT_TRUE(overlaps({{0, 9, 0}, {20, 20, 20}}));
}

TEST_P(Collisions, PairsMayBeLimitedToARangeOrAView)
{
    const ObjectId floor = place({.mesh = box({-50, -1, -50}, {50, 0, 50})});
    const ObjectId ahead = place({.mesh = cube({0, 0, -10})});
    const ObjectId behind = place({.mesh = cube({0, 0, 10})});
    const auto only = [&](const PairSearch& search, ObjectId wanted) {
        return std::ranges::equal(collision.pairs(search), std::array{ObjectPair{floor, wanted}});
    };
    EXPECT_TRUE(only({.view = View{.position = {0, 1, 0}}}, ahead));
    EXPECT_TRUE(only({.range = Box(Vec3(-1, -1, 0), Vec3::Constant(infinity))}, behind));
    EXPECT_TRUE(collision.pairs({.range = Box()}).empty());
}

TEST_P(Collisions, AContactDoesNotJumpAsTheAxisSinksIn)
{
    place({.mesh = box({0, 0, 0}, {1, 0.5F, 1})});
    for (const float sunk : {-0.001F, 0.0F, 0.001F, 0.1F}) {
        const Contact lying =
            collision.contacts({{0.5F, 0.5F - sunk, 0.5F}, 0.3F, {0.6F, 0, 0}})[0];
        EXPECT_THAT(lying.normal, IsNear(Vec3(0, 1, 0)));
        EXPECT_NEAR(lying.depth, 0.3 + sunk, 1e-5);
        const Contact upright = collision.contacts({{sunk, 0.4F, 0.5F}, 0.3F, {0, 0.6F, 0}})[0];
        EXPECT_THAT(upright.normal, IsNear(Vec3(-1, 0, 0)));
        EXPECT_NEAR(upright.depth, 0.3 + sunk, 1e-5);
    }
}

TEST_P(Collisions, ABoxMayReachIntoALevelsRockFromOutside)
{
    place({.mesh = joined({inside_out(cube({0, 0, 0}, 4)), inside_out(cube({9, 0, 0}, 4))})});
    EXPECT_EQ(collision.overlaps({{4.5F, 2.5F, 0}, {1, 1, 1}}).size(), 1U);
    EXPECT_EQ(collision.overlaps({{4.5F, 3.5F, 0}, {1, 1, 1}}).size(), 0U);
}

} // namespace
} // namespace atrium::testing
