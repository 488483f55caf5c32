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

TEST(TimeBudget, KeepsSlicesToTheirShareOfTheTime)
{
    double now = 0;
    double busy = 0;
    TimeBudget budget(0.1, now);
    for (; now < 200; now += budget.wait() + 1e-9) {
        if (const auto dt = budget.begin_slice(now)) {
            EXPECT_LE(*dt, 0.016);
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
    EXPECT_EQ(budget.begin_slice(0.025), 0.016);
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
        // These outrank it, far from its three tones.
        studio.audio.define("rival", tones({12000}), rate);
        for (int i = 0; i < 10; ++i) {
            studio.audio.play({.sound = "rival", .loop = true, .gain_db = -60, .priority = 1});
        }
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

} // namespace
} // namespace atrium::testing
