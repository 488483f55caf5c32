// Only enclosed air gets cells, and all enclosed air does.

#include "account.hpp"

namespace atrium::testing {
namespace {

double cells_of_a_house_among(FunctionRef<void(Site&)> add_more)
{
    Site site;
    site.two_rooms();
    add_more(site);
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at(west).volume, about(60));
    EXPECT_TRUE(site.at(outdoors).outside);
    return room_statistic(site.world, "room_cells");
}

double cells_of_a_house()
{
    return cells_of_a_house_among([](Site& /*site*/) {});
}

TEST(Enclosure, ASkyBoxCostsNoCells)
{
    for (const float half : {110.0F, 1000.0F}) {
        const auto add_sky = [&](Site& site) {
            site.block({-30, -1, -30}, {30, -0.2F, 30});
            site.shell(Vec3::Constant(-half), Vec3::Constant(half), 1);
        };
        EXPECT_LE(cells_of_a_house_among(add_sky), cells_of_a_house());
    }
}

TEST(Enclosure, TheSpaceUnderTheGroundOfASkyBoxIsNoRoom)
{
    const auto add_world = [](Site& site) {
        site.add({.mesh = inward_box({-120, -30, -120}, {120, 200, 120})});
        site.add({.mesh = quad({-120, -0.2F, -120}, {0, 0, 240}, {240, 0, 0})});
    };
    EXPECT_LE(cells_of_a_house_among(add_world), 2 * cells_of_a_house());
}

TEST(Enclosure, AHutWithAOneSidedRoofMayStandOnTheBottomOfASkyBox)
{
    Site site;
    site.add({.mesh = inward_box({-120, 0, -120}, {120, 200, 120})});
    const auto sides = site.shell({0, 0, 0}, {5, 3, 4});
    site.world.remove(sides[2]);
    site.world.remove(sides[3]);
    site.add({.mesh = quad({-0.2F, 3, -0.2F}, {0, 0, 4.4F}, {5.4F, 0, 0})});
    site.commit();
    EXPECT_THAT(site.at(west).volume, about(60));
}

TEST(Enclosure, ALakeCostsNoCells)
{
    const auto add_lake = [](Site& site) {
        site.block({-20, -6, -20}, {20, -0.2F, 20});
        site.block({-500, -7, -500}, {500, -6, 500});
        site.add({.mesh = quad({-500, -1, -500}, {0, 0, 1000}, {1000, 0, 0})});
    };
    EXPECT_LE(cells_of_a_house_among(add_lake), 2 * cells_of_a_house());
}

TEST(Enclosure, TreesCostNoCells)
{
    const auto add_trees = [](Site& site) {
        site.block({-10, -1, -10}, {100, -0.2F, 100});
        for (int tree = 0; tree < 100; ++tree) {
            const Vec3 foot =
                Eigen::Vector3i(tree % 10, 0, tree / 10).cast<float>() * 7.1F + Vec3(20, 0, 20);
            site.block(foot - Vec3(0.2F, 1, 0.2F), foot + Vec3(0.2F, 5, 0.2F));
            site.block(foot + Vec3(-2, 4, -2), foot + Vec3(2, 9, 2));
        }
    };
    EXPECT_LE(cells_of_a_house_among(add_trees), cells_of_a_house());
}

TEST(Enclosure, ALoneBoothIsARoomWhereverItStands)
{
    Site site;
    std::vector<Vec3> middles;
    for (int booth = 0; booth < 24; ++booth) {
        site.shift = Vec3(20.17F, 0.1F, 0.41F) * booth;
        site.turn = rotation_from_degrees({0, booth % 2 == 0 ? 0 : 7.0F * booth, 0});
        site.shell({0, 0, 0}, {0.8F, 2.2F, 0.8F}, 0.1F);
        middles.push_back(site.placed({0.4F, 1, 0.4F}));
    }
    site.commit();
    for (const Vec3& middle : middles) {
        EXPECT_FALSE(site.lookup->at(middle).value_or(Region{.outside = true}).outside);
    }
}

TEST(Enclosure, AShaftThatIsTallerThanTheSkyIsARoom)
{
    Site site;
    site.shell({0, 0, 0}, {3, 150, 3});
    site.commit();
    EXPECT_THAT(site.at({1, 75, 1}).volume, about(1350));
}

TEST(Enclosure, AFlueThatNoLineFindsStaysSealed)
{
    Site site;
    site.world.remove(site.shell({0, 0, 0}, {5, 3, 4})[3]);
    // The ceiling lies round a flue of 0.4 m, which is 12 m tall.
    site.block({0, 3, 0}, {2, 3.2F, 4});
    site.block({2.4F, 3, 0}, {5, 3.2F, 4});
    site.block({2, 3, 0}, {2.4F, 3.2F, 1});
    site.block({2, 3, 1.4F}, {2.4F, 3.2F, 4});
    site.world.remove(site.shell({2, 3.2F, 1}, {2.4F, 15, 1.4F}, 0.1F)[2]);
    site.commit();
    EXPECT_FALSE(site.at({2.2F, 14, 1.2F}).outside);
    EXPECT_TRUE(site.open_ways(west, outdoors).empty());
}

TEST(Enclosure, AFarWallCanEncloseAHall)
{
    const auto put_up_a_roof_and_two_walls = [](Site& site) {
        const auto sides = site.shell({0, 0, 0}, {40, 4, 40});
        site.world.remove(sides[0]);
        site.world.remove(sides[4]);
    };
    const auto close_it = [](Site& site) {
        site.block({-0.2F, 0, -0.2F}, {0, 4, 40});
        site.block({0, 0, -0.2F}, {40, 4, 0});
        site.commit();
    };
    Site edited;
    put_up_a_roof_and_two_walls(edited);
    edited.commit();
    EXPECT_EQ(edited.room_count(), 0);
    close_it(edited);
    Site fresh;
    put_up_a_roof_and_two_walls(fresh);
    close_it(fresh);

    EXPECT_THAT(edited.at({20, 2, 20}).volume, about(6400));
    const Box space(Vec3::Zero(), Vec3(40, 4, 40));
    EXPECT_TRUE(account_of(edited, space) == account_of(fresh, space));
}

} // namespace
} // namespace atrium::testing
