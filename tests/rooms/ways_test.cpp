#include "site.hpp"

namespace atrium::testing {
namespace {

const Vec3 start(2, 1.5F, 2);
const Vec3 beyond_the_wall(2, 1.5F, 6);

/// A corridor that runs out along x for 40 m, and comes back beside itself.
void add_hairpin(Site& site)
{
    site.shell({0, 0, 0}, {40, 3, 8});
    site.block({0, 0, 3.9F}, {36, 3, 4.1F});
    site.commit();
}

TEST(Ways, FollowACorridorRoundItsBend)
{
    Site site;
    add_hairpin(site);
    const RegionId corridor = site.at(start).id;
    ASSERT_EQ(site.at(beyond_the_wall).id, corridor);
    const auto way = site.lookup->way(corridor, start, beyond_the_wall);
    ASSERT_GT(way.size(), 2);
    EXPECT_EQ(way.front(), start);
    EXPECT_EQ(way.back(), beyond_the_wall);
    for (std::size_t i = 1; i < way.size(); ++i) {
        if ((way[i - 1].z() < 4) != (way[i].z() < 4)) {
            EXPECT_GT(way[i].x(), 32);
        }
    }
}

TEST(Ways, EndWhenAnEditShutsThem)
{
    Site site;
    add_hairpin(site);
    ASSERT_FALSE(site.lookup->way(site.at(start).id, start, beyond_the_wall).empty());
    const ObjectId wall = site.block({20, 0, 0}, {20.2F, 3, 4});
    site.commit();
    EXPECT_NE(site.lookup->made_from().find(wall), nullptr);
    const RegionId room = site.at(start).id;
    EXPECT_TRUE(site.lookup->way(room, start, beyond_the_wall).empty());
}

TEST(Ways, AreEmptyForBadInputAndInAPlan)
{
    Site site;
    add_hairpin(site);
    const RegionId corridor = site.at(start).id;
    for (const float far : {500.0F, 3e38F, infinity, std::numeric_limits<float>::quiet_NaN()}) {
        EXPECT_TRUE(site.lookup->way(corridor, start, {far, 0, 0}).empty());
    }
    EXPECT_TRUE(site.lookup->way(no_region, start, beyond_the_wall).empty());
    Site plan("quadtree");
    add_hairpin(plan);
    const RegionId room = plan.at(start).id;
    EXPECT_TRUE(plan.lookup->way(room, start, beyond_the_wall).empty());
}

} // namespace
} // namespace atrium::testing
