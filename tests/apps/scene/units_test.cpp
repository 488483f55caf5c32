#include <sstream>

#include <scene/units.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// A level that is made of boxes, in metres.
class BoxLevel {
public:
    BoxLevel& solid(const Vec3& min, const Vec3& max) { return add({{min, max}, false}); }
    /// A box whose faces point inward.
    BoxLevel& hollow(const Vec3& min, const Vec3& max) { return add({{min, max}, true}); }
    /// A room with this inside, and walls of this thickness.
    BoxLevel& room(const Vec3& min, const Vec3& max, float wall)
    {
        return hollow(min, max).solid(min - Vec3::Constant(wall), max + Vec3::Constant(wall));
    }
    /// Two rooms, with a table in one.
    BoxLevel& house()
    {
        hollow({0, 0, 0}, {5, 3, 8}).hollow({5.2F, 0, 0}, {10.2F, 3, 8});
        solid({1, 0.74F, 1}, {2, 0.75F, 2});
        return solid({-0.2F, -0.4F, -0.2F}, {10.4F, 3.2F, 8.2F});
    }

    [[nodiscard]] std::string obj(float factor) const
    {
        std::ostringstream text;
        std::uint32_t first = 1;
        for (const auto& [extent, is_hollow] : boxes_) {
            const Mesh mesh = box(factor * extent.min(), factor * extent.max());
            const MeshPart& part = *mesh.parts().front();
            for (const Vec3& vertex : part.vertices) {
                text << "v " << vertex.x() << ' ' << vertex.y() << ' ' << vertex.z() << '\n';
            }
            for (const Triangle& face : part.triangles) {
                text << "f " << first + face[0] << ' ' << first + face[is_hollow ? 2 : 1] << ' '
                     << first + face[is_hollow ? 1 : 2] << '\n';
            }
            first += part.vertices.size();
        }
        return text.str();
    }

private:
    BoxLevel& add(const std::pair<Box, bool>& box)
    {
        boxes_.push_back(box);
        return *this;
    }

    std::vector<std::pair<Box, bool>> boxes_;
};

class Units : public ::testing::Test {
public:
    /// Returns what is wrong with a level whose file has `factor` units to the metre, or "".
    [[nodiscard]] std::string verdict(const BoxLevel& level, float factor = 1,
                                      const std::string& keys = "",
                                      const Value& config = default_config()) const
    {
        std::ignore = folder.write("level.obj", level.obj(factor));
        scene::SceneWorld loaded(
            config, folder.write("scene.yaml", "objects: [{name: a, mesh: level.obj" + keys + "}]"),
            [](const Warning&) {});
        return scene::find_wrong_units(loaded).value_or("");
    }

    ScratchFolder folder;
};

TEST_F(Units, AHouseInSmallUnitsCannotBeInMetres)
{
    const BoxLevel house = BoxLevel().house();
    EXPECT_EQ(verdict(house), "");
    EXPECT_THAT(verdict(house, 100), AllOf(HasSubstr("300 m high"), HasSubstr("`units: cm`")));
    EXPECT_THAT(verdict(house, 1000), HasSubstr("`units: mm`"));
    EXPECT_NE(verdict(house, 39.37F), "") << "in inches";
    EXPECT_NE(verdict(house, 100, ", rotation: [0, 33, 0]"), "");
    EXPECT_NE(verdict(house, 100, ", up: z"), "");
    EXPECT_NE(verdict(BoxLevel().room({0, 0, 0}, {4, 2.5F, 5}, 0.1F), 100), "");
    EXPECT_NE(verdict(BoxLevel().house().hollow({-99, -99, -99}, {99, 99, 99}), 100), "");
}

TEST_F(Units, ThatAreStatedAreBelieved)
{
    const BoxLevel house = BoxLevel().house();
    for (const char* keys : {", units: m", ", units: 1", ", units: cm", ", scale: 1"}) {
        EXPECT_EQ(verdict(house, 100, keys), "") << keys;
    }
    Value config = default_config();
    config["plugins"]["importers"]["units"] = "m";
    EXPECT_EQ(verdict(house, 100, "", config), "");
}

TEST_F(Units, WhatIsOnlyLargeMayBeInMetres)
{
    const Vec3 low(-1000, -0.4F, -1000);
    const Vec3 high(1000, 300, 1000);
    EXPECT_EQ(verdict(BoxLevel().hollow(low, high)), "") << "an empty sky box";
    EXPECT_EQ(verdict(BoxLevel().house().hollow(low, high)), "") << "a sky box";
    EXPECT_EQ(verdict(BoxLevel().house().room(low, high, 20)), "") << "one with thick walls";
    EXPECT_EQ(verdict(BoxLevel().house().hollow(low, high).hollow(4 * low, 4 * high)), "")
        << "one inside another";
    EXPECT_EQ(
        verdict(BoxLevel().house().hollow(low, high).solid({1400, 0, -1200}, {1600, 400, 1200})),
        "")
        << "one with a backdrop behind it";
    EXPECT_EQ(verdict(BoxLevel().solid({0, 0, 0}, {8, 4, 6}).room(low, high, 4)), "")
        << "one round a rough model";

    BoxLevel city = BoxLevel().hollow(low, high).solid({-900, 280, -900}, {900, 281, 900});
    for (int i = 0; i < 100; ++i) {
        const Vec3 corner(100 * (i % 10), 0, 100 * std::floor(i / 10.0F));
        city.solid(corner, corner + Vec3(60, 250, 60));
    }
    EXPECT_EQ(verdict(city), "") << "solid towers under a cloud";

    BoxLevel tower =
        BoxLevel().solid({-4, -1, -1}, {31, 201, 31}).hollow({-3, 0, 0}, {-1, 200, 30});
    for (int storey = 0; storey < 50; ++storey) {
        const float floor = 4 * static_cast<float>(storey);
        tower.hollow({0, floor, 0}, {30, floor + 3, 30});
    }
    EXPECT_EQ(verdict(tower), "") << "a tower with a lift shaft";
    EXPECT_EQ(verdict(tower.hollow({31, 0, 0}, {91, 200, 60})), "") << "and with an atrium";

    EXPECT_EQ(verdict(BoxLevel()
                          .room({0, 0, 0}, {200, 107, 360}, 0.5F)
                          .room({300, 0, 0}, {500, 107, 360}, 0.5F)),
              "")
        << "two hangars for airships";
    EXPECT_EQ(
        verdict(BoxLevel().room({0, 0, 0}, {140, 48, 40}, 4).solid({-20, 0, 0}, {-4, 157, 16})), "")
        << "a cathedral";
    EXPECT_EQ(verdict(BoxLevel().room({0, 0, 0}, {300, 90, 250}, 30)), "") << "a stadium";
}

} // namespace
} // namespace atrium::testing
