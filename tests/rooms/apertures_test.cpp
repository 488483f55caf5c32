#include <atrium/material.hpp>

#include "site.hpp"

namespace atrium::testing {
namespace {

/// The apertures from one point's region to another's that have exactly these layers.
std::vector<Aperture> between(Site& site, const Vec3& here, const Vec3& there,
                              const std::vector<std::pair<std::string, float>>& layers)
{
    const auto alike = [&](const ApertureLayer& got, const auto& wanted) {
        return got.material == site.world.material_id(wanted.first) &&
               std::abs(got.thickness - wanted.second) < 0.002F;
    };
    std::vector<Aperture> found;
    for (const Aperture& aperture : site.search->around(site.placed(here))) {
        if (aperture.to == site.at(there).id &&
            std::ranges::equal(aperture.layers, layers, alike)) {
            found.push_back(aperture);
        }
    }
    return found;
}

float area_of(const std::vector<Aperture>& apertures)
{
    float area = 0;
    for (const Aperture& aperture : apertures) {
        area += aperture.area;
    }
    return area;
}

TEST(Apertures, AWallIsOnePatchFromEitherSideAtAnyAngle)
{
    for (const Vec3& degrees : {Vec3(0, 0, 0), Vec3(0, 30, 0), Vec3(20, 130, 50)}) {
        Site site;
        site.turn = rotation_from_degrees(degrees);
        site.two_rooms();
        site.commit();
        const auto wall = between(site, west, east, {{"wood", 0.2F}});
        ASSERT_EQ(wall.size(), 1);
        EXPECT_FALSE(wall[0].open);
        EXPECT_THAT(wall[0].area, about(12, 0.07F));
        EXPECT_LT((wall[0].center - site.placed({5, 1.5F, 2})).norm(), 0.1F);
        EXPECT_GT(wall[0].normal.dot(site.turn * Vec3::UnitX()), 0.999F);
        EXPECT_THAT(area_of(between(site, east, west, {{"wood", 0.2F}})), about(12, 0.07F));
        EXPECT_THAT(area_of(between(site, west, outdoors, {{"concrete", 0.2F}})), about(82, 0.07F));
        EXPECT_THAT(area_of(between(site, outdoors, west, {{"concrete", 0.2F}})), about(82, 0.07F));
    }
}

TEST(Apertures, TwoDoorsInOneWallAreTwoPatches)
{
    Site site;
    site.shell({0, 0, 0}, {11, 3, 4});
    site.block({5, 2, 0}, {5.2F, 3, 4});
    site.block({5, 0, 1}, {5.2F, 2, 3});
    site.block({5.08F, 0, 0}, {5.12F, 2, 1}, "wood");
    site.block({5.08F, 0, 3}, {5.12F, 2, 4}, "wood");
    site.commit();
    const auto doors = between(site, west, east, {{"wood", 0.04F}});
    ASSERT_EQ(doors.size(), 2);
    EXPECT_THAT(doors[0].area, about(2));
    EXPECT_THAT(std::abs(doors[0].center.z() - doors[1].center.z()), about(3));
    EXPECT_THAT(area_of(between(site, west, east, {{"concrete", 0.2F}})), about(8));
}

TEST(Apertures, LayersRunOutwardAndTouchingOnesOfOneMaterialJoin)
{
    Site site;
    site.two_rooms();
    site.block({5.1F, 0, 0}, {5.3F, 3, 4}, "wood");
    site.block({4.95F, 0, 0}, {5, 3, 4});
    site.commit();
    EXPECT_THAT(area_of(between(site, west, east, {{"concrete", 0.05F}, {"wood", 0.3F}})),
                about(12));
    EXPECT_THAT(area_of(between(site, east, west, {{"wood", 0.3F}, {"concrete", 0.05F}})),
                about(12));
}

TEST(Apertures, APanelBehindAPlainWallIsFoundAtAnyAngle)
{
    for (const Vec3& degrees : {Vec3(0, 0, 0), Vec3(0, 90, 0), Vec3(0, 30, 0), Vec3(0, 0, 90)}) {
        Site site;
        site.turn = rotation_from_degrees(degrees);
        site.two_rooms();
        site.block({5.2F, 1, 1.5F}, {5.25F, 2, 2.5F});
        site.commit();
        const auto panel = between(site, west, east, {{"wood", 0.2F}, {"concrete", 0.05F}});
        ASSERT_EQ(panel.size(), 1);
        EXPECT_THAT(panel[0].area, about(1, 0.2F));
        EXPECT_LT((panel[0].center - site.placed({5, 1.5F, 2})).norm(), 0.2F);
    }
}

TEST(Apertures, ANarrowCavityIsPartOfTheWall)
{
    Site site;
    site.two_rooms();
    site.block({5.25F, 0, 0}, {5.35F, 3, 4}, "wood");
    site.commit();
    EXPECT_THAT(area_of(between(site, west, east, {{"wood", 0.2F}, {"wood", 0.1F}})), about(12));
}

TEST(Apertures, EndAtTheGreatestWallThickness)
{
    const auto area = [](float thickness, const std::string& settings) {
        Site site("bvh", settings);
        site.two_rooms(thickness);
        site.commit();
        return area_of(between(site, west, east, {{"wood", thickness}}));
    };
    EXPECT_THAT(area(1, "{}"), about(12));
    EXPECT_EQ(area(1.02F, "{}"), 0);
    EXPECT_THAT(area(1.5F, "{max_wall_thickness: 2}"), about(12));
}

TEST(Apertures, ASheetHasItsMaterialsThicknessAsLastDefined)
{
    Site site;
    site.world.define("felt", Material{.thickness = 0.03F});
    site.shell({0, 0, 0}, {11, 3, 4});
    site.add({.mesh = quad({5, 0, 0}, {0, 3, 0}, {0, 0, 4}), .material = "felt"});
    site.commit();
    EXPECT_THAT(area_of(between(site, west, east, {{"felt", 0.03F}})), about(12));
    site.world.define("felt", Material{.thickness = 0.06F});
    site.commit();
    EXPECT_THAT(area_of(between(site, west, east, {{"felt", 0.06F}})), about(12));
    EXPECT_THAT(area_of(between(site, east, west, {{"felt", 0.06F}})), about(12));
}

TEST(Apertures, AnAirObjectInADoorwayIsOneOpenAperture)
{
    for (const float bulge : {-0.09F, 0.0F, 0.4F}) {
        Site site;
        site.turn = rotation_from_degrees({0, 30, 0});
        site.shell({0, 0, 0}, {11, 3, 4});
        site.block({5, 2, 0}, {5.2F, 3, 4});
        site.block({5, 0, 0}, {5.2F, 2, 1});
        site.block({5, 0, 3}, {5.2F, 2, 4});
        site.block({5 - bulge, 0, 1}, {5.2F + bulge, 2, 3}, "air");
        site.commit();
        for (const auto& ways : {between(site, west, east, {}), between(site, east, west, {})}) {
            ASSERT_EQ(ways.size(), 1) << bulge;
            EXPECT_TRUE(ways[0].open);
            EXPECT_THAT(ways[0].area, about(4, 0.15F));
            EXPECT_LT((ways[0].center - site.placed({5.1F, 1, 2})).norm(), 0.6F);
        }
    }
}

TEST(Apertures, MatterAndUnknownRegionsHaveNone)
{
    Site site;
    site.two_rooms();
    site.commit();
    EXPECT_EQ(site.search->of(site.at(west).id).size(), 6);
    EXPECT_TRUE(site.search->around({5.1F, 1, 1}).empty());
    EXPECT_TRUE(site.search->of(999).empty());
}

TEST(Apertures, AreAnsweredByName)
{
    Site site;
    site.two_rooms();
    site.commit();
    const Value request = Value::map({{"point", west}});
    const Value lookup = site.world.query("RegionLookup")(request);
    EXPECT_NEAR(lookup.find("region")->find("volume")->number(), 60, 0.1);
    std::vector<std::string> materials;
    const Value search = site.world.query("ApertureSearch")(request);
    for (const Value& aperture : search.find("apertures")->items()) {
        if (aperture.find("to")->number() == site.at(east).id) {
            materials.push_back(aperture.find("layers")->items()[0].find("material")->text());
        }
    }
    EXPECT_THAT(materials, ::testing::ElementsAre("wood"));
}

} // namespace
} // namespace atrium::testing
