#include <cmath>
#include <numbers>

#include "account.hpp"

namespace atrium::testing {
namespace {

using ::testing::SizeIs;

/// A hall of 48 x 14 x 32 m, square to the lattice and at angles to it.
class LargeAir : public ::testing::TestWithParam<int> {
protected:
    LargeAir()
    {
        const std::array turns{Vec3(0, 0, 0), Vec3(0, 0, 0), Vec3(0, 31, 0), Vec3(12, 58, 0)};
        site.turn = rotation_from_degrees(turns.at(GetParam()));
        site.shift = GetParam() * Vec3(1.37F, 0.71F, -2.9F);
        sides = site.shell(Vec3::Zero(), size);
    }

    /// The total area of the hall's closed apertures that begin with this material.
    float area_of(const std::string& material)
    {
        float area = 0;
        for (const Aperture& way : site.search->around(site.placed(middle))) {
            if (!way.open &&
                site.search->frame().material_name(way.layers[0].material) == material) {
                area += way.area;
            }
        }
        return area;
    }

    const Vec3 size{48, 14, 32};
    const Vec3 middle = size / 2;
    Site site;
    std::vector<ObjectId> sides;
};

TEST_P(LargeAir, AHallIsOneRoomWithAnApertureForEachSide)
{
    site.commit();
    EXPECT_EQ(site.room_count(), 1U);
    EXPECT_THAT(site.at(middle).volume, about(size.prod(), 0.002F));
    const auto ways = site.search->around(site.placed(middle));
    ASSERT_GE(ways.size(), 6U);
    const std::array areas{48.0F * 32, 48.0F * 14, 32.0F * 14};
    for (std::size_t i = 0; i < 6; ++i) {
        EXPECT_THAT(ways[i].area, about(areas.at(i / 2), 0.04F));
        ASSERT_THAT(ways[i].layers, SizeIs(1));
        EXPECT_THAT(ways[i].layers[0].thickness, about(0.2F));
    }
}

TEST_P(LargeAir, LookupsAreExactOnBothSidesOfEachWall)
{
    site.commit();
    const RegionId hall = site.at(middle).id;
    for (int i = 0; i < 120; ++i) {
        const int axis = i % 3;
        Vec3 point = size.cwiseProduct(Vec3::Constant(0.03F + 0.0078F * static_cast<float>(i)));
        const auto at_depth = [&](float depth) {
            point[axis] = i % 2 == 0 ? -depth : size[axis] + depth;
            return site.at(point);
        };
        EXPECT_EQ(at_depth(-0.01F).id, hall);
        EXPECT_EQ(at_depth(0.01F).id, no_region);
        EXPECT_EQ(at_depth(0.19F).id, no_region);
        EXPECT_TRUE(at_depth(0.21F).outside);
    }
}

TEST_P(LargeAir, ASmallRoomAndItsDoorwayAreFound)
{
    site.world.remove(sides[1]);
    site.pierced_wall({48, -0.2F, -0.2F}, {48.2F, 14.2F, 32.2F}, {0, 15}, {2, 16});
    site.world.remove(site.shell({48.2F, 0, 14}, {52.2F, 3, 18}).front());
    site.commit();
    const Vec3 vestry(50, 1.5F, 16);
    EXPECT_EQ(site.room_count(), 2U);
    EXPECT_THAT(site.at(vestry).volume, about(48));
    for (const auto& ways : {site.open_ways(middle, vestry), site.open_ways(vestry, middle)}) {
        ASSERT_THAT(ways, SizeIs(1));
        EXPECT_THAT(ways[0].area, about(2));
    }
}

TEST_P(LargeAir, AHangarsDoorIsOneAperture)
{
    site.world.remove(sides[1]);
    site.pierced_wall({48, -0.2F, -0.2F}, {48.2F, 14.2F, 32.2F}, {0, 8}, {12, 24});
    site.commit();
    EXPECT_THAT(site.at(middle).volume, about(size.prod(), 0.05F));
    const auto ways = site.open_ways(middle, {60, 7, 16});
    ASSERT_THAT(ways, SizeIs(1));
    EXPECT_THAT(ways[0].area, about(12 * 16, 0.1F));
}

TEST_P(LargeAir, AHoleInASheetBetweenTwoHallsIsFound)
{
    // Square to the lattice, the sheet lies between two bricks, and the hole where four meet.
    for (const auto& [low, high] : {std::pair(Vec3(24, 0, 0), Vec3(24, 7.5F, 32)),
                                    std::pair(Vec3(24, 8.5F, 0), Vec3(24, 14, 32)),
                                    std::pair(Vec3(24, 7.5F, 0), Vec3(24, 8.5F, 15.5F)),
                                    std::pair(Vec3(24, 7.5F, 16.5F), Vec3(24, 8.5F, 32))}) {
        site.add({.mesh = quad(low, {0, high.y() - low.y(), 0}, {0, 0, high.z() - low.z()})});
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 2U);
    const auto ways = site.open_ways({12, 7, 16}, {36, 7, 16});
    ASSERT_THAT(ways, SizeIs(1));
    EXPECT_THAT(ways[0].area, about(1));
}

TEST_P(LargeAir, AWindowThatIsFlushWithItsWallKeepsItsAperture)
{
    site.world.remove(sides[1]);
    site.pierced_wall({48, -0.2F, -0.2F}, {48.2F, 14.2F, 32.2F}, {6.5F, 13}, {7.75F, 14.25F});
    site.block({48, 6.5F, 13}, {48.2F, 7.75F, 14.25F}, "glass");
    site.commit();
    EXPECT_THAT(area_of("glass"), about(1.25F * 1.25F, 0.2F));
}

TEST_P(LargeAir, ARoomUnderAStandIsFound)
{
    float stand = 0;
    for (float x = 0; x < 19.9F; x += 0.8F) {
        const float top = 10 - x / 2;
        const bool hollow = x > 5 && x < 9;
        site.block({x, hollow ? 2.5F : 0, 0}, {x + 0.8F, top, 32});
        if (hollow) {
            site.block({x, 0, 0}, {x + 0.8F, 2.5F, 14});
            site.block({x, 0, 17}, {x + 0.8F, 2.5F, 32});
        }
        stand += 0.8F * top * 32;
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 2U);
    EXPECT_THAT(site.at(middle).volume, about(size.prod() - stand, 0.005F));
    EXPECT_THAT(site.at({7.5F, 1, 15.5F}).volume, about(4 * 2.5F * 3, 0.03F));
}

TEST_P(LargeAir, ACurvedCeilingGivesTheVolumeUnderIt)
{
    constexpr int facets = 24;
    const auto rim = [&](int i) {
        const float share = static_cast<float>(i) / facets;
        return Vec3(48 * share, 5 + 8 * std::sin(std::numbers::pi_v<float> * share), 0);
    };
    float volume = 0;
    for (int i = 0; i < facets; ++i) {
        site.add({.mesh = quad(rim(i), rim(i + 1) - rim(i), {0, 0, 32})});
        volume += 2 * 32 * (rim(i).y() + rim(i + 1).y()) / 2;
    }
    site.commit();
    EXPECT_THAT(site.at(middle).volume, about(volume, 0.003F));
}

INSTANTIATE_TEST_SUITE_P(Rooms, LargeAir, ::testing::Range(0, 4));

TEST(WideHall, TakesLittleMemoryForItsFloor)
{
    // Ordinary bricks take about 5 kB for each square metre.
    Site site;
    site.shell({0, 0, 0}, {120, 4, 120});
    site.commit();
    EXPECT_THAT(site.at({60, 2, 60}).volume, about(120 * 4 * 120, 0.001F));
    EXPECT_LT(room_statistic(site.world, "room_bytes") / (120 * 120), 2000);
}

TEST(TallShaft, IsNoWiderThanItIs)
{
    // Were the shaft's air as wide as a hall's, it would join the halls at its two ends.
    Site site;
    site.shell({0, 0, 0}, {12, 52, 12});
    for (const auto& [low, high] :
         {std::pair(Vec3(0, 6, 0), Vec3(5, 46, 12)), std::pair(Vec3(7, 6, 0), Vec3(12, 46, 12)),
          std::pair(Vec3(5, 6, 0), Vec3(7, 46, 5)), std::pair(Vec3(5, 6, 7), Vec3(7, 46, 12))}) {
        site.block(low, high);
    }
    site.commit();
    EXPECT_NE(site.at({6, 3, 6}).id, site.at({6, 49, 6}).id);
    for (float y = 8; y < 45; ++y) {
        EXPECT_EQ(site.at({6, y, 6}).id, site.at({6, 26, 6}).id);
        EXPECT_EQ(site.at({4.5F, y, 6}).id, no_region);
    }
    EXPECT_THAT(site.at({6, 3, 6}).volume + site.at({6, 49, 6}).volume,
                ::testing::Le(2 * 864 + 160 + 5));
}

} // namespace
} // namespace atrium::testing
