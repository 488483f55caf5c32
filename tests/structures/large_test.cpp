// What only large meshes, large batches and crowds reach: work that is shared among threads,
// refits, deep trees, and the pairs that are kept from frame to frame.

#include <atrium/container.hpp>

#include "answers.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

class Large : public ::testing::Test {
protected:
    ObjectId add(const ObjectSettings& settings)
    {
        tested.world.add(settings);
        return oracle.world.add(settings);
    }

    template <class Edit>
    void frame(const Edit& edit)
    {
        for (World* world : {&tested.world, &oracle.world}) {
            edit(*world);
            world->build();
        }
    }

    void build()
    {
        frame([](World& /*world*/) {});
    }

    std::vector<Ray> scattered(int count, float reach)
    {
        std::vector<Ray> rays(count);
        for (Ray& ray : rays) {
            ray = {dice.within(reach), dice.within(1)};
        }
        return rays;
    }

    void compare_rays_and_points(float reach)
    {
        const std::vector<Ray> rays = scattered(60, reach);
        EXPECT_GT(compare_batch(tested.rays, oracle.rays, rays), 5);
        for (const Ray& ray : std::span(rays).first(6)) {
            EXPECT_EQ(facts(tested.rays.all(ray)), facts(oracle.rays.all(ray)));
            EXPECT_EQ(facts(tested.proximity.around({ray.origin})),
                      facts(oracle.proximity.around({ray.origin})));
        }
    }

    Answerer tested{"bvh"};
    Answerer oracle{"brute_force"};
    Dice dice{5};
};

TEST_F(Large, AMeshThatIsBuiltInBranchesAgreesWithTheOracle)
{
    add({.mesh = lumpy_ball(dice, 70)});
    build();
    compare_rays_and_points(1.3F);
    // The first sees a few triangles, and the second too many for a packet.
    for (const float step : {1e-3F, 3e-2F}) {
        const auto rays = fan({{0, 0.1F, 3}, {0, 0, -1}}, {step, 0, 0}, {0, step, 0}, 64);
        EXPECT_EQ(compare_batch(tested.rays, oracle.rays, rays), 64);
    }
}

TEST_F(Large, ABatchThatThreadsShareEqualsSingleRays)
{
    Answerer generic("octree");
    for (World* world : {&tested.world, &generic.world}) {
        world->add({.mesh = inside_out(cube({0, 0, 0}, 3))});
        world->add({.mesh = cube(), .rotation = rotation_from_degrees({10, 20, 30})});
        world->build();
    }
    const std::vector<Ray> rays = scattered(2500, 2);
    EXPECT_GT(compare_batch(tested.rays, generic.rays, rays), 1000);
    EXPECT_GT(compare_batch(generic.rays, tested.rays, rays), 1000);
}

TEST_F(Large, ABatchMayHoldBadRaysAndRaysThatOutgrowTheirStack)
{
    // Every box holds every ray's origin, so each step leaves seven children waiting.
    std::vector<Mesh> shells;
    shells.reserve(600);
    for (int i = 0; i < 600; ++i) {
        shells.push_back(i < 599 ? cube(dice.within(0.1F), 4) : lumpy_ball(dice, 4));
    }
    const Mesh nested = joined(shells);
    for (int i = 0; i < 600; ++i) {
        add({.mesh = i % 300 == 0 ? nested : shells[i], .position = dice.within(0.1F)});
    }
    build();
    std::vector<Ray> rays = fan({{0, 0, 0}, {0, 0, -1}}, {1e-3F, 0, 0}, {0, 1e-3F, 0}, 64);
    rays[3].direction.setZero();
    rays[9].max_distance = -1;
    rays[20].direction.x() = std::nanf("");
    rays[30].direction *= 1e20F;
    EXPECT_EQ(compare_batch(tested.rays, oracle.rays, rays), 61);
}

TEST_F(Large, ADeformedMeshKeepsItsTreeUntilThatWouldBeSlow)
{
    const auto bytes = [&] { return tested.world.service<Container>().report().front().bytes; };
    Mesh mesh = lumpy_ball(dice, 24);
    const ObjectId id = add({.mesh = mesh});
    const auto deform = [&](float reach) {
        mesh = shaken(mesh, dice, reach);
        frame([&](World& world) { world.rebuild(id, mesh); });
        compare_rays_and_points(1.3F);
    };
    build();
    // Until the top level has all its copies.
    for (int i = 0; i < 3; ++i) {
        deform(0.005F);
    }
    const std::size_t refitted = bytes();
    deform(0.01F);
    EXPECT_EQ(bytes(), refitted);
    deform(1);
    EXPECT_NE(bytes(), refitted);
}

TEST_F(Large, FacesThatOnlyMetByPositionMayComeApart)
{
    const std::vector<Triangle> triangles{{0, 1, 2}, {3, 4, 5}};
    std::vector<Vec3> corners{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    const ObjectId id = add({.mesh = Mesh(corners, triangles)});
    build();
    corners[3].z() = corners[4].z() = 0.01F;
    frame([&](World& world) { world.rebuild(id, Mesh(corners, triangles)); });
    EXPECT_NEAR(tested.rays.closest({0.4F, 0.6F, 1}, {0, 0, -1}).value().distance, 0.992, 1e-6);
}

class ManyParts : public Large, public ::testing::WithParamInterface<const char*> {};

TEST_P(ManyParts, OneMayBeReplacedByOneElsewhere)
{
    World& world = tested.world;
    world.bind("all", GetParam());
    std::vector<Mesh> parts(40);
    std::ranges::generate(parts, [&] { return cube(dice.within(5)); });
    const ObjectId id = world.add({.mesh = joined(parts)});
    world.build();
    parts[17] = cube({50, 0, 0});
    world.rebuild(id, joined(parts));
    world.build();
    EXPECT_EQ(tested.rays.closest({50, 9, 0}, {0, -1, 0}).value().part, 17);
}

INSTANTIATE_TEST_SUITE_P(On, ManyParts, ::testing::Values("bvh", "octree"),
                         [](const auto& each) { return each.param; });

TEST_F(Large, MeshesThatGrazeCollideAsTheOracleSays)
{
    const ObjectId still = add({.mesh = lumpy_ball(dice, 6), .scale = {1, 0.5F, -2}});
    const ObjectId moving = add({.mesh = joined({lumpy_ball(dice, 4), cube({0, 1, 0})})});
    for (int pose = 0; pose < 8; ++pose) {
        const Rotation rotation = rotation_from_degrees(dice.within(180));
        const Vec3 way = dice.within(1).normalized();
        // Halving, to where they part.
        float distance = 0;
        for (float step = 4; step > 1e-7F; step /= 2) {
            frame([&](World& world) {
                world.update(moving, {.position = way * (distance + step), .rotation = rotation});
            });
            const bool touch = oracle.collision.collide(still, moving);
            ASSERT_EQ(tested.collision.collide(still, moving), touch) << pose << " " << step;
            distance += touch ? step : 0;
        }
        EXPECT_GT(distance, 1);
    }
}

TEST_F(Large, AFewThatDriftAndShrinkAmongManyAreStillFound)
{
    std::vector<ObjectId> ids(100);
    std::ranges::generate(ids, [&] { return add({.mesh = cube(), .position = dice.within(6)}); });
    for (int step = 0; step < 120 && !HasFailure(); ++step) {
        std::vector<Ray> rays;
        for (int i = 0; i < 4; ++i) {
            const float pace = 0.01F * static_cast<float>(1 << i) * (step % 50 < 40 ? 1.0F : -1.0F);
            const Vec3 place = oracle.world.find(ids[i])->position + Vec3(pace, pace / 2, -pace);
            const ObjectUpdate update{.position = place,
                                      .scale = Vec3::Constant(step % 30 < 20 ? 1.0F : 0.3F)};
            tested.world.update(ids[i], update);
            oracle.world.update(ids[i], update);
            for (int corner = 0; corner < 8; ++corner) {
                const Box near = oracle.world.find(ids[i])->bounds;
                const Vec3 out = near.corner(static_cast<Box::CornerType>(corner)) - place;
                rays.push_back({place + 1.01F * out, -out, 0.05F});
            }
        }
        build();
        EXPECT_GT(compare_batch(tested.rays, oracle.rays, rays), 24);
    }
}

TEST_F(Large, PairsThatAreKeptFromFrameToFrameEqualAFreshSearch)
{
    World& world = tested.world;
    const auto add_one = [&] {
        return world.add({.mesh = cube(),
                          .position = dice.within(5),
                          .rotation = rotation_from_degrees(dice.within(180))});
    };
    std::vector<ObjectId> ids(200);
    std::ranges::generate(ids, add_one);
    const Box everywhere(Vec3::Constant(-99), Vec3::Constant(99));
    const Snapshot empty = world.snapshot();
    for (int round = 0; round < 40; ++round) {
        for (std::size_t edits = round % 10 == 9 ? 150 : dice.below(6); edits > 0; --edits) {
            ObjectId& id = ids[dice.below(ids.size())];
            if (dice.one_in(4)) {
                world.remove(id);
                id = add_one();
            } else {
                world.update(id, {.material = dice.one_in(5) ? "air" : "wood",
                                  .position = world.find(id)->position + dice.within(0.5F),
                                  .layers = 1 + dice.below(2)});
            }
        }
        world.build();
        // A handle may see several frames, or none of them, before it is asked for pairs again.
        if (dice.one_in(3)) {
            static_cast<void>(dice.one_in(2) && tested.collision.collide(ids[0], ids[1]));
            continue;
        }
        PairSearch search{.bounds_only = dice.one_in(2), .layers = dice.one_in(3) ? 1 : all_layers};
        const auto kept = facts(tested.collision.pairs(search));
        search.range = everywhere;
        EXPECT_EQ(kept, facts(tested.collision.pairs(search))) << round;
        EXPECT_GT(kept.size(), 10);
    }
    tested.collision.pin(empty);
    EXPECT_THAT(tested.collision.pairs(), ::testing::IsEmpty());
}

} // namespace
} // namespace atrium::testing
