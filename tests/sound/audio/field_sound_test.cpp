#include "sound/outdoors/land.hpp"
#include "studio.hpp"

namespace atrium::testing {
namespace {

constexpr const char* plain_stereo = "{reverb: false, hrtf: false, air_absorption_scale: 0}";

/// From 0 for ears that hear unlike sounds, to 1.
double likeness_of_ears(const Recording& heard)
{
    double product = 0;
    for (std::size_t i = 0; i < heard.samples.size(); i += 2) {
        product += heard.samples[i] * heard.samples[i + 1];
    }
    return product / std::pow(10, (heard.energy_db(0, 2) + heard.energy_db(1, 2)) / 20);
}

SourceId play_field(Studio& studio, const char* sound, const Stroke& stroke,
                    const FieldSettings& settings = {})
{
    add_field(studio.world, "field", settings).paint("field", stroke, 1);
    studio.build();
    return studio.audio.play({.sound = sound, .field = "field"});
}

TEST(FieldSound, TwentyFiveSquareMetresSoundLikeOneSource)
{
    Studio point(plain_stereo);
    point.loop("hiss", {42.5F, 0, 12.5F});
    Studio field(plain_stereo);
    add_field(field.world, "field").fill("field", {MapPoint(40, 10), MapPoint(45, 15)}, 1);
    field.audio.play({.sound = "hiss", .field = "field"});
    EXPECT_NEAR(field.settled().energy_db(), point.settled().energy_db(), 0.5);
    EXPECT_LT(field.settled().left_over_right_db(), -10);
}

TEST(FieldSound, AWoodAllRoundIsAsLoudAsItsSumWithAnyNumberOfVoices)
{
    Studio point(plain_stereo);
    point.loop("hiss", {0.7F, 0, -0.7F});
    const double wanted_db =
        point.settled().energy_db() +
        10 * std::log10(std::numbers::pi * std::log(1 + 100 * 100 / 2.25) / 25);
    for (const int voices : {64, 3}) {
        Studio studio("{reverb: false, hrtf: false, air_absorption_scale: 0, voices: " +
                      std::to_string(voices) + "}");
        play_field(studio, "hiss", {.from = {128, 128}, .radius = 100});
        studio.audio.set_listener({128, 1.5F, 128}, -Vec3::UnitZ());
        const Recording heard = studio.settled();
        EXPECT_NEAR(heard.energy_db(), wanted_db, 1.5) << voices;
        if (voices > 8) {
            EXPECT_NEAR(heard.left_over_right_db(), 0, 1);
            EXPECT_LT(likeness_of_ears(heard), 0.6);
        }
    }
}

TEST(FieldSound, WalkingAndTurningAcrossARiverNeitherStepsNorClicks)
{
    const auto walk = [](const char* sound) {
        Studio studio(plain_stereo);
        play_field(studio, sound, {{100, 0}, {120, 256}, 2});
        Recording all;
        for (int step = 0; step < 150; ++step) {
            const float along = 0.1F * static_cast<float>(step);
            studio.audio.set_listener({102 + along, 1.5F, 128},
                                      {std::sin(along / 3), 0, std::cos(along / 3)});
            all += studio.record(0.02);
        }
        return all.from(0.2);
    };
    EXPECT_LT(walk("hum").click_db(), -54);
    const Recording hiss = walk("hiss");
    for (int tenth = 1; tenth < 27; ++tenth) {
        const double now = 0.1 * tenth;
        EXPECT_NEAR(hiss.between(now, now + 0.1).energy_db(),
                    hiss.between(now - 0.1, now).energy_db(), 1.2)
            << now;
    }
}

TEST(FieldSound, ComesIntoAHutByItsDoor)
{
    Studio studio;
    const ObjectId door = add_hut(studio.world, {126, 0, 126});
    play_field(studio, "hiss", {.from = {128, 128}, .radius = 100});
    const auto heard_from = [&](const Vec3& place) {
        studio.audio.set_listener(place, Vec3::UnitX());
        studio.build();
        return studio.record(1.2).from(1).octave(1000);
    };
    const double outside_db = heard_from({110, 1.5F, 110}).energy_db();
    const double shut_db = heard_from({128, 1.5F, 128.5F}).energy_db();
    studio.world.remove(door);
    const Recording open = heard_from({128, 1.5F, 128.5F});
    // The doorway fills 22 of 360 degrees.
    EXPECT_NEAR(open.energy_db(), outside_db - 12, 3);
    EXPECT_GT(open.left_over_right_db(), 3);
    EXPECT_LT(shut_db, open.energy_db() - 10);
}

TEST(FieldSound, DoesNotSwellInTheDoorwayOfAHut)
{
    Studio studio("{}");
    studio.world.remove(add_hut(studio.world, {126, 0, 126}));
    play_field(studio, "hiss", {.from = {128, 60}, .radius = 20});
    studio.audio.set_listener({128, 1.5F, 123}, -Vec3::UnitZ());
    const double outside_db = studio.settled().octave(1000).energy_db();
    for (int step = 0; step < 24; ++step) {
        studio.audio.set_listener({128, 1.5F, 123 + 0.15F * static_cast<float>(step)},
                                  -Vec3::UnitZ());
        EXPECT_LT(studio.record(0.2).octave(1000).energy_db(), outside_db + 4) << step;
    }
}

TEST(FieldSound, FollowsItsPaintAndItsSourcesControls)
{
    Studio studio(plain_stereo);
    const SourceId fire = play_field(studio, "hiss", {.from = {60, 0}, .radius = 5});
    auto& fields = studio.world.service<SoundFields>();
    const auto level_db = [&] {
        studio.build();
        return studio.record(1.2).from(1).energy_db();
    };
    const double small_db = level_db();
    EXPECT_TRUE(studio.audio.state(fire).has_voice);
    EXPECT_NEAR(studio.audio.state(fire).position.x(), 60, 1);
    fields.paint("field", {.from = {60, 0}, .radius = 10}, 1);
    EXPECT_NEAR(level_db(), small_db + 6, 0.5);
    studio.audio.set_gain(fire, -6);
    EXPECT_NEAR(level_db(), small_db, 0.5);
    studio.audio.pause(fire);
    EXPECT_LT(level_db(), small_db - 100);
    studio.audio.resume(fire);
    EXPECT_NEAR(level_db(), small_db, 0.5);
    fields.paint("field", {.from = {60, 0}, .radius = 20}, 0);
    EXPECT_LT(level_db(), small_db - 60);
    EXPECT_EQ(studio.audio.state(fire).playback, Playback::playing);
    EXPECT_THAT([&] { studio.audio.play({.sound = "hiss", .field = "feld"}); },
                refuses("\"field\""));
}

} // namespace
} // namespace atrium::testing
