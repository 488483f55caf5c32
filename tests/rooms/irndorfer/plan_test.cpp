#include "floor.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

class PaperPlan : public ::testing::TestWithParam<const char*> {
protected:
    [[nodiscard]] std::vector<Aperture> between(const Region& from, const Region& to)
    {
        std::vector<Aperture> found;
        std::ranges::copy_if(floor.search.of(from.id), std::back_inserter(found),
                             [&](const Aperture& aperture) { return aperture.to == to.id; });
        return found;
    }

    Floor floor{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, PaperPlan, ::testing::ValuesIn(paper_methods),
                         [](const auto& each) { return each.param; });

TEST_P(PaperPlan, AnEmptyWorldIsAllOutside)
{
    EXPECT_TRUE(floor.at(0, 0).outside);
    EXPECT_TRUE(floor.at(1e9F, -1e9F).outside);
    EXPECT_EQ(floor.at(std::nanf(""), 0).id, no_region);
    EXPECT_EQ(floor.lookup.all().size(), 1);
    EXPECT_TRUE(floor.search.of(7).empty());
}

TEST_P(PaperPlan, WallsOnTheLatticeGiveExactRoomsAndApertures)
{
    floor.shell();
    floor.block(5, 0, 5.5F, 4, "wood");
    floor.block(5.5F, 0, 5.75F, 4);
    floor.commit();
    const Region low = floor.at(2, 2);
    const Region high = floor.at(8, 2);
    EXPECT_EQ(low.area, 20);
    EXPECT_EQ(high.area, 21);
    EXPECT_EQ(low.volume, 0);
    EXPECT_EQ(floor.lookup.at(low.point)->id, low.id);
    EXPECT_EQ(floor.lookup.at({2, 100, 2})->id, low.id);
    EXPECT_EQ(floor.lookup.plan_height(), 1.5F);
    EXPECT_EQ(floor.at(5.1F, 2).id, no_region);
    EXPECT_TRUE(floor.search.around({5.1F, 1, 2}).empty());
    EXPECT_EQ(between(low, floor.at(-3, 0)).size(), 3);

    const auto ways = between(low, high);
    ASSERT_EQ(ways.size(), 1);
    EXPECT_FALSE(ways[0].open);
    EXPECT_FLOAT_EQ(ways[0].area, 4);
    EXPECT_TRUE(ways[0].center.isApprox(Vec3(5, 1.5F, 2)));
    EXPECT_EQ(ways[0].normal, Vec3::UnitX());
    ASSERT_EQ(ways[0].outline.size(), 2);
    EXPECT_TRUE(ways[0].outline[1].isApprox(Vec3(5, 1.5F, 4)));
    ASSERT_EQ(ways[0].layers.size(), 2);
    EXPECT_EQ(ways[0].layers[0].material, floor.world.material_id("wood"));
    EXPECT_FLOAT_EQ(ways[0].layers[1].thickness, 0.25F);
    EXPECT_FLOAT_EQ(between(high, low).at(0).layers[1].thickness, 0.5F);
}

TEST_P(PaperPlan, SolidsThatTouchInOneMeshKeepTheirMaterials)
{
    Floor fine(GetParam(), "cell_size: 0.125");
    const auto slab = [&](float x, const char* material) {
        const MeshPart part = part_of(box({x, 0, 0}, {x + 0.5F, 3, 4}));
        return Mesh(part.vertices, part.triangles,
                    std::vector(part.triangles.size(), fine.world.material_id(material)));
    };
    fine.shell();
    fine.world.add({.mesh = joined({slab(5.5F, "wood"), slab(6, "concrete")})});
    fine.commit();
    const auto ways = fine.search.around({2, 1, 2});
    const auto way = std::ranges::find(ways, fine.at(8, 2).id, &Aperture::to);
    ASSERT_NE(way, ways.end());
    ASSERT_EQ(way->layers.size(), 2);
    EXPECT_FLOAT_EQ(way->layers[1].thickness, 0.5F);
}

TEST_P(PaperPlan, AThickWallIsNoAperture)
{
    floor.shell();
    floor.block(5, 0, 6.25F, 4);
    floor.commit();
    EXPECT_TRUE(between(floor.at(2, 2), floor.at(8, 2)).empty());
    EXPECT_EQ(floor.lookup.all().size(), 3);
}

TEST_P(PaperPlan, OnlyAirPartsRoomsAtADoorwayAndADoorShutsIt)
{
    floor.shell();
    floor.block(5, 0, 5.5F, 1.5F);
    floor.block(5, 2.5F, 5.5F, 4);
    floor.commit();
    EXPECT_EQ(floor.at(2, 2).id, floor.at(8, 2).id);

    floor.block(5, 1.5F, 5.5F, 2.5F, "air");
    floor.commit();
    const Region low = floor.at(2, 2);
    const Region high = floor.at(8, 2);
    EXPECT_EQ(floor.at(5.1F, 2).id, low.id);
    EXPECT_EQ(floor.at(5.4F, 2).id, high.id);
    const Aperture doorway = between(low, high).at(0);
    EXPECT_TRUE(doorway.open && doorway.layers.empty());
    EXPECT_FLOAT_EQ(doorway.area, 1);

    floor.block(5.1F, 1.5F, 5.14F, 2.5F, "wood");
    floor.commit();
    EXPECT_FALSE(between(low, high).at(0).open);
}

TEST_P(PaperPlan, ATurnedOpeningIsOneApertureOfItsTrueWidth)
{
    floor.shell();
    floor.world.add(room_methods::WallLine{{4, 0}, {7, 4}, "air", 0.2F}.object());
    floor.commit();
    const auto ways = between(floor.at(1, 2), floor.at(10, 2));
    ASSERT_EQ(std::ranges::count(ways, true, &Aperture::open), 1);
    EXPECT_NEAR(ways[0].area, 5, 0.6F);
    EXPECT_GT(ways[0].normal.dot(Vec3(0.8F, 0, -0.6F)), 0.98F);
}

TEST_P(PaperPlan, EveryKindOfMeshSealsARoomAtAnyAngle)
{
    const Mesh block = box({0, 0, 0}, {6, 3, 4});
    const auto frame = [](float wall) {
        return joined({box({-wall, 0, -1}, {0, 3, 5}), box({6, 0, -1}, {6 + wall, 3, 5}),
                       box({-1, 0, -wall}, {7, 3, 0}), box({-1, 0, 4}, {7, 3, 4 + wall})});
    };
    MeshPart roofless = part_of(inside_out(block));
    std::erase_if(roofless.triangles, [&](const Triangle& triangle) {
        return std::ranges::all_of(triangle, [&](auto i) { return roofless.vertices[i].y() == 3; });
    });
    const std::vector<ObjectSettings> kinds{
        {.mesh = frame(0.6F)},           {.mesh = frame(0.002F)},
        {.mesh = inside_out(block)},     {.mesh = {roofless.vertices, roofless.triangles}},
        {.mesh = block, .solid = false}, {.mesh = inside_out(block), .scale = {1, 1, -1}}};
    for (ObjectSettings kind : kinds) {
        for (const float degrees : {0.0F, 3.0F, 30.0F, 45.0F, 100.0F}) {
            kind.rotation = rotation_from_degrees({0, degrees, 0});
            const ObjectId id = floor.world.add(kind);
            floor.commit();
            ASSERT_EQ(floor.lookup.all().size(), 2) << degrees;
            const auto room = floor.lookup.at(floor.world.find(id)->to_world({3, 1, 2}));
            // Each wall may take a row of leaves from the room.
            EXPECT_THAT(room.value().area, AllOf(Ge(5.5F * 3.5F), Le(24))) << degrees;
            floor.world.remove(id);
        }
    }
}

TEST_P(PaperPlan, MatterHoldsNoRoom)
{
    // The rock between the two caves of an inward mesh, and two solids that overlap.
    const Rotation turn = rotation_from_degrees({0, 20, 0});
    floor.world.add(
        {.mesh = joined({inside_out(cube({2, 2, 2}, 4)), inside_out(cube({10, 2, 8}, 4))}),
         .rotation = turn});
    floor.world.add({.mesh = joined({cube({-9, 2, 0}, 4), cube({-7, 2, 1}, 4)}), .rotation = turn});
    floor.commit();
    EXPECT_EQ(floor.lookup.all().size(), 3);
    for (const Vec3& point : {Vec3(6, 1, 5), Vec3(2, 1, 8), Vec3(-8, 1, 0.5F), Vec3(-6, 1, 2)}) {
        EXPECT_FALSE(floor.lookup.at(turn * point));
    }
    EXPECT_TRUE(floor.lookup.at(turn * Vec3(-1, 1, 8)).value().outside);
}

TEST_P(PaperPlan, OnlyArchitectureAtThePlansHeightCounts)
{
    Floor low(GetParam(), "plan_height: 0.5, cell_size: 0.5");
    for (Floor* each : {&floor, &low}) {
        each->shell();
        each->world.add({.mesh = box({5, 0, 0}, {5.5F, 1, 4})});
        each->world.add({.mesh = box({2, 0, 0}, {2.5F, 3, 4}), .role = Role::prop});
        each->commit();
    }
    EXPECT_EQ(floor.at(1, 1).area, 44);
    EXPECT_EQ(low.at(1, 1).area, 20);
}

TEST_P(PaperPlan, TheEighteenWallsMakeSixRooms)
{
    for (const auto& wall : room_methods::eighteen_walls()) {
        floor.world.add(wall.object());
    }
    floor.commit();
    EXPECT_EQ(floor.lookup.all().size(), 7);
    EXPECT_TRUE(between(floor.at(4, 4), floor.at(4, 10)).at(0).open);
    EXPECT_GT(floor.count("room_bytes"), floor.count("room_leaves"));
}

TEST_P(PaperPlan, TooWideAPlanIsRefusedUntilItShrinks)
{
    floor.shell();
    const ObjectId far = floor.block(600, 0, 601, 1);
    EXPECT_THAT([&] { floor.commit(); }, refuses("2406 cells across", "cell_size"));
    floor.world.remove(far);
    floor.commit();
    EXPECT_EQ(floor.at(1, 1).area, 44);
}

TEST(PaperSettings, BadOnesAreRefused)
{
    EXPECT_THAT([] { Floor("hybrid_3"); }, refuses("room_method", "hybrid_2"));
    EXPECT_THAT([] { Floor("hybrid_2", "epsilon: 50"); }, refuses("epsilon"));
}

} // namespace
} // namespace atrium::testing
