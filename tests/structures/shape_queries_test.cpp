// Sweeps, contacts and overlaps of every kind of shape. Every structure's answers pass through the
// same wide tests, so these compare them with geometry that is worked out in other ways.

#include <atrium/collision.hpp>
#include <atrium/error.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// The same shape as a sweep has, at rest somewhere.
Shape resting(const Sweep& sweep, const Vec3& place)
{
    if (sweep.hull.triangle_count() > 0) {
        return Hull{sweep.hull, place, sweep.rotation, sweep.scale};
    }
    if (sweep.half_size != Vec3::Zero()) {
        return OrientedBox{place, sweep.half_size, sweep.rotation};
    }
    return Capsule{place, sweep.radius, sweep.half_axis};
}

/// A sphere, a capsule, a box or a hull, from a tenth of `size` up to that.
Sweep any_shape(Dice& dice, float size)
{
    const auto some = [&] { return size * dice.between(0.1F, 0.5F); };
    const Rotation turn = rotation_from_degrees(dice.within(dice.one_in(3) ? 0 : 180));
    switch (dice.below(4)) {
    case 0:
        return {.radius = some()};
    case 1:
        return {.radius = some(), .half_axis = turn * Vec3(0, some(), 0)};
    case 2:
        return {.half_size = {some(), some(), some()}, .rotation = turn};
    default:
        return {
            .hull = cylinder(1, {0, 1, 0}), .rotation = turn, .scale = {some(), -some(), some()}};
    }
}

/// How far a shape reaches from its centre in a direction.
float reach_along(const Sweep& shape, const Vec3& direction)
{
    const Vec3 own = shape.rotation.inverse() * direction;
    float reach = shape.radius + std::abs(shape.half_axis.dot(direction)) +
                  shape.half_size.dot(own.cwiseAbs());
    for (const auto& part : shape.hull.parts()) {
        for (const Vec3& vertex : part->vertices) {
            reach = std::max(reach, vertex.cwiseProduct(shape.scale).dot(own));
        }
    }
    return reach;
}

/// Whether the shape, scaled about its centre, touches a triangle.
bool touches(const Sweep& shape, const toolkit::Point& centre, double scale,
             toolkit::PreciseTriangle triangle)
{
    const Eigen::Quaterniond back = shape.rotation.cast<double>().normalized().inverse();
    for (toolkit::Point& corner : triangle) {
        corner = back * (corner - centre) / scale;
    }
    if (shape.half_size != Vec3::Zero()) {
        return toolkit::triangle_touches_box(triangle, {-shape.half_size, shape.half_size});
    }
    if (shape.hull.triangle_count() == 0) {
        return toolkit::nearest_on_axis(triangle, toolkit::Point::Zero(),
                                        shape.half_axis.cast<double>())
                   .second <= shape.radius;
    }
    toolkit::Outline outline;
    for (const toolkit::Point& corner : triangle) {
        outline.emplace_back(corner.cwiseQuotient(shape.scale.cast<double>()));
    }
    const MeshPart& hull = *shape.hull.parts().front();
    for (std::uint32_t face = 0; face < hull.triangles.size() && !outline.empty(); ++face) {
        const auto [a, b, c] = hull.corners(face);
        outline = toolkit::clipped(
            outline, {(c - a).cross(b - a).cast<double>().normalized(), a.cast<double>()});
    }
    return !outline.empty();
}

class Shapes : public OnEachStructure {
protected:
    /// Whether the shape, scaled about its centre, touches any face of an object.
    bool touches_face(ObjectId id, const Sweep& shape, const toolkit::Point& centre, double scale)
    {
        const Object& object = *world.find(id);
        const MeshPart& part = *object.mesh.parts().front();
        const Eigen::Vector3d reach =
            Eigen::Vector3d(reach_along(shape, Vec3::UnitX()), reach_along(shape, Vec3::UnitY()),
                            reach_along(shape, Vec3::UnitZ())) *
            1.1;
        for (std::uint32_t i = 0; i < part.triangles.size(); ++i) {
            const auto [a, b, c] = toolkit::world_triangle(object, part, i);
            if (Eigen::AlignedBox3d(a).extend(b).extend(c).intersects(
                    {centre - reach, centre + reach}) &&
                (b - a).cross(c - a).norm() > 0 && touches(shape, centre, scale, {a, b, c})) {
                return true;
            }
        }
        return false;
    }

    /// A floor of 4 by 4 cubes round `origin`, in one object or in many.
    void lay_tiles(bool as_one, const Vec3& origin, const Rotation& turn, float overlap)
    {
        std::vector<Mesh> tiles;
        for (int i = 0; i < 16; ++i) {
            const int row = i / 4;
            const Vec3 low(i % 4 - 2, -1, row - 2);
            tiles.push_back(box(low, low + Vec3(1 + overlap, 1, 1 + overlap)));
        }
        for (const Mesh& mesh : as_one ? std::vector{joined(tiles)} : tiles) {
            world.add({.mesh = mesh, .position = origin, .rotation = turn});
        }
        world.build();
    }

    Collision collision = world.query<Collision>();
};
ON_EACH_STRUCTURE(Shapes);

TEST_P(Shapes, ASweepStopsAtTheFirstTouchAndOverlapsAgree)
{
    Dice dice(1);
    int hits = 0;
    int misses = 0;
    for (const auto& [size, away] : {std::pair(1.0F, 0.0F), {1e-3F, 0.0F}, {30.0F, 3000.0F}}) {
        const Vec3 origin = Vec3::Constant(away);
        const ObjectId id = place({.mesh = lumpy_ball(dice, 4),
                                   .position = origin,
                                   .rotation = rotation_from_degrees(dice.within(180)),
                                   .scale = size * Vec3(-1, 0.6F, 1.4F),
                                   .solid = false});
        for (int i = 0; i < 150; ++i) {
            Sweep sweep = any_shape(dice, size);
            sweep.from = origin + dice.within(2 * size);
            sweep.to = origin + dice.within(2 * size);
            const toolkit::Point from = sweep.from.cast<double>();
            const Eigen::Vector3d move = sweep.to.cast<double>() - from;
            const bool starts_on = touches_face(id, sweep, from, 1);
            EXPECT_EQ(collision.overlaps(resting(sweep, sweep.from)).size(), starts_on ? 1U : 0U);
            EXPECT_EQ(collision.contacts(resting(sweep, sweep.from)).size(), starts_on ? 1U : 0U);

            const auto hit = collision.sweep(sweep);
            const double share = hit ? hit->distance / move.norm() : 1;
            (hit ? hits : misses) += 1;
            for (int step = 1; step <= 8 && share > 0; ++step) {
                ASSERT_FALSE(touches_face(id, sweep, from + share * step / 8 * move, 0.998)) << i;
            }
            if (hit) {
                ASSERT_TRUE(touches_face(id, sweep, from + share * move, 1.001)) << i;
                const auto corners = toolkit::world_triangle(
                    *world.find(id), *world.find(id)->mesh.parts().front(), hit->triangle);
                const auto point =
                    toolkit::point_at(corners, {1 - hit->u - hit->v, hit->u, hit->v});
                EXPECT_LT((point - hit->point.cast<double>()).norm(), 1e-4 * size);
                EXPECT_NEAR(hit->normal.norm(), 1, 1e-5);
            }
            if (hit && share > 0) {
                const Vec3 to_centre =
                    (from + share * move - hit->point.cast<double>()).cast<float>();
                EXPECT_NEAR(hit->normal.dot(to_centre), reach_along(sweep, -hit->normal),
                            1e-3 * size);
            }
        }
        world.remove(id);
    }
    EXPECT_GT(hits, 150);
    EXPECT_GT(misses, 50);
}

TEST_P(Shapes, WhatASweepSetsDownSlidesAndRisesFreely)
{
    Dice dice(2);
    for (const float away : {0.0F, 700.0F}) {
        const Vec3 origin = Vec3::Constant(away);
        const Rotation turn = rotation_from_degrees(dice.within(away > 0 ? 30 : 0));
        const Vec3 up = turn * Vec3::UnitY();
        lay_tiles(away > 0, origin, turn, 0);
        for (int i = 0; i < 100; ++i) {
            Sweep sweep = any_shape(dice, 0.8F);
            const Vec3 spot = dice.within(1).cwiseProduct(Vec3(1, 0, 1));
            const auto move = [&](const Vec3& from, const Vec3& to) {
                sweep.from = from;
                sweep.to = to;
                return collision.sweep(sweep);
            };
            const Vec3 start = origin + turn * spot + 3 * up;
            const Vec3 rest = start - move(start, start - 4 * up).value().distance * up;
            const Vec3 along = turn * dice.within(1).cwiseProduct(Vec3(1, 0, 1));
            EXPECT_FALSE(move(rest, rest + along)) << i;
            EXPECT_FALSE(move(rest, rest + along + up)) << i;
            EXPECT_FALSE(move(rest, rest)) << i;
            const Hit down = move(rest, rest + along - up).value();
            EXPECT_LT(down.distance, 1e-3F);
            EXPECT_GT(down.normal.dot(up), 0.999F) << i;
        }
    }
}

TEST_P(Shapes, TheSeamsOfATiledFloorPushStraightUp)
{
    Dice dice(3);
    for (int floor = 0; floor < 6; ++floor) {
        const Vec3 origin(20 * floor, 0, 0);
        const Rotation turn = rotation_from_degrees(dice.within(floor < 4 ? 0 : 40));
        const Vec3 up = turn * Vec3::UnitY();
        lay_tiles(floor % 2 == 0, origin, turn, floor / 2 == 1 ? 0.1F : 0);
        for (int i = 0; i < 80; ++i) {
            Sweep sweep = any_shape(dice, 0.6F);
            const float reach = reach_along(sweep, -up);
            const float depth = reach * dice.between(0.02F, 1.2F);
            const Vec3 spot = dice.on_grid(1) + dice.within(dice.one_in(3) ? 0 : 0.1F);
            sweep.from = sweep.to = origin + turn * Vec3(spot.x(), reach - depth, spot.z());
            SCOPED_TRACE(std::to_string(floor) + " " + std::to_string(i));
            for (const ContactMode mode : {ContactMode::deepest, ContactMode::all}) {
                const auto contacts = collision.contacts(resting(sweep, sweep.from), mode);
                ASSERT_FALSE(contacts.empty());
                for (const Contact& contact : contacts) {
                    EXPECT_LT((contact.normal - up).norm(), 2e-3F);
                }
                EXPECT_NEAR(std::ranges::max(contacts, {}, &Contact::depth).depth, depth, 1e-3);
                EXPECT_TRUE(floor % 2 == 1 || contacts.size() == 1);
            }
            EXPECT_LT((collision.sweep(sweep).value().normal - up).norm(), 2e-3F);
        }
    }
}

TEST_P(Shapes, ABoxThatRestsAgainstASeamIsStoppedByTheFloor)
{
    for (const bool as_one : {false, true}) {
        const Vec3 origin(as_one ? 20 : 0, 0, 0);
        lay_tiles(as_one, origin, Rotation::Identity(), 0);
        for (Sweep sweep :
             {Sweep{.half_size = Vec3::Constant(0.25F)}, Sweep{.hull = cube({0, 0, 0}, 0.5F)}}) {
            for (const float fall : {0.001F, 0.1F, 1.0F, 10.0F}) {
                sweep.from = origin + Vec3(-0.25F, 0.25F, 0.5F);
                sweep.to = sweep.from + Vec3(1, -fall, 0);
                EXPECT_THAT(collision.sweep(sweep).value().normal, IsNear(Vec3(0, 1, 0))) << fall;
            }
        }
    }
}

TEST_P(Shapes, ABallThatIsJustUnderASeamIsPushedStraightUp)
{
    Dice dice(6);
    for (const bool as_one : {false, true}) {
        const Vec3 origin(as_one ? 20 : 0, 0, 0);
        lay_tiles(as_one, origin, Rotation::Identity(), 0);
        for (int i = 0; i < 400; ++i) {
            // Its centre is just under the floor, or else its lowest point is.
            const float depth = std::pow(10.0F, dice.between(-4, -2.5F)) + (i % 2 == 0 ? 0.3F : 0);
            const Vec3 beside = dice.within(dice.one_in(2) ? 0 : 2e-3F);
            const Vec3 centre =
                origin + Vec3(beside.x(), 0.3F - depth, dice.one_in(2) ? 0.5F : beside.z());
            const auto contacts = collision.contacts({centre, 0.3F}, ContactMode::all);
            ASSERT_FALSE(contacts.empty());
            for (const Contact& contact : contacts) {
                EXPECT_LT((contact.normal - Vec3::UnitY()).norm(), 5e-3F) << i;
            }
            const Sweep along{.from = centre, .to = centre + dice.within(1), .radius = 0.3F};
            EXPECT_LT((collision.sweep(along).value().normal - Vec3::UnitY()).norm(), 5e-3F) << i;
        }
    }
}

TEST_P(Shapes, ABoxThatBarelyEntersARoundThingHasAShallowContact)
{
    Dice dice(4);
    constexpr float entered = 0.02F;
    for (const Mesh& mesh : {sphere(1), cylinder(1, {0, 1, 0})}) {
        const ObjectId id = place({.mesh = mesh});
        for (int i = 0; i < 500; ++i) {
            const Sweep sweep{.from = 8 * dice.within(1).normalized(),
                              .to = dice.within(0.5F),
                              .half_size = Vec3::Constant(1.3F) + dice.within(0.7F),
                              .rotation = rotation_from_degrees(dice.within(180))};
            const float travel = collision.sweep(sweep).value().distance + entered;
            const Vec3 place = sweep.from + travel * (sweep.to - sweep.from).normalized();
            const auto contacts = collision.contacts(resting(sweep, place), ContactMode::all);
            ASSERT_FALSE(contacts.empty());
            EXPECT_LT(contacts.front().depth, 10 * entered) << i;
        }
        world.remove(id);
    }
}

TEST_P(Shapes, SlidingWhereverSweepsAreClearNeverTrapsAShape)
{
    Dice dice(5);
    place({.mesh = box({-500, -1, -500}, {500, 0, 500})});
    for (int i = 0; i < 20; ++i) {
        Sweep sweep = any_shape(dice, 0.8F);
        sweep.from = Vec3(300, 2, 0);
        sweep.to = Vec3(300, 0, 0);
        sweep.from.y() -= collision.sweep(sweep).value().distance;
        for (int step = 0; step < 200; ++step) {
            // Toward the origin, rounding is smaller, and so is the tolerance.
            sweep.to = sweep.from - Vec3(0.5F, dice.between(0, 1e-5F), 0);
            if (!collision.sweep(sweep)) {
                sweep.from = sweep.to;
            }
            sweep.to = sweep.from + Vec3::UnitY();
            ASSERT_FALSE(collision.sweep(sweep)) << i << " " << step;
        }
    }
}

TEST_P(Shapes, ACornerGivesAContactForEachFace)
{
    place({.mesh = inside_out(box({0, 0, 0}, {5, 3, 5}))});
    const Vec3 centre(0.2F, 0.1F, 0.25F);
    for (const Shape& shape : {Shape(Capsule{centre, 0.3F}),
                               Shape(Capsule{centre + Vec3(0, 0.5F, 0), 0.3F, {0, 0.5F, 0}}),
                               Shape(OrientedBox{centre, Vec3::Constant(0.3F)}),
                               Shape(Hull{cube({0, 0, 0}, 0.6F), centre})}) {
        const auto contacts = collision.contacts(shape, ContactMode::all);
        ASSERT_EQ(contacts.size(), 3U);
        EXPECT_THAT(contacts[0].depth * contacts[0].normal, IsNear(Vec3(0, 0.2F, 0)));
        EXPECT_THAT(contacts[1].depth * contacts[1].normal, IsNear(Vec3(0.1F, 0, 0)));
        EXPECT_THAT(contacts[2].depth * contacts[2].normal, IsNear(Vec3(0, 0, 0.05F)));
        ASSERT_EQ(collision.contacts(shape).size(), 1U);
        EXPECT_NEAR(collision.contacts(shape)[0].depth, 0.2, 1e-5);
    }
}

TEST_P(Shapes, AThinWallAndWhatLiesBehindItPushOneWay)
{
    place({.mesh = box({0, -5, -5}, {0.02F, 5, 5})});
    place({.mesh = box({0.005F, 0.1F, 0.1F}, {1, 1, 1})});
    const auto contacts = collision.contacts({{-0.1F, 0, 0}, 0.3F}, ContactMode::all);
    ASSERT_EQ(contacts.size(), 2U);
    EXPECT_THAT(contacts[0].depth * contacts[0].normal, IsNear(Vec3(-0.2F, 0, 0)));
    EXPECT_THAT(contacts[1].normal, IsNear(Vec3(-1, 0, 0)));
}

TEST_P(Shapes, AWallThatStandsOnAFloorPushesOnlySideways)
{
    place({.mesh = box({0, -1, 0}, {9, 0, 9})});
    const ObjectId wall = place({.mesh = box({4, 0, 0}, {4.2F, 3, 4})});
    for (const Shape& shape : {Shape(Capsule{{3.9F, 0.1F, 2}, 0.25F}),
                               Shape(OrientedBox{{3.9F, 0.2F, 2}, Vec3::Constant(0.25F)})}) {
        const auto contacts = collision.contacts(shape, ContactMode::all);
        ASSERT_EQ(contacts.size(), 2U);
        EXPECT_THAT(contacts[0].normal, IsNear(Vec3(0, 1, 0)));
        EXPECT_EQ(contacts[1].object, wall);
        EXPECT_THAT(contacts[1].depth * contacts[1].normal, IsNear(Vec3(-0.15F, 0, 0)));
    }
}

TEST_P(Shapes, AShapeDeepInOverlappingSolidsIsNotPushedByABuriedFace)
{
    MeshPart bottomless = part_of(box({0.2F, -4, -1}, {2, -1, 1}));
    const Mesh closed(bottomless.vertices, bottomless.triangles);
    bottomless.triangles.erase(bottomless.triangles.begin() + 4, bottomless.triangles.begin() + 6);
    for (const Mesh& inner : {closed, Mesh(bottomless.vertices, bottomless.triangles)}) {
        const ObjectId id = place({.mesh = joined({box({-9, -9, -9}, {9, 0, 9}), inner})});
        const auto contacts = collision.contacts({{0, -2, 0}, 0.3F}, ContactMode::all);
        ASSERT_EQ(contacts.size(), 1U);
        EXPECT_THAT(contacts[0].depth * contacts[0].normal, IsNear(Vec3(0, 2.3F, 0)));
        world.remove(id);
    }
}

TEST_P(Shapes, ABoxRestsOnThePeakOfARoundThing)
{
    place({.mesh = sphere(1)});
    const auto contacts = collision.contacts(
        {.center = {0.2F, 1.48F, 0.1F}, .half_size = {0.5F, 0.5F, 0.5F}}, ContactMode::all);
    ASSERT_EQ(contacts.size(), 1U);
    EXPECT_THAT(contacts[0].depth * contacts[0].normal, IsNear(Vec3(0, 0.02F, 0)));
    EXPECT_LT((contacts[0].point - Vec3(0, 1, 0)).norm(), 1e-3F);
}

TEST_P(Shapes, ASweepThatEndsOnAWallHitsIt)
{
    place({.mesh = box({5, -3, -3}, {6, 3, 3})});
    for (Sweep sweep : {Sweep{.radius = 0.5F}, Sweep{.half_size = Vec3::Constant(0.5F)},
                        Sweep{.half_size = {0.5F, 0, 0}}, Sweep{.hull = cube()}}) {
        sweep.to = {4.5F, 0, 0};
        EXPECT_EQ(collision.sweep(sweep).value().distance, 4.5F);
        sweep.to = {4.499F, 0, 0};
        EXPECT_FALSE(collision.sweep(sweep));
    }
}

TEST_P(Shapes, SeveralObjectsMayBeIgnoredSinglyAndInBatches)
{
    std::vector<ObjectId> ids;
    for (const float x : {2.0F, 4.0F, 6.0F}) {
        ids.push_back(place({.mesh = cube({x, 0, 0})}));
    }
    const std::array two{ids[1], ids[0]};
    EXPECT_EQ(collision.sweep({.to = {9, 0, 0}, .radius = 0.1F, .ignore = two}).value().object,
              ids[2]);
    EXPECT_FALSE(collision.sweep({.to = {9, 0, 0}, .hull = cube(), .ignore = ids}));
    const std::vector<Shape> shapes{Capsule{.radius = 9, .ignore = two},
                                    OrientedBox{.half_size = {9, 1, 1}, .ignore = two},
                                    Hull{.mesh = cube(), .scale = {20, 1, 1}, .ignore = two}};
    std::vector<ObjectId> found;
    collision.overlaps(shapes, [&](std::size_t /*index*/, std::span<const ObjectId> objects) {
        found.insert(found.end(), objects.begin(), objects.end());
    });
    collision.contacts(shapes, [&](std::size_t /*index*/, std::span<const Contact> contacts) {
        std::ranges::transform(contacts, std::back_inserter(found), &Contact::object);
    });
    const Capsule alone{.center = Vec3::Constant(99), .radius = 1};
    collision.contacts({&alone, 1}, [](std::size_t /*index*/, std::span<const Contact> contacts) {
        EXPECT_TRUE(contacts.empty());
    });
    EXPECT_EQ(found, std::vector(6, ids[2]));
    static_assert(!std::is_convertible_v<std::vector<ObjectId>, IgnoredObjects>, "it would dangle");
}

TEST_P(Shapes, ABadShapeThrowsOrTouchesNothing)
{
    place({.mesh = cube()});
    EXPECT_THROW((void)collision.sweep({.radius = 1, .half_size = {1, 1, 1}}), Error);
    EXPECT_THROW((void)collision.sweep({.half_size = {1, 1, 1}, .hull = cube()}), Error);
    EXPECT_THROW((void)collision.overlaps(Hull{}), Error);
    EXPECT_THROW((void)collision.overlaps(Hull{inside_out(cube())}), Error);
    EXPECT_THROW((void)collision.contacts(Hull{joined({cube(), cube({2, 0, 0})})}), Error);
    EXPECT_THROW((void)collision.contacts(Hull{.mesh = cube(), .scale = {1, 0, 1}}), Error);
    const float nan = std::numeric_limits<float>::quiet_NaN();
    for (const Sweep& sweep :
         {Sweep{.radius = -1}, Sweep{.radius = nan}, Sweep{.radius = infinity},
          Sweep{.from = {nan, 0, 0}, .radius = 1}, Sweep{.radius = 1, .half_axis = {0, nan, 0}},
          Sweep{.half_size = {1, -1, 1}}, Sweep{.half_size = {1, 1, nan}},
          Sweep{.half_size = {1, 1, 1}, .rotation = {0, 0, 0, 0}},
          Sweep{.hull = cube(), .rotation = {0, 0, 0, 0}},
          Sweep{.hull = cube(), .scale = {1, nan, 1}}}) {
        EXPECT_FALSE(collision.sweep(sweep));
        EXPECT_TRUE(collision.contacts(resting(sweep, sweep.from)).empty());
        EXPECT_TRUE(collision.overlaps(resting(sweep, sweep.from)).empty());
    }
}

} // namespace
} // namespace atrium::testing
