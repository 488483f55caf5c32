#include <atrium/acoustics.hpp>

#include "../acoustics/scenes.hpp"
#include "land.hpp"

namespace atrium::testing {
namespace {

struct ReverbMap : ::testing::Test {
    void paint(const char* name, const FieldReverb& reverb, float from_x, float strength = 1)
    {
        add_field(world, name, {.reverb = reverb})
            .fill(name, {MapPoint(from_x, 0), MapPoint(256, 256)}, strength);
    }

    Reverb at(const Vec3& place)
    {
        world.build();
        world.settle();
        return acoustics.reverb({place});
    }

    World world{config_with("acoustics", Value::parse("{reverb_rays: 64}", "settings"))};
    Acoustics acoustics = world.query<Acoustics>();
    const FieldReverb glade{.decay_s = {3, 2, 1}, .wet_db = -12};
    const Vec3 middle{150, 1.6F, 100};
};

TEST_F(ReverbMap, IsHeardByItsStrengthUpToItsHeight)
{
    paint("glade", glade, 100);
    EXPECT_NEAR(at(middle).wet_db, -12, 0.01F);
    EXPECT_THAT(at(middle).decay_s,
                ::testing::Pointwise(::testing::FloatNear(1e-3F), glade.decay_s));
    EXPECT_EQ(at({90, 1.6F, 100}).wet_db, -silence_db);
    EXPECT_EQ(at({150, 40, 100}).wet_db, -silence_db);
    EXPECT_EQ(at({150, -9, 100}).wet_db, -silence_db);
    world.service<SoundFields>().paint("glade", {.from = {150, 100}, .radius = 30}, 0.5F);
    EXPECT_NEAR(at(middle).wet_db, -15, 0.05F);
}

TEST_F(ReverbMap, FadesInAtEachStepOfAWalk)
{
    paint("glade", glade, 100);
    world.build();
    for (int step = 0; step <= 280; ++step) {
        const float x = 93 + 0.05F * static_cast<float>(step);
        acoustics.follow({}, {{x, 1.6F, 100}}, 0.02F, {});
        const float share =
            std::pow(10.0F, (acoustics.followed_reverbs().front().reverb.wet_db + 12) / 10);
        ASSERT_NEAR(share, std::clamp((x - 95) / 10, 0.0F, 1.0F), 1e-3F) << x;
    }
}

TEST_F(ReverbMap, SharesTheListenerWithOtherMapsAndWithTheTrace)
{
    world.add({.mesh = box({0, -1, 0}, {256, 0, 256})});
    for (const float z : {94.0F, 105.0F}) {
        world.add({.mesh = box({120, 0, z}, {180, 15, z + 1})});
    }
    const Reverb street = at(middle);
    ASSERT_GT(street.wet_db, -40);
    paint("long", {.decay_s = {9, 9, 9}, .wet_db = street.wet_db}, 0, 0.5F);
    EXPECT_NEAR(at(middle).wet_db, street.wet_db, 0.01F);
    EXPECT_NEAR(at(middle).decay_s[1], (street.decay_s[1] + 9) / 2, 0.01F);
    paint("short", {.decay_s = {3, 3, 3}, .wet_db = street.wet_db}, 0);
    EXPECT_NEAR(at(middle).wet_db, street.wet_db, 0.01F);
    EXPECT_NEAR(at(middle).decay_s[1], 5, 0.01F);
}

TEST_F(ReverbMap, LeavesRoomsAlone)
{
    add_hut(world, {148, 0, 98});
    const Reverb hut = at(middle);
    paint("glade", glade, 0);
    EXPECT_EQ(at(middle).decay_s, hut.decay_s);
    EXPECT_NEAR(at({160, 1.6F, 100}).decay_s[1], 2, 1e-3F);
}

TEST_F(ReverbMap, IsHeardWithinInvisibleWalls)
{
    for (const ObjectId slab : add_room(world, {12, 6, 12}, {})) {
        world.update(slab, {.position = Vec3(144, 0, 94), .layers = 0});
    }
    paint("glade", glade, 0);
    EXPECT_NEAR(at(middle).wet_db, -12, 0.01F);
}

TEST_F(ReverbMap, RefusesSettingsOutOfRange)
{
    EXPECT_THAT([&] { paint("a", {.decay_s = {1, 0, 1}}, 0); }, refuses("decay_s"));
    EXPECT_THAT([&] { paint("a", {.wet_db = std::nanf("")}, 0); }, refuses("wet_db"));
    EXPECT_THAT([&] { paint("a", {.fade = 0}, 0); }, refuses("fade"));
}

} // namespace
} // namespace atrium::testing
