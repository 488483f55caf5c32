#include "studio.hpp"

namespace atrium::testing {
namespace {

/// What an impulse 1 m ahead of the listener gives.
Recording impulse_response(Studio& studio, const Vec3& ear, double seconds)
{
    studio.audio.set_listener(ear, -Vec3::UnitZ());
    studio.build();
    studio.click(ear - Vec3::UnitZ());
    return studio.record(seconds);
}

/// `wet` less `dry`.
Recording reverb_alone(Recording wet, const Recording& dry)
{
    for (std::size_t i = 0; i < dry.samples.size(); ++i) {
        wet.samples[i] -= dry.samples[i];
    }
    return wet;
}

void expect_the_rooms_reverb(const std::string& hrtf, const Vec3& size, const Bands& absorption)
{
    SCOPED_TRACE("hrtf " + hrtf + ", " + std::to_string(size.x()) + " m");
    Studio open_air("{hrtf: " + hrtf + "}");
    const Recording dry = impulse_response(open_air, size / 2, 0.1);
    Studio studio("{hrtf: " + hrtf + "}");
    add_room(studio.world, size, {.absorption = absorption});
    const Recording tail = reverb_alone(impulse_response(studio, size / 2, 5), dry);

    const Reverb wanted = studio.audio.reverb();
    for (std::size_t band = 0; band < 3; ++band) {
        EXPECT_NEAR(tail.octave(band_hertz[band]).decay_s(), wanted.decay_s[band],
                    0.15 * wanted.decay_s[band])
            << band_hertz[band];
    }
    EXPECT_NEAR(tail.octave(1000).energy_db() - dry.octave(1000).energy_db(), wanted.wet_db, 1.5);
}

TEST(RoomSound, HasTheDecayAndLevelThatTheQueryGives)
{
    for (const char* hrtf : {"true", "false"}) {
        expect_the_rooms_reverb(hrtf, {4, 2.5F, 3}, {0.3F, 0.3F, 0.3F});
        expect_the_rooms_reverb(hrtf, {5, 3, 4}, {0.04F, 0.05F, 0.07F});
        expect_the_rooms_reverb(hrtf, {10, 4, 8}, {0.3F, 0.2F, 0.12F});
        expect_the_rooms_reverb(hrtf, {30, 12, 20}, {0.1F, 0.1F, 0.1F});
    }
}

TEST(RoomSound, IsAbsentOutdoorsAndFollowsItsSettings)
{
    const auto tail_db = [](const char* settings, bool indoors) {
        Studio studio(settings);
        const auto slabs = add_room(studio.world, {5, 3, 4}, absorbing(0.1F));
        for (const int side : {0, 1, 3, 4, 5}) {
            if (!indoors) {
                studio.world.remove(slabs[side]);
            }
        }
        return impulse_response(studio, {2, 1, 2}, 0.5).from(0.1).energy_db();
    };
    EXPECT_LT(tail_db("{}", false), -150);
    EXPECT_LT(tail_db("{reverb: false}", true), -150);
    EXPECT_NEAR(tail_db("{reverb_gain_db: -10, gain_db: -3}", true), tail_db("{}", true) - 13, 0.1);
}

TEST(RoomSound, IsMuffledByTheWallThatTheSourceIsBehind)
{
    const auto tail = [](float source_x) {
        Studio studio("{}");
        add_room(studio.world, {5, 3, 4}, {.loss_db = {15, 15, 35}, .thickness = 0.2F});
        studio.build();
        studio.audio.set_listener({2, 1.5F, 2}, -Vec3::UnitZ());
        studio.audio.define("burst", noise(0.1), rate);
        studio.audio.play({.sound = "burst", .position = {source_x, 1.5F, 2}});
        return studio.record(0.6).from(0.15);
    };
    const Recording inside = tail(0.5F);
    const Recording outside = tail(-0.5F);
    // Not all that is played outside falls on the wall, which costs 2.5 dB more.
    EXPECT_NEAR(inside.octave(250).energy_db() - outside.octave(250).energy_db(), 17.5, 1);
    EXPECT_NEAR(inside.octave(5000).energy_db() - outside.octave(5000).energy_db(), 37.5, 3);
}

TEST(RoomSound, GetsFromOutdoorsOnlyWhatFallsOnTheDoorway)
{
    const auto tail_db = [](float source_x, float source_y = 1.5F) {
        Studio studio("{travel_time: false}");
        World& world = studio.world;
        world.remove(add_room(world, {5, 3, 4}, absorbing(0.1F))[0]);
        world.add({.mesh = box({-0.2F, 0, 0}, {0, 3, 1.5F})});
        world.add({.mesh = box({-0.2F, 0, 2.5F}, {0, 3, 4})});
        world.add({.mesh = box({-0.2F, 2, 1.5F}, {0, 3, 2.5F})});
        world.add({.mesh = box({-50, -1, -50}, {50, 0, 50})});
        studio.build();
        studio.audio.set_listener({1.5F, 1.5F, 2}, -Vec3::UnitZ());
        studio.audio.define("burst", noise(0.1), rate);
        studio.audio.play({.sound = "burst", .position = {source_x, source_y, 2}});
        return studio.record(0.6).from(0.15).energy_db();
    };
    const double indoors = tail_db(4);
    EXPECT_NEAR(tail_db(2.3F), indoors, 0.1);
    // OpenAL's reverb is a little louder for a source on one side than for one on the other.
    EXPECT_NEAR(tail_db(0.7F), indoors, 1);
    EXPECT_NEAR(tail_db(4, 0), indoors, 0.5);
    EXPECT_NEAR(tail_db(-6, 0), tail_db(-6), 0.5);
    for (const float metres : {3.0F, 6.0F, 20.0F}) {
        const double on_doorway = 2 / (4 * std::numbers::pi * metres * metres);
        EXPECT_NEAR(tail_db(-metres) - indoors, 10 * std::log10(on_doorway), 5) << metres;
    }
}

TEST(RoomSound, ComesFromTheSideThatTheHallIsOn)
{
    for (const float ahead : {-1.0F, 1.0F}) {
        Studio studio("{hrtf: false}");
        studio.world.remove(add_room(studio.world, {10, 5, 8}, absorbing(0.05F))[1]);
        studio.build();
        studio.audio.set_listener({13, 2, 4}, {0, 0, ahead});
        studio.audio.define("burst", noise(0.05), rate);
        studio.audio.play({.sound = "burst", .position = {13, 2, 4 + ahead}});
        EXPECT_GT(-ahead * studio.record(0.5).from(0.1).left_over_right_db(), 6);
    }
}

TEST(RoomSound, ChangesSmoothlyAsTheRoofGoes)
{
    Studio studio("{}");
    const auto slabs = add_room(studio.world, {8, 3, 6}, absorbing(0.04F));
    studio.audio.set_listener({2, 1.5F, 2}, -Vec3::UnitZ());
    studio.loop("hum", {5, 1.5F, 4}, -10);
    studio.build();
    Recording all = studio.record(3).from(2.8);
    const float indoors = studio.audio.reverb().decay_s[1];
    studio.world.remove(slabs[3]);
    studio.build();
    all += studio.record(1.5);
    EXPECT_LT(studio.audio.reverb().decay_s[1], indoors / 3);
    EXPECT_LT(all.click_db(), -60);
}

} // namespace
} // namespace atrium::testing
