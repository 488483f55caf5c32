#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "on_each.hpp"
#include "shapes.hpp"
#include "support/errors.hpp"
#include "support/memory.hpp"

namespace atrium::testing {
namespace {

class Nearby : public OnEachStructure {
protected:
    std::vector<ObjectId> visible(const VisibilitySearch& search)
    {
        const auto ids = visibility.visible(search);
        return {ids.begin(), ids.end()};
    }

    Proximity proximity = world.query<Proximity>();
    Visibility visibility = world.query<Visibility>();
};
ON_EACH_STRUCTURE(Nearby);

TEST_P(Nearby, TheNearestBoxesComeInOrder)
{
    Dice dice(5);
    std::vector<Box> boxes;
    for (int i = 0; i < 200; ++i) {
        const Vec3 corner = dice.within(30);
        boxes.emplace_back(corner, corner + dice.within(9).cwiseAbs());
        world.add({.mesh = box(boxes.back().min(), boxes.back().max())});
    }
    world.build();
    for (const float spread : {10.0F, 30.0F, 30.0F, 5000.0F, 30.0F}) {
        const Vec3 point = dice.within(spread);
        std::vector<float> wanted;
        std::ranges::transform(boxes, std::back_inserter(wanted), [&](const Box& each) {
            return each.contains(point)
                       ? (point - each.min()).cwiseMin(each.max() - point).minCoeff()
                       : each.exteriorDistance(point);
        });
        std::ranges::sort(wanted);
        const auto found = proximity.around({.point = point, .count = 8});
        ASSERT_EQ(found.size(), 8U);
        for (std::size_t i = 0; i < found.size(); ++i) {
            EXPECT_NEAR(found[i].distance, wanted[i], 1e-6 * spread);
        }
        EXPECT_EQ(
            proximity.around({.point = point, .radius = (wanted[11] + wanted[12]) / 2}).size(),
            12U);
    }
}

TEST_P(Nearby, ProximityTiesGoToTheOlderAndAirIsPassedBy)
{
    EXPECT_FALSE(proximity.nearest({0, 0, 0}));
    place({.mesh = cube(), .material = "air"});
    const ObjectId older = place({.mesh = cube({3, 0, 0}), .scale = {1, 5, 1}});
    const ObjectId newer = place({.mesh = cube({-3, 0, 0})});
    const Hit hit = proximity.nearest({0, 0, 0}).value();
    EXPECT_EQ(hit.object, older);
    EXPECT_THAT(hit.point, IsNear(Vec3(2.5F, 0, 0)));
    EXPECT_EQ(proximity.around({.count = 1, .ignore = older})[0].object, newer);
    EXPECT_EQ(proximity.around({.count = 9}).size(), 2U);
    EXPECT_TRUE(proximity.nearest({0, 0, 0}, 2.5F));
    EXPECT_FALSE(proximity.nearest({0, 0, 0}, 2.49F));
}

TEST_P(Nearby, ASpeckFarFromTheOriginIsFoundFromAllRound)
{
    const Vec3 far(10'000, 0, 0);
    place({.mesh = cube({0, 0, 0}, 0.01F), .position = far});
    Dice dice(1);
    for (int i = 0; i < 100; ++i) {
        const Vec3 point = far + dice.within(0.1F);
        const Vec3 gaps = ((point - far).array().abs() - 0.005F).max(0);
        EXPECT_NEAR(proximity.nearest(point).value_or(Hit{}).distance, gaps.norm(), 0.005);
    }
}

TEST_P(Nearby, FacesDecideWhatIsInView)
{
    const ObjectId ahead = place({.mesh = cube({11, 0, -10})});
    const ObjectId ground =
        place({.mesh = Mesh({{-300, -2, 200}, {300, -2, 200}, {0, -2, -400}}, {{0, 1, 2}})});
    place({.mesh = joined({cube({-30, 0, -10}), cube({30, 0, -10})})});
    for (const Vec3& outside : {Vec3(0, 0, 10), Vec3(0, 0, -120), Vec3(0, 11, -10)}) {
        place({.mesh = cube(outside)});
    }
    EXPECT_EQ(visible({.view = {.aspect = 2, .depth = 100}}), (std::vector{ahead, ground}));
    EXPECT_EQ(visible({.view = {.facing = {0, -1, 0}}}), std::vector{ground});
    EXPECT_THAT([&] { visible({.view = {.fov = 180}}); }, refuses("fov"));
    EXPECT_THAT([&] { visible({.view = {.facing = {0, 0, 0}}}); }, refuses("facing"));
}

TEST_P(Nearby, ASeamHidesAndASlitDoesNot)
{
    const ObjectId left = place({.mesh = box({-30, -15, -5.2F}, {-5e-6F, 15, -5})});
    const ObjectId right = place({.mesh = box({-5e-6F, -15, -5.2F}, {30, 15, -5}), .layers = 2});
    const ObjectId behind = place({.mesh = cube({0, 0, -30})});
    VisibilitySearch search{.occlusion = true};
    EXPECT_EQ(visible(search), (std::vector{left, right}));
    search.occluders = 1;
    EXPECT_EQ(visible(search), (std::vector{left, right, behind}));
    world.update(right, {.position = Vec3(1e-5F, 0, 0), .layers = 1});
    world.build();
    EXPECT_EQ(visible(search), (std::vector{left, right, behind}));
}

TEST_P(Nearby, OcclusionCullingKeepsAllThatARayFinds)
{
    Dice dice(6);
    for (int i = 0; i < 120; ++i) {
        world.add({.mesh = cube(),
                   .position = dice.within(12) - Vec3(0, 0, 20),
                   .rotation = rotation_from_degrees(dice.within(90)),
                   .scale = Vec3::Constant(i < 15 ? 7 : 1)});
    }
    world.build();
    const View view{.fov = 90};
    const std::vector<ObjectId> kept = visible({.view = view, .occlusion = true});
    EXPECT_LT(kept.size() + 20, visible({.view = view}).size());
    auto rays = world.query<RayShooting>();
    for (int i = 0; i < 2000; ++i) {
        if (const auto hit =
                rays.closest({0, 0, 0}, {dice.between(-1, 1), dice.between(-1, 1), -1})) {
            ASSERT_THAT(kept, ::testing::Contains(hit->object));
        }
    }
}

TEST_P(Nearby, AWallSeenAtASlantHidesWhatStandsBehindIt)
{
    const ObjectId wall = place({.mesh = box({1, -50, -100}, {1.2F, 50, 100})});
    place({.mesh = box({3, -1, -7}, {9, 1, -1})});
    place({.mesh = box({10, 0, -30}, {11, 1, 1})});
    const ObjectId through = place({.mesh = box({0.9F, -1, -7}, {9, 1, -1})});
    EXPECT_EQ(visible({.view = {.fov = 90, .aspect = 1.5F}, .occlusion = true}),
              (std::vector{wall, through}));
}

/// Checks that a handle which has listed a long row of objects frees that memory once they are
/// gone. `ask` returns the length of its answer. Only the generic queries run on brute_force.
template <class Handle, class Ask>
void expect_scratch_to_shrink(const Ask& ask)
{
    SCOPED_TRACE(Handle::id);
    World world{all_on("brute_force")};
    std::vector<ObjectId> row(1000);
    std::weak_ptr<const MeshPart> part;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const Mesh mesh = cube({0, 0, -2 - 0.9F * static_cast<float>(i)});
        part = mesh.parts().front();
        row[i] = world.add({.mesh = mesh});
    }
    world.build();
    std::optional handle = world.query<Handle>();
    EXPECT_GE(ask(*handle), row.size() - 1);

    for (const ObjectId id : row) {
        world.remove(id);
    }
    world.build();
    EXPECT_EQ(ask(*handle), 0U);
    world.build();
    world.build();
    EXPECT_EQ(ask(*handle), 0U);
    EXPECT_TRUE(part.expired());

    // A second handle keeps the snapshot, so that only the first one's own memory is counted.
    const auto other = world.query<Handle>();
    const double with_handle = megabytes_in_use();
    handle.reset();
    EXPECT_LT(with_handle - megabytes_in_use(), 0.004);
}

TEST(GenericQueries, HandlesFreeTheirScratchOnceTheWorldIsEmptied)
{
    const Vec3 start(0.1F, 0.2F, 0);
    expect_scratch_to_shrink<Collision>([](Collision& query) { return query.pairs().size(); });
    expect_scratch_to_shrink<Proximity>([](Proximity& query) { return query.around({}).size(); });
    expect_scratch_to_shrink<Visibility>(
        [](Visibility& query) { return query.visible({}).size(); });
    expect_scratch_to_shrink<RayShooting>([&](RayShooting& query) {
        return query.all({start, -Vec3::UnitZ()}).size();
    });
    expect_scratch_to_shrink<OcclusionRay>([&](OcclusionRay& query) {
        return query.layers(start, {0.1F, 0.2F, -1000}).size();
    });
}

TEST(GenericQueries, CollisionForgetsTheMeshesThatAnObjectOnceHad)
{
    World world{all_on("brute_force")};
    Dice dice(1);
    const Mesh ball = lumpy_ball(dice, 40);
    const ObjectId rock = world.add({.mesh = cube({0, 0, 0}, 100)});
    const ObjectId fossil = world.add({.mesh = ball});
    std::optional collision = world.query<Collision>();
    for (int i = 0; i < 40; ++i) {
        world.rebuild(fossil, shaken(ball, dice, 0.01F));
        world.build();
        ASSERT_TRUE(collision->collide(rock, fossil));
    }
    const double with_handle = megabytes_in_use();
    collision.reset();
    // The cache takes four bytes for each triangle of a mesh.
    const double one_mesh = 4e-6 * static_cast<double>(ball.triangle_count());
    EXPECT_LT(with_handle - megabytes_in_use(), 10 * one_mesh);
}

} // namespace
} // namespace atrium::testing
