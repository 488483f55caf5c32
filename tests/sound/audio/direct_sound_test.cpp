#include <alext.h>

#include "studio.hpp"

namespace atrium::testing {
namespace {

/// Later releases of OpenAL Soft than 1.19 take each step of a fade in fewer samples.
double no_click_db()
{
    ALCdevice* device = alcLoopbackOpenDeviceSOFT(nullptr);
    const std::array<ALCint, 7> format{
        ALC_FREQUENCY,  rate, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT,
        ALC_FLOAT_SOFT, 0};
    ALCcontext* context = alcCreateContext(device, format.data());
    alcSetThreadContext(context);
    const bool is_1_19 =
        std::string_view(alGetString(AL_VERSION)).find(" 1.19.") != std::string_view::npos;
    alcSetThreadContext(nullptr);
    alcDestroyContext(context);
    alcCloseDevice(device);
    return is_1_19 ? -60 : -54;
}

TEST(DirectSound, ComesFromItsSideAsTheListenerTurnsAndRolls)
{
    for (const char* settings : {"{reverb: false}", "{reverb: false, hrtf: false}"}) {
        Studio studio(settings);
        studio.loop("hiss", {-3, 0, 0});
        EXPECT_GT(studio.settled().left_over_right_db(), 6);
        studio.audio.set_listener(Vec3::Zero(), {0, 0, 5});
        EXPECT_LT(studio.settled().left_over_right_db(), -6);
        studio.audio.set_listener(Vec3::Zero(), {0, -1, 0});
        EXPECT_LT(studio.settled().left_over_right_db(), -6) << "looking straight down";
        studio.audio.set_listener(Vec3::Zero(), {0, 0, 1}, {0, -1, 0});
        EXPECT_GT(studio.settled().left_over_right_db(), 6) << "upside down";
    }
}

TEST(DirectSound, FollowsBothDistanceModelsAndItsGain)
{
    const auto heard = [](float metres, SourceSettings settings) {
        Studio studio;
        settings.sound = "whistle";
        settings.position = {0, 0, -metres};
        studio.audio.play(settings);
        return studio.settled().energy_db();
    };
    const double near = heard(1, {});
    EXPECT_NEAR(heard(0.5F, {}), near, 0.1);
    EXPECT_NEAR(heard(8, {}), near - 18.06, 0.1);
    EXPECT_NEAR(heard(8, {.reference_distance = 4}), near - 6.02, 0.1);
    EXPECT_NEAR(heard(2, {.gain_db = 15}), near + 8.98, 0.1);
    const SourceSettings linear{.distance_model = DistanceModel::linear, .max_distance = 21};
    EXPECT_NEAR(heard(16, linear), near - 12.04, 0.1);
    EXPECT_LT(heard(21, linear), -200);
}

TEST(DirectSound, AWallFiltersEachBand)
{
    struct Case {
        Bands loss_db;
        double tolerance;
    };
    // Nothing lifts the treble above 1 kHz, so in the last case those two share the difference.
    for (const auto& [loss_db, tolerance] :
         {Case{{12, 12, 12}, 0.1}, Case{{5, 5, 20}, 0.7}, Case{{30, 10, 22}, 0.7},
          Case{{10, 22, 46}, 0.7}, Case{{10, 15, 25}, 0.7}, Case{{20, 30, 40}, 0.7},
          Case{{38, 52, 63}, 0.7}, Case{{6, 8, 8}, 0.7}, Case{{3, 20, 30}, 0.7},
          Case{{21, 31, 22}, 4.8}}) {
        Studio studio;
        const SourceId source = studio.loop("chord", {2, 0, 0});
        const Recording free = studio.settled();
        studio.world.define("panel", Material{.loss_db = loss_db, .thickness = 0.1F});
        // All round the source, so that nothing bends past it. A prop makes no room to widen it.
        studio.world.add({.mesh = box({1, -1, -1}, {3, 1, 1}),
                          .material = "panel",
                          .role = Role::prop,
                          .solid = false});
        const Recording behind = studio.settled();
        for (std::size_t band = 0; band < 3; ++band) {
            const float hertz = band_hertz[band];
            EXPECT_NEAR(free.db_at(hertz) - behind.db_at(hertz), loss_db[band], tolerance) << hertz;
            EXPECT_NEAR(studio.audio.state(source).heard.loss_db[band], loss_db[band], 0.01);
        }
    }
}

TEST(DirectSound, AWallTooSteepForTheFiltersKeepsItsLoudestBand)
{
    for (const Bands& loss_db : {Bands{5, 60, 110}, Bands{70, 5, 90}, Bands{5, 5, 100}}) {
        Studio studio;
        studio.loop("chord", {2, 0, 0});
        const Recording free = studio.settled();
        studio.world.define("panel", Material{.loss_db = loss_db});
        add_wall(studio.world, 1, 0.1F, "panel");
        const Recording behind = studio.settled();
        for (std::size_t band = 0; band < 3; ++band) {
            const double lost = free.db_at(band_hertz[band]) - behind.db_at(band_hertz[band]);
            if (loss_db[band] == 5) {
                EXPECT_NEAR(lost, 5, 1) << band;
            } else {
                EXPECT_GT(lost, 22) << band;
            }
        }
    }
}

TEST(DirectSound, AWallComesAndGoesQuicklyWithoutAClick)
{
    for (const Bands& loss_db : {Bands{10, 15, 25}, Bands{30, 45, 80}, Bands{30, 10, 10}}) {
        Studio studio;
        studio.loop("hum", {2, 0, 0});
        Recording all = studio.settled();
        const double free_db = all.db_at(250);
        studio.world.define("panel", Material{.loss_db = loss_db});
        const ObjectId wall = add_wall(studio.world, 1, 0.1F, "panel");
        studio.build();
        all += studio.record(0.5);
        EXPECT_LT(all.from(0.6).db_at(250), free_db - 8);
        studio.world.remove(wall);
        studio.build();
        all += studio.record(0.3);
        EXPECT_NEAR(all.from(0.9).db_at(250), free_db, 1);
        EXPECT_LT(all.click_db(), no_click_db()) << loss_db[2];
    }
}

TEST(DirectSound, NoCallClicks)
{
    Studio studio;
    const SourceId source = studio.loop("hum", {2, 0, 0});
    Recording all = studio.settled();
    const auto then = [&](const char* what) {
        all += studio.record(0.153);
        EXPECT_LT(all.click_db(), no_click_db()) << what;
    };
    studio.audio.move(source, {-1, 0, 0});
    then("a jump through the head");
    studio.audio.set_listener(Vec3::Zero(), {0, 0, 1});
    then("an about-turn");
    studio.audio.set_gain(source, -20);
    then("quieter");
    studio.audio.set_gain(source, 0);
    then("louder");
    studio.audio.pause(source);
    then("pause");
    studio.audio.resume(source);
    then("resume");
    studio.audio.stop(source);
    then("stop");
    EXPECT_EQ(studio.record(0.1).from(0.02).peak(), 0);
}

} // namespace
} // namespace atrium::testing
