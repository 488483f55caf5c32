// Sound in real time: on the host's jobs, and with the bounds that a host's audio thread needs.

#include <numeric>
#include <thread>

#include "acoustics/simulation/time_budget.hpp"
#include "studio.hpp"

namespace atrium::testing {
namespace {

using sound::simulation::TimeBudget;

/// Runs slices as a host's job would, until one has seen all edits so far.
template <class Service>
void run_jobs(Service& service, int slices = 3)
{
    for (int slice = 0; slice < slices; ++slice) {
        std::this_thread::sleep_for(std::chrono::duration<double>(service.run_slice()));
    }
}

/// Plays faint sounds that outrank all others, so that those are masked.
void add_rivals(Studio& studio, float hertz = 12000)
{
    studio.audio.define("rival", tones({hertz}), rate);
    for (int i = 0; i < 10; ++i) {
        studio.audio.play({.sound = "rival", .loop = true, .gain_db = -60, .priority = 1});
    }
}

TEST(TimeBudget, KeepsSlicesToTheirShareOfTheTime)
{
    double now = 0;
    double busy = 0;
    TimeBudget budget(0.1, now);
    for (; now < 200; now += budget.wait() + 1e-9) {
        if (const auto dt = budget.begin_slice(now)) {
            EXPECT_LE(*dt, 0.0085);
            now += 0.002;
            busy += 0.002;
            budget.end_slice(now);
        }
    }
    // It starts with a second in hand.
    EXPECT_NEAR(busy, 21, 0.1);
}

TEST(TimeBudget, AccountsForAllTheTimeOfAHostThatComesOnceAFrame)
{
    TimeBudget budget(0.3, 0);
    double accounted = 0;
    for (int frame = 1; frame <= 30; ++frame) {
        const double now = frame / 30.0;
        while (const auto dt = budget.begin_slice(now)) {
            accounted += *dt;
            budget.end_slice(now);
        }
        EXPECT_GT(budget.wait(), 0);
    }
    EXPECT_NEAR(accounted, 1, 0.006);
}

TEST(TimeBudget, LetsAJobEndEvenIfSlicesNeverCatchUp)
{
    TimeBudget budget(1, 0);
    ASSERT_TRUE(budget.begin_slice(0));
    budget.end_slice(0.02);
    EXPECT_GT(budget.wait(), 0);
    EXPECT_EQ(budget.begin_slice(0.025), 0.0085);
}

TEST(HostJobs, StepAudiosSimulationAndNothingElseDoes)
{
    EXPECT_THAT([] { Studio().audio.run_slice(); }, refuses("audio.host_jobs"));
    EXPECT_THAT([] { Studio("{host_jobs: true, lockstep: true}"); }, refuses("cannot both"));
    Studio studio("{host_jobs: true, reverb: false}");
    studio.loop("hum", {0, 0, -1});
    EXPECT_LT(studio.record(0.1).peak(), 1e-6F);
    run_jobs(studio.audio);
    EXPECT_GT(studio.record(0.1).peak(), 0.01F);
}

TEST(RealTime, ABurstOfClicksStartsOverSeveralStepsAndLosesNone)
{
    constexpr int clicks = 20;
    const auto sum_of = [](std::string_view settings, bool has_jobs) {
        Studio studio(settings);
        for (int i = 0; i < clicks; ++i) {
            studio.audio.set_gain(studio.click({0, 0, -1}), -30);
        }
        if (has_jobs) {
            run_jobs(studio.audio);
        }
        const Recording recording = studio.record(0.2);
        return std::pair(std::accumulate(recording.samples.begin(), recording.samples.end(), 0.0),
                         recording.peak());
    };
    const auto [offline, offline_peak] = sum_of("{reverb: false, hrtf: false}", false);
    const auto [live, live_peak] = sum_of("{reverb: false, hrtf: false, host_jobs: true}", true);
    EXPECT_NEAR(live / offline, 1, 0.02);
    EXPECT_LT(live_peak, offline_peak / 2);
}

TEST(RealTime, ACoarseVoiceKeepsEveryBandBehindAWall)
{
    const auto perform = [](std::string_view settings, bool has_jobs) {
        Studio studio(settings);
        studio.world.define("panel", Material{.loss_db = {3, 10, 20}});
        add_wall(studio.world, 1, 0.1F, "panel");
        studio.build();
        add_rivals(studio);
        studio.loop("chord", {2, 0, 0});
        if (has_jobs) {
            run_jobs(studio.audio, 20);
        }
        return studio.settled();
    };
    const Recording detailed = perform("{reverb: false, hrtf: false}", false);
    const Recording coarse = perform("{reverb: false, hrtf: false, host_jobs: true}", true);
    EXPECT_NEAR(coarse.db_at(250), detailed.db_at(250), 1);
    EXPECT_NEAR(coarse.db_at(1000), detailed.db_at(1000), 1);
    EXPECT_NEAR(coarse.db_at(5000), detailed.db_at(5000), 1);
}

void expect_alike(const Recording& masked, const Recording& detailed)
{
    // Without HRTF, one speaker may be wholly silent.
    const auto side_db = [](const Recording& heard) {
        return std::clamp(heard.left_over_right_db(), -30.0, 30.0);
    };
    for (const float hertz : band_hertz) {
        const Recording got = masked.octave(hertz);
        const Recording wanted = detailed.octave(hertz);
        EXPECT_NEAR(got.energy_db(), wanted.energy_db(), 1) << hertz << " Hz";
        EXPECT_NEAR(side_db(got), side_db(wanted), 1.5) << hertz << " Hz";
    }
}

TEST(RealTime, AMaskedVoiceComesFromWhereADetailedOneDoes)
{
    for (const std::string hrtf : {"true", "false"}) {
        // The last is so near that it is wide.
        for (const Vec3& place :
             {Vec3(0, 0, -2), Vec3(2, 0, -1), Vec3(-1, 1, 2), Vec3(0.1F, 0, 0)}) {
            SCOPED_TRACE(::testing::Message() << "hrtf " << hrtf << ", at " << place.transpose());
            Studio studio("{reverb: false, host_jobs: true, hrtf: " + hrtf + "}");
            studio.loop("hiss", place);
            run_jobs(studio.audio);
            const Recording detailed = studio.record(1).from(0.5);
            add_rivals(studio);
            run_jobs(studio.audio);
            expect_alike(studio.record(1).from(0.5), detailed);
        }
    }
}

TEST(RealTime, AMaskedVoiceExcitesTheReverbAsADetailedOneDoes)
{
    for (const std::string hrtf : {"true", "false"}) {
        SCOPED_TRACE("hrtf " + hrtf);
        Studio studio("{host_jobs: true, hrtf: " + hrtf + "}");
        add_room(studio.world, {7, 3, 5}, absorbing(0.2F));
        studio.build();
        studio.audio.set_listener({1, 1.5F, 1}, -Vec3::UnitZ());
        const auto play = [&] {
            // The reverb is over 10 dB louder than the direct sound here.
            const SourceId id = studio.loop("hiss", {6, 1.5F, 4}, -10);
            run_jobs(studio.audio, 60);
            const Recording heard = studio.record(2).from(1);
            studio.audio.stop(id);
            return heard;
        };
        while (studio.audio.reverb().wet_db < -10) {
            play();
        }
        const Recording detailed = play();
        add_rivals(studio);
        expect_alike(play(), detailed);
    }
}

TEST(RealTime, AMaskedSoundPlaysWholeAndEndsAtAnyRate)
{
    for (const int sample_rate : {8000, 44100, 96000}) {
        SCOPED_TRACE(sample_rate);
        Studio studio("{reverb: false, host_jobs: true}");
        Samples beep = tones({1000}, sample_rate);
        beep.resize(sample_rate / 10);
        studio.audio.define("beep", beep, sample_rate);
        const auto play = [&] {
            const SourceId id = studio.audio.play({.sound = "beep", .position = {0, 0, -1}});
            run_jobs(studio.audio);
            const Recording heard = studio.record(0.15);
            EXPECT_EQ(studio.audio.state(id).playback, Playback::ended);
            return heard.db_at(1000);
        };
        const double detailed_db = play();
        add_rivals(studio);
        EXPECT_NEAR(play(), detailed_db, 0.2);
    }
}

TEST(RealTime, AToneDoesNotClickAsItIsMaskedAndTheHeadTurns)
{
    Studio studio("{reverb: false, host_jobs: true}");
    studio.audio.define("slow hum", tones({250}, 22050), 22050);
    studio.loop("slow hum", {0, 0, -1});
    run_jobs(studio.audio);
    const Recording detailed = studio.record(0.4).from(0.2);
    add_rivals(studio, 60);
    run_jobs(studio.audio);
    Recording all = studio.record(0.4);
    EXPECT_NEAR(all.from(0.2).db_at(250), detailed.db_at(250), 0.5);
    for (int step = 0; step < 100; ++step) {
        const float angle = 0.06F * static_cast<float>(step);
        studio.audio.set_listener(Vec3::Zero(), {std::sin(angle), 0, -std::cos(angle)});
        all += studio.record(0.01);
    }
    EXPECT_LT(all.click_db(), -55);
}

} // namespace
} // namespace atrium::testing
