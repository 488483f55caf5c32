#include <atrium/ray_shooting.hpp>

#include "on_each.hpp"
#include "shapes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

class Rays : public OnEachStructure {
protected:
    std::vector<float> crossings(const Vec3& origin, const Vec3& direction)
    {
        std::vector<float> distances;
        std::ranges::transform(rays.all({origin, direction}), std::back_inserter(distances),
                               &Hit::distance);
        return distances;
    }

    RayShooting rays = world.query<RayShooting>();
};
ON_EACH_STRUCTURE(Rays);

template <class Handle>
constexpr bool lists_hits = requires(Ray ray) { std::declval<Handle>().all(ray); };
static_assert(lists_hits<RayShooting&> && !lists_hits<RayShooting>,
              "the list lies in the handle, so a temporary's would dangle");

TEST_P(Rays, AHitIsDescribedInWorldSpace)
{
    const Mesh ramp({{1, 0, -1}, {0, 1, -1}, {0, 1, 1}, {1, 0, 1}}, {{0, 1, 2}, {0, 2, 3}});
    const ObjectId id = place({.mesh = joined({cube({0, 0, 9}), ramp}),
                               .material = "wood",
                               .scale = {4, 3, 1},
                               .user_data = 77});
    const Hit hit = rays.closest({4, 3, 0.5F}, {-3, -4, 0}).value();
    EXPECT_EQ(hit.object, id);
    EXPECT_EQ(hit.user_data, 77U);
    EXPECT_EQ(hit.material, world.material_id("wood"));
    EXPECT_NEAR(hit.distance, 2.4, 1e-6);
    EXPECT_THAT(hit.normal, IsNear(Vec3(0.6F, 0.8F, 0)));
    EXPECT_THAT(hit.point, IsNear(Vec3(2.56F, 1.08F, 0.5F)));
    ASSERT_EQ(std::pair(hit.part, hit.triangle), std::pair(1U, 1U));
    const auto [a, b, c] = ramp.parts()[0]->corners(1);
    EXPECT_THAT(world.find(id)->to_world(a + hit.u * (b - a) + hit.v * (c - a)), IsNear(hit.point));
}

TEST_P(Rays, FindEachOfAFewTrianglesThatLieFarApart)
{
    for (std::uint32_t count = 1; count <= 9; ++count) {
        const auto scattered = [&](float depth) {
            MeshPart part;
            for (std::uint32_t i = 0; i < count; ++i) {
                const auto x = static_cast<float>(10 * i);
                part.vertices.insert(part.vertices.end(),
                                     {{x, 0, depth}, {x + 1, 0, depth}, {x, 1, depth}});
                part.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
            }
            return Mesh(part.vertices, part.triangles);
        };
        const ObjectId id = place({.mesh = scattered(1)});
        for (const float depth : {1.0F, 2.0F}) {
            for (std::uint32_t i = 0; i < count; ++i) {
                EXPECT_THAT(crossings({static_cast<float>(10 * i) + 0.2F, 0.2F, 0}, {0, 0, 1}),
                            ::testing::ElementsAre(depth));
            }
            world.rebuild(id, scattered(2));
            world.build();
        }
        world.remove(id);
    }
}

TEST_P(Rays, MirroringKeepsTheOutsideOutside)
{
    place({.mesh = cube({-3, 0, 0}), .scale = {-1, 1, 1}});
    EXPECT_EQ(rays.closest({0, 0, 0}, {1, 0, 0}).value().normal, Vec3(-1, 0, 0));
}

TEST_P(Rays, PassAirIgnoredObjectsAndOtherLayers)
{
    place({.mesh = cube({1, 0, 0}), .material = "air"});
    const ObjectId self = place({.mesh = cube()});
    const ObjectId glass = place({.mesh = cube({3, 0, 0}), .layers = 2});
    const ObjectId wall = place({.mesh = cube({5, 0, 0})});
    Ray ray{.origin = {0, 0, 0}, .direction = {1, -0.0F, 0}, .ignore = self};
    EXPECT_EQ(rays.closest(ray).value().object, glass);
    ray.layers = 1;
    EXPECT_EQ(rays.closest(ray).value().object, wall);
    ray.max_distance = 4.5F;
    EXPECT_TRUE(rays.any(ray)) << "touching counts";
    ray.max_distance = 4.49F;
    EXPECT_FALSE(rays.any(ray));
}

TEST_P(Rays, CoplanarFacesTieAndTheOlderWins)
{
    const ObjectId freed = place({.mesh = cube()});
    const ObjectId older = place({.mesh = box({5.1F, -3, -3}, {6, 4, 3.3F})});
    world.remove(freed);
    place({.mesh = box({5.1F, -700, -11}, {7, 3, 400})});
    Dice dice(1);
    for (int i = 0; i < 300; ++i) {
        ASSERT_EQ(rays.closest(dice.within(1), Vec3(9, 0, 0) + dice.within(1)).value().object,
                  older);
    }
}

TEST_P(Rays, NoneLeaksThroughAVertexOrAnEdge)
{
    Dice dice(2);
    const ObjectId id = place({.mesh = lumpy_ball(dice, 12),
                               .position = {17.3F, -4.1F, 9.9F},
                               .rotation = rotation_from_degrees({11, 47, 83}),
                               .scale = {3, 0.7F, -2}});
    const Object& ball = *world.find(id);
    const MeshPart& part = *ball.mesh.parts()[0];
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        const auto [a, b, c] = part.corners(triangle);
        for (const Vec3& target : {a, Vec3((a + b) / 2), Vec3((2 * b + c) / 3)}) {
            const Vec3 way = ball.to_world(target) - ball.position;
            ASSERT_THAT(crossings(ball.position, way),
                        ::testing::ElementsAre(::testing::FloatNear(way.norm(), 1e-4F)));
        }
    }
}

TEST_P(Rays, ACrossingAtAnEdgeOrCornerIsListedOnce)
{
    using ::testing::ElementsAre;
    place({.mesh = box({0, 0, 0}, {2, 2, 2})});
    EXPECT_THAT(crossings({-1, 1, 1}, {1, 0, 0}), ElementsAre(1, 3));
    EXPECT_THAT(crossings({-1, 2, 1}, {1, 0, 0}), ElementsAre(1, 3)) << "along a face";
    EXPECT_EQ(crossings({-1, -1, -1}, {1, 1, 1}).size(), 2U);
    EXPECT_EQ(crossings({-1, 1, 1}, {1, 1, 0}).size(), 1U) << "grazing an edge";
}

TEST_P(Rays, SmallAndLargeTrianglesAreHitPrecisely)
{
    place({.mesh = Mesh({{0, 5, 0}, {1e-6F, 5, 0}, {0, 5, 1e-6F}}, {{0, 1, 2}})});
    place({.mesh = Mesh({{-4000, -4000, 3000}, {4000, 4000, 3000}, {0, 0, -5000}}, {{0, 1, 2}})});
    EXPECT_EQ(rays.closest({2e-7F, 6, 2e-7F}, {0, -1, 0}).value().distance, 1);
    EXPECT_NEAR(rays.closest({0, 0.125F, 0}, {1, 0, 63}).value().point.z(), 7.875, 1e-5);
}

TEST_P(Rays, PilesAndTrianglesWithoutAreaDoNoHarm)
{
    const std::vector<Vec3> corners{{0, 0, 0}, {0, 0, 4}, {4, 0, 0}, {2, 0, 2}};
    std::vector<Triangle> pile{{1, 2, 2}, {1, 3, 2}, {3, 3, 3}};
    pile.resize(1000, {0, 1, 2});
    const Mesh mesh(corners, pile);
    const ObjectId first = world.add({.mesh = mesh});
    for (int i = 0; i < 100; ++i) {
        place({.mesh = mesh});
    }
    const Hit hit = rays.closest({2, 1, 2}, {0, -1, 0}).value();
    EXPECT_EQ(std::pair(hit.object, hit.triangle), std::pair(first, 3U));
    EXPECT_FALSE(rays.closest({3, 1, 3}, {0, -1, 0}));
}

TEST_P(Rays, ObjectsOfEverSmallerSizesStillFit)
{
    const Mesh mesh = cube({1.5F, 0, 0});
    std::vector<float> sizes;
    for (int power = 26; power > -26; --power) {
        sizes.push_back(std::ldexp(1.0F, power));
        place({.mesh = mesh, .scale = Vec3::Constant(sizes.back())});
    }
    for (const float size : sizes) {
        EXPECT_EQ(rays.closest({1.5F * size, size, 0}, {0, -1, 0}).value().distance, size / 2);
    }
}

TEST_P(Rays, ThatMakeNoSenseHitNothing)
{
    place({.mesh = cube()});
    const float nan = std::nanf("");
    EXPECT_FALSE(rays.closest({0, 0, 0}, {0, 0, 0}));
    EXPECT_FALSE(rays.closest({nan, 0, 0}, {1, 0, 0}));
    EXPECT_FALSE(rays.closest({0, 0, 0}, {infinity, 0, 0}));
    EXPECT_FALSE(rays.closest({0, 0, 0}, {1, 0, 0}, nan));
    EXPECT_TRUE(rays.closest({0, 0, 0}, {1e-30F, 0, 0}));
    std::array<Ray, 2> two;
    std::array<Hit, 1> one;
    EXPECT_THAT([&] { rays.closest(two, one); }, refuses("batch of 2"));
}

TEST_P(Rays, ScaledFacesTieAndAreTouched)
{
    for (int size = 1; size <= 50; ++size) {
        const Vec3 corner = Vec3::Constant(static_cast<float>(size));
        const ObjectId scaled = place({.mesh = box({0, 0, 0}, {1, 1, 1}), .scale = corner});
        const Vec3 on_face(corner.x(), 0.25F, 0.5F);
        EXPECT_TRUE(rays.any({on_face, {1, 0, 0}})) << size;
        EXPECT_TRUE(rays.any({on_face + Vec3(2, 0, 0), {-1, 0, 0}, 2})) << size;
        const ObjectId plain = place({.mesh = box({0, 0, 0}, corner)});
        EXPECT_EQ(rays.closest(on_face + Vec3(2, 0, 0), {-1, 0, 0}).value().object, scaled) << size;
        world.remove(scaled);
        world.remove(plain);
    }
}

TEST_P(Rays, TheDiagonalsOfAThinSlabAreTwoCrossings)
{
    place({.mesh = box({0, -500, -500}, {0.003F, 500, 500})});
    EXPECT_EQ(crossings({-1, 0, 0}, {1, 0, 0}).size(), 2U);
}

} // namespace
} // namespace atrium::testing
