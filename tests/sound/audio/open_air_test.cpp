#include "studio.hpp"

namespace atrium::testing {
namespace {

TEST(OpenAir, AFarCliffGivesOneEcho)
{
    for (const char* settings : {"{reverb_gain_db: -120}", "{reverb_gain_db: -120, hrtf: false}"}) {
        for (const float distance : {12.0F, 20.0F, 100.0F}) {
            SCOPED_TRACE(settings + std::to_string(distance));
            Studio studio(settings);
            add_cliff(studio.world, distance);
            studio.build();
            studio.audio.set_listener({0, 1.5F, 0}, -Vec3::UnitZ());
            const SourceId clap = studio.click({0, 1.5F, -1});
            const Recording heard = studio.record(1.5).octave(1000);
            const Recording echo = heard.from(0.06);
            const double delay = (2 * distance - 1) / 343;
            EXPECT_NEAR(0.06 + echo.peak_seconds() - heard.peak_seconds(), delay, 0.008);
            const double lost_db = 20 * std::log10(2 * distance) +
                                   studio.audio.reverb().echo.loss_db +
                                   air_db_per_metre[1] * 2 * distance;
            EXPECT_NEAR(heard.energy_db() - echo.energy_db(), lost_db, 3);
            EXPECT_LT(echo.from(delay).energy_db(), echo.energy_db() - 40);
            EXPECT_EQ(studio.audio.state(clap).playback, Playback::ended);
            EXPECT_LT(echo.left_over_right_db(), -3) << "the cliff is on the right";
        }
    }
}

TEST(OpenAir, AnUrgentSoundsEchoTakesNoVoiceFromALouderSound)
{
    Studio studio("{voices: 2}");
    add_cliff(studio.world, 20);
    studio.audio.set_listener({0, 1.5F, 0}, -Vec3::UnitZ());
    studio.audio.play({.sound = "whistle", .position = {0, 1.5F, -1}, .loop = true, .priority = 1});
    studio.loop("hum", {0, 1.5F, -1});
    const Recording heard = studio.settled();
    EXPECT_NEAR(heard.db_at(250), heard.db_at(1000), 6);
}

TEST(OpenAir, AnEchoDoesNotClickAsTheListenerRunsAtTheCliff)
{
    Studio studio("{doppler_scale: 0}");
    add_cliff(studio.world, 60);
    studio.build();
    const SourceId engine = studio.loop("hum", {0, 1.5F, -30});
    studio.audio.set_listener({0, 1.5F, 0}, Vec3::UnitX());
    Recording all = studio.record(1).from(0.8);
    for (int step = 0; step < 200; ++step) {
        const float x = 0.25F * static_cast<float>(step);
        studio.audio.set_listener({x, 1.5F, 0}, Vec3::UnitX());
        studio.audio.move(engine, {x, 1.5F, -30});
        all += studio.record(0.01);
    }
    EXPECT_LT(all.click_db(), -55);
}

TEST(OpenAir, AFarSoundComesLateAndDull)
{
    const auto heard = [](const char* settings) {
        Studio studio(settings);
        studio.click({0, 0, -343});
        return studio.record(1.2);
    };
    const Recording real = heard("{}");
    const Recording plain = heard("{travel_time: false, air_absorption_scale: 0}");
    EXPECT_NEAR(real.peak_seconds() - plain.peak_seconds(), 1, 0.006);
    for (std::size_t band = 0; band < 3; ++band) {
        EXPECT_NEAR(plain.db_at(band_hertz[band]) - real.db_at(band_hertz[band]),
                    343 * air_db_per_metre[band], 1);
    }
}

TEST(OpenAir, MotionShiftsThePitchButAJumpDoesNot)
{
    // A game's frames are not the mixer's steps.
    constexpr float frame = 1.0F / 60;
    const auto heard = [&](const char* settings, float source_speed, float listener_speed) {
        Studio studio(settings);
        const SourceId horn = studio.loop("whistle", {0, 0, -100});
        Recording all;
        for (int step = 0; step < 60; ++step) {
            const float now = frame * static_cast<float>(step);
            studio.audio.move(horn, {0, 0, source_speed * now - (step < 45 ? 100.0F : 80.0F)});
            studio.audio.set_listener({0, 0, -listener_speed * now}, -Vec3::UnitZ());
            all += studio.record(frame);
        }
        // In hertz, by the left ear's crossings of zero.
        const Samples last = all.from(0.5).samples;
        double crossings = 0;
        for (std::size_t i = 2; i < last.size(); i += 2) {
            crossings += last[i - 2] * last[i] < 0 ? 1 : 0;
        }
        return crossings;
    };
    EXPECT_NEAR(heard("{}", 30, 0), 1000 * 343.0 / 313, 4);
    EXPECT_NEAR(heard("{}", 0, -30), 1000 * 313.0 / 343, 4);
    EXPECT_NEAR(heard("{}", 30, -30), 1000, 2);
    EXPECT_NEAR(heard("{}", 0, 0), 1000, 1);
    EXPECT_NEAR(heard("{doppler_scale: 0}", 30, 0), 1000, 1);
}

TEST(OpenAir, AConeIsLoudestAheadAndTurnsWithItsObject)
{
    Studio studio;
    const ObjectId stand =
        studio.world.add({.mesh = box(-Vec3::Ones(), Vec3::Ones()), .position = {0, 0, -4}});
    const SourceId horn = studio.audio.play({.sound = "chord",
                                             .object = stand,
                                             .loop = true,
                                             .facing = Vec3::UnitZ(),
                                             .cone = {60, 300, {4, 10, 20}}});
    const Recording ahead = studio.settled();
    const auto expect_loss = [&](const Bands& loss_db) {
        const Recording heard = studio.settled();
        for (std::size_t band = 0; band < 3; ++band) {
            EXPECT_NEAR(ahead.db_at(band_hertz[band]) - heard.db_at(band_hertz[band]),
                        loss_db[band], 0.7);
        }
    };
    studio.audio.turn(horn, Vec3::UnitX());
    expect_loss({2, 5, 10});
    studio.world.update(stand, {.rotation = rotation_from_degrees({0, 90, 0})});
    expect_loss({4, 10, 20});
    studio.world.remove(stand);
    expect_loss({4, 10, 20});
    EXPECT_THAT([&] { studio.audio.play({.sound = "hum", .cone = {90, 45}}); }, refuses("inner"));
    EXPECT_THAT([&] { studio.audio.turn(horn, Vec3::Zero()); }, refuses("facing"));
}

TEST(OpenAir, PriorityWinsAVoiceOnlyWhileItCanBeHeard)
{
    Studio studio("{reverb: false, voices: 1}");
    studio.loop("hum", {0, 0, -1});
    const SourceId speech = studio.audio.play(
        {.sound = "whistle", .position = {0, 0, -20}, .loop = true, .priority = 1});
    const Recording urgent = studio.settled();
    EXPECT_GT(urgent.db_at(1000), urgent.db_at(250) + 40);
    studio.audio.set_gain(speech, -120);
    const Recording silenced = studio.settled();
    EXPECT_GT(silenced.db_at(250), silenced.db_at(1000) + 40);
}

} // namespace
} // namespace atrium::testing
