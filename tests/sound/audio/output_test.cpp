#include <cstdlib>

#include "studio.hpp"

namespace atrium::testing {
namespace {

TEST(Output, IsTheSameBitsWhateverTheBlocksAndWhateverOtherWorldsDo)
{
    std::array<Studio, 3> studios{Studio("{voices: 2}"), Studio("{voices: 2}"),
                                  Studio("{voices: 2}")};
    const std::array<std::size_t, 3> block_frames{4100, 1, 337};
    std::array<Samples, 3> mixes;
    for (Studio& studio : studios) {
        add_room(studio.world, {9, 3, 4}, absorbing(0.1F));
        add_wall(studio.world, 4, 0.01F, "wood");
        studio.build();
        studio.loop("hiss", {1, 1, 1});
        studio.loop("chord", {8, 1, 3});
    }
    for (int frame = 0; frame < 8; ++frame) {
        for (std::size_t i = 0; i < studios.size(); ++i) {
            Audio& audio = studios[i].audio;
            audio.set_listener({0.5F + static_cast<float>(frame), 1.5F, 2}, Vec3::UnitX());
            audio.play({.sound = "whistle", .position = {5, 1, 2}});
            for (std::size_t left = block_frames[0]; left > 0;) {
                Samples block(2 * std::min(left, block_frames[i]));
                audio.mix(block);
                mixes[i].insert(mixes[i].end(), block.begin(), block.end());
                left -= block.size() / 2;
            }
        }
    }
    EXPECT_GT(Recording{mixes[0]}.peak(), 0.05F);
    EXPECT_TRUE(mixes[1] == mixes[0]);
    EXPECT_TRUE(mixes[2] == mixes[0]);
}

TEST(Output, IsLimitedWithoutDistortion)
{
    Studio studio;
    for (int i = 0; i < 8; ++i) {
        studio.loop("hum", {0, 0, -1}, 20);
    }
    const Recording loud = studio.record(1);
    EXPECT_LT(loud.peak(), 0.99F);
    EXPECT_GT(loud.peak(), 0.9F);
    EXPECT_LT(loud.from(0.5).db_at(750), loud.from(0.5).db_at(250) - 40);
}

TEST(Output, KeepsThePitchAtAnotherRate)
{
    World world;
    auto& audio = world.service<Audio>();
    audio.open_loopback(rate / 2);
    audio.define("hum", tones({250}), rate);
    audio.play({.sound = "hum"});
    Recording halved{Samples(rate)};
    audio.mix(halved.samples);
    EXPECT_GT(halved.db_at(500), halved.db_at(250) + 40);
}

TEST(Output, RingsAtEveryCommonRate)
{
    for (const int sample_rate : {16000, 22050, 44100}) {
        World world;
        add_room(world, {5, 3, 4}, absorbing(0.1F));
        world.build();
        auto& audio = world.service<Audio>();
        audio.open_loopback(sample_rate);
        audio.define("burst", noise(0.02), rate);
        audio.set_listener({2, 1, 2}, -Vec3::UnitZ());
        audio.play({.sound = "burst", .position = {3, 1, 2}});
        Recording heard{Samples(sample_rate / 10 * 2)};
        audio.mix(heard.samples);
        audio.mix(heard.samples);
        EXPECT_GT(heard.peak(), 1e-3F) << sample_rate;
    }
}

TEST(Output, IsOpenedOnceAndMixedInPairs)
{
    World world;
    auto& audio = world.service<Audio>();
    Samples odd(3);
    EXPECT_THAT([&] { audio.mix({}); }, refuses("open_loopback"));
    EXPECT_THAT([&] { audio.open_loopback(0); }, refuses("sample rate"));
    audio.open_loopback();
    EXPECT_THAT([&] { audio.open_sound_card(); }, refuses("already open"));
    EXPECT_THAT([&] { audio.mix(odd); }, refuses("right samples"));
}

TEST(Output, SaysWhenThereIsNoSoundCard)
{
    // OpenAL reads its drivers once, so this needs a process of its own.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto play_without_drivers = [] {
        // NOLINTBEGIN(concurrency-mt-unsafe): this process has no other thread.
        setenv("ALSOFT_DRIVERS", "wave", 1); // Which cannot open without a file name.
        try {
            World world;
            world.service<Audio>().define("hum", tones({250}), rate);
            world.service<Audio>().play({.sound = "hum"});
        } catch (const NoSoundCard& error) {
            std::fputs(error.what(), stderr);
            std::exit(0);
        }
        // NOLINTEND(concurrency-mt-unsafe)
    };
    EXPECT_EXIT(play_without_drivers(), ::testing::ExitedWithCode(0), "no sound card");
}

} // namespace
} // namespace atrium::testing
