#include <thread>

#include "studio.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

TEST(Sounds, AFileOfAnyRateAndChannelsSoundsLikeItsSamples)
{
    Studio reference;
    reference.loop("whistle", {-2, 0, 0});
    const Recording wanted = reference.settled();

    const ScratchFolder folder;
    for (const auto& [sample_rate, channels] :
         {std::pair(8000, 1), std::pair(24000, 2), std::pair(96000, 6)}) {
        Samples samples;
        for (const float sample : tones({1000}, sample_rate)) {
            samples.insert(samples.end(), channels, sample);
        }
        const auto file =
            folder.write("é.wav", wav(samples, sample_rate, channels, samples.size()));
        Studio studio;
        EXPECT_EQ(studio.audio.load(file), 1);
        studio.audio.play({.sound = file, .position = {-2, 0, 0}});
        const Recording heard = studio.settled();
        EXPECT_NEAR(heard.db_at(1000), wanted.db_at(1000), 1) << sample_rate;
        EXPECT_NEAR(heard.left_over_right_db(), wanted.left_over_right_db(), 0.1);
        EXPECT_LT(heard.db_at(7000), heard.db_at(1000) - 50) << "an image of the lower rate";
    }
}

TEST(Sounds, AFileCutOffInMidFrameKeepsItsWholeFrames)
{
    Studio studio;
    const ScratchFolder folder;
    EXPECT_EQ(studio.audio.load(folder.write("cut.wav", wav(Samples(201), 100, 2, 400))), 1);
}

TEST(Sounds, ABadFileIsRefusedByName)
{
    Studio studio;
    const ScratchFolder folder;
    const auto loading = [&](const std::filesystem::path& file) {
        return [&studio, file] { studio.audio.load(file); };
    };
    EXPECT_THAT(loading(folder.path() / "gone.wav"), refuses("gone.wav", "no such"));
    EXPECT_THAT(loading(folder.path()), refuses("no such"));
    EXPECT_THAT(loading(folder.write("text.wav", "not a sound at all")),
                refuses("text.wav", "cannot read"));
    EXPECT_THAT(loading(folder.write("empty.wav", wav({}, rate, 1, 0))),
                refuses("empty.wav", "no samples"));
}

TEST(Sounds, AFileOfHoursIsNotReadUntilItPlays)
{
    constexpr std::size_t frames = std::size_t{3} * 3600 * rate;
    const ScratchFolder folder;
    const auto file = folder.write("long.wav", wav(tones({1000}), rate, 1, frames));
    std::filesystem::resize_file(file, 44 + 2 * frames);
    Studio studio;
    EXPECT_EQ(studio.audio.load(file), 3 * 3600);
    studio.audio.play({.sound = file, .position = {0, 0, -1}});
    EXPECT_GT(studio.settled().db_at(1000), -40);
}

TEST(Sounds, AStreamSoundsLikeItsSamplesThroughLoopsWallsAndStolenVoices)
{
    // Whole numbers survive the file.
    Samples samples = noise(22.03);
    for (float& sample : samples) {
        sample = std::round(sample * 32768) / 32768;
    }
    const ScratchFolder folder;
    const auto file = folder.write("long.wav", wav(samples, rate, 1, samples.size()));
    const auto perform = [&](bool streamed) {
        Studio studio("{reverb: false, hrtf: false, voices: 1}");
        if (!streamed) {
            studio.audio.define(file.string(), samples, rate);
        }
        studio.audio.play({.sound = file, .position = {2, 0, 0}, .loop = true});
        Recording all = studio.record(1.5);
        const SourceId thief = studio.loop("hum", {0, 0, -1}, 10);
        studio.record(19.5);
        studio.audio.stop(thief);
        studio.world.define("panel", Material{.loss_db = {3, 10, 20}});
        all += studio.record(0.7);
        add_wall(studio.world, 1, 0.1F, "panel");
        studio.build();
        return all += studio.record(2);
    };
    EXPECT_THAT(perform(true).samples,
                ::testing::Pointwise(::testing::FloatNear(1e-5F), perform(false).samples));
}

TEST(Sounds, AStreamThatIsReadOnAnotherThreadLosesNoSample)
{
    Samples samples = noise(22.03);
    for (float& sample : samples) {
        sample = std::round(sample * 32768) / 32768;
    }
    const ScratchFolder folder;
    const auto file = folder.write("long.wav", wav(samples, rate, 1, samples.size()));
    const auto perform = [&](std::string_view settings) {
        Studio studio(settings);
        const SourceId source = studio.audio.play({.sound = file, .position = {2, 0, 0}});
        Recording all = studio.record(0.005);
        while (!studio.audio.state(source).has_voice) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            all = studio.record(0.005);
        }
        // The first chunks are there by now, so the rest does not depend on the reader's pace.
        return all += studio.record(1);
    };
    EXPECT_THAT(perform("{reverb: false, hrtf: false, lockstep: false}").samples,
                ::testing::Pointwise(::testing::FloatNear(1e-5F),
                                     perform("{reverb: false, hrtf: false}").samples));
}

TEST(Sounds, AStreamThatIsCutShortAsItPlaysFallsSilentAndTheRestGoOn)
{
    constexpr std::size_t frames = std::size_t{60} * rate;
    const ScratchFolder folder;
    const auto file = folder.write("long.wav", wav(noise(10), rate, 1, frames));
    std::filesystem::resize_file(file, 44 + 2 * frames);
    Studio studio;
    studio.audio.play({.sound = file, .position = {0, 0, -1}});
    studio.loop("hum", {0, 0, -1});
    const Recording before = studio.settled();
    std::filesystem::resize_file(file, 1000);
    const Recording after = studio.record(8).from(7.8);
    EXPECT_LT(after.octave(5000).energy_db(), before.octave(5000).energy_db() - 40);
    EXPECT_NEAR(after.db_at(250), before.db_at(250), 0.5);
}

TEST(Sounds, BadSamplesAreRefusedAndTheOldOnesKept)
{
    Studio studio;
    const auto defining = [&](const Samples& samples, int sample_rate, int channels) {
        return [=, &studio] { studio.audio.define("hum", samples, sample_rate, channels); };
    };
    EXPECT_THAT(defining({}, rate, 1), refuses("hum", "no samples"));
    EXPECT_THAT(defining({0, infinity}, rate, 1), refuses("hum", "sample"));
    EXPECT_THAT(defining({0, 0, 0}, rate, 2), refuses("2 channels"));
    EXPECT_THAT(defining({0}, 0, 1), refuses("sample rate"));
    EXPECT_THAT(defining({0}, rate, 0), refuses("channel"));
    EXPECT_EQ(studio.audio.load("hum"), 1);
}

TEST(Sounds, OneThatIsForgottenOrReplacedPlaysOn)
{
    Studio studio;
    const SourceId source = studio.loop("hum", {0, 0, -1});
    const double before = studio.settled().db_at(250);
    studio.audio.forget("hum");
    EXPECT_THAT([&] { studio.loop("hum", {0, 0, -1}); }, refuses("hum", "no such"));
    studio.audio.define("hum", tones({1000}), rate);
    EXPECT_NEAR(studio.settled().db_at(250), before, 0.01);

    studio.audio.stop(source);
    studio.loop("hum", {0, 0, -1});
    const Recording after = studio.settled();
    EXPECT_GT(after.db_at(1000), after.db_at(250) + 60);
}

} // namespace
} // namespace atrium::testing
