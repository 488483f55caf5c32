#include "audio/reverb_effect.hpp"

#include "studio.hpp"

namespace atrium::testing {
namespace {

constexpr float step_s = 0.005F;

Reverb room_of(const Bands& decay_s, float wet_db = 0, const Vec3& pan = Vec3::Zero())
{
    return {.decay_s = decay_s,
            .reflections_delay_s = 0.005F,
            .late_delay_s = 0.02F,
            .wet_db = wet_db,
            .reflections_share = 0.3F,
            .pan = pan};
}

/// That release hardly pans its reverb, and its filters tick more. Needs a Device::Current.
bool is_release_1_24_3()
{
    return std::string_view(alGetString(AL_VERSION)).ends_with("1.24.3");
}

/// One effect on a loopback device, fed by a source ahead of the listener.
class ReverbRig {
public:
    explicit ReverbRig(const Reverb& room, bool hrtf = false, int sample_rate = rate)
        : target(room), sample_rate_(sample_rate), device_(sample_rate, hrtf, 4)
    {
    }

    /// Only its reverb is heard, or only its direct sound.
    void play(const Samples& samples, bool loop = false, bool direct = false)
    {
        record(4 * step_s);
        ALuint buffer = 0;
        ALuint source = 0;
        ALuint mute = 0;
        alGenBuffers(1, &buffer);
        alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples.data(),
                     static_cast<ALsizei>(std::span(samples).size_bytes()), sample_rate_);
        alGenFilters(1, &mute);
        alFilteri(mute, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        alFilterf(mute, AL_LOWPASS_GAIN, 0);
        alGenSources(1, &source);
        alSourcei(source, AL_BUFFER, static_cast<ALint>(buffer));
        alSourcei(source, AL_LOOPING, loop ? AL_TRUE : AL_FALSE);
        alSource3f(source, AL_POSITION, 0, 0, -1);
        // Faint, so that even the loudest reverb leaves the limiter alone.
        alSourcef(source, AL_GAIN, 0.1F);
        if (!direct) {
            alSourcei(source, AL_DIRECT_FILTER, static_cast<ALint>(mute));
            alSource3i(source, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(effect.slot()), 0,
                       AL_FILTER_NULL);
        }
        alSourcePlay(source);
    }

    Recording record(double seconds, bool following = true)
    {
        const std::size_t block = 2 * std::lround(step_s * sample_rate_);
        Recording recording{Samples(block * std::lround(seconds / step_s))};
        for (std::size_t done = 0; done < recording.samples.size(); done += block) {
            if (following) {
                effect.update(target, tilt_db, to_listener, step_s);
            }
            device_.render(std::span(recording.samples).subspan(done, block));
        }
        sound::audio::Device::check("testing");
        return recording;
    }

    Recording impulse_response(double seconds, bool direct = false)
    {
        Samples impulse(1000);
        impulse[500] = 1;
        play(impulse, false, direct);
        return record(seconds);
    }

    /// At 1 kHz, against the direct sound.
    double wet_db()
    {
        const float hertz = 1000.0F * rate / sample_rate_;
        const double direct_db = impulse_response(0.08, true).octave(hertz).energy_db();
        return impulse_response(0.1 + target.decay_s[1] / 3).octave(hertz).energy_db() - direct_db;
    }

    Reverb target;
    Bands tilt_db{};
    Eigen::Matrix3f to_listener = Eigen::Matrix3f::Identity();

private:
    int sample_rate_;
    sound::audio::Device device_;
    sound::audio::Device::Current current_{device_};

public:
    sound::audio::ReverbEffect effect{device_.uses_hrtf(), 0};
};

TEST(ReverbEffect, HasTheDecayOfEachBand)
{
    for (const Bands& decay_s : {Bands{0.2F, 0.15F, 0.15F}, Bands{0.6F, 0.6F, 0.6F},
                                 Bands{2, 0.8F, 0.5F}, Bands{0.8F, 1.5F, 1.5F}, Bands{12, 10, 4}}) {
        const Recording tail =
            ReverbRig(room_of(decay_s)).impulse_response(0.1 + 0.7 * std::ranges::max(decay_s));
        for (std::size_t band = 0; band < 3; ++band) {
            EXPECT_NEAR(tail.octave(band_hertz[band]).decay_s() / decay_s[band], 1, 0.15)
                << decay_s[1] << " s, " << band_hertz[band] << " Hz";
        }
    }
}

TEST(ReverbEffect, HasItsLevelAtAnyDecayAndSampleRate)
{
    for (const bool hrtf : {false, true}) {
        for (const float seconds : {0.15F, 0.5F, 2.0F, 10.0F}) {
            EXPECT_NEAR(ReverbRig(room_of({seconds, seconds, 0.6F * seconds}), hrtf).wet_db(), 0, 1)
                << seconds << " s, HRTF " << hrtf;
        }
        for (const int sample_rate : {16000, 24000, 44100, 192000}) {
            EXPECT_NEAR(ReverbRig(room_of({1, 1, 0.7F}), hrtf, sample_rate).wet_db(), 0, 1.5)
                << sample_rate << " Hz, HRTF " << hrtf;
        }
    }
    for (const float wet_db : {-60.0F, 19.0F}) {
        EXPECT_NEAR(ReverbRig(room_of({2, 2, 2}, wet_db)).wet_db(), wet_db, 1);
    }
}

TEST(ReverbEffect, KeepsItsLevelWhereverItIsPanned)
{
    for (const bool hrtf : {false, true}) {
        for (const Vec3& pan : {Vec3(-1, 0, 0), Vec3(0.5F, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -0.6F),
                                Vec3(0, 1, 0), Vec3(0.5F, -0.5F, 0.7F)}) {
            EXPECT_NEAR(ReverbRig(room_of({1, 1, 1}, 0, pan), hrtf).wet_db(), 0, 1.5)
                << pan.transpose() << ", HRTF " << hrtf;
        }
    }
}

TEST(ReverbEffect, TurnsARingingTailWithTheListener)
{
    for (const bool hrtf : {false, true}) {
        ReverbRig rig(room_of({2, 2, 2}, 0, -Vec3::UnitX()), hrtf);
        const double least_db = is_release_1_24_3() ? 2 : 6;
        EXPECT_GT(rig.impulse_response(0.4).octave(1000).left_over_right_db(), least_db);
        rig.to_listener.diagonal() = Vec3(-1, 1, -1);
        EXPECT_LT(rig.record(0.4).from(0.02).octave(1000).left_over_right_db(), -least_db);
    }
}

TEST(ReverbEffect, SetsTheLevelOfARingingTailWhileTheDecayWanders)
{
    const auto later_db = [](float wet_db, float decay_s) {
        ReverbRig rig(room_of({4, 4, 3}));
        rig.impulse_response(0.3);
        rig.target = room_of({decay_s, decay_s, 3}, wet_db);
        EXPECT_TRUE(rig.effect.can_glide_to(rig.target));
        return rig.record(1).from(0.8).energy_db();
    };
    const double untouched_db = later_db(0, 4);
    EXPECT_NEAR(later_db(-30, 4.1F), untouched_db - 30, 1);
    EXPECT_NEAR(later_db(15, 3.9F), untouched_db + 15, 1);
    EXPECT_LT(later_db(-silence_db, 4), untouched_db - 100);
}

TEST(ReverbEffect, TiltsItsOuterBandsAndKeepsItsLevel)
{
    const auto levels = [](const Bands& tilt_db) {
        ReverbRig rig(room_of({0.5F, 0.5F, 0.5F}));
        rig.tilt_db = tilt_db;
        rig.play(tones({250, 1000, 5000}), true);
        const Recording steady = rig.record(0.8).from(0.6);
        return Vec3(steady.db_at(250), steady.db_at(1000), steady.db_at(5000));
    };
    const Vec3 flat = levels({});
    for (const Bands& tilt_db : {Bands{0, 0, 8}, Bands{6, 0, 0}, Bands{10, 0, 20}}) {
        const Vec3 error = flat - levels(tilt_db) - Vec3(tilt_db.data());
        EXPECT_LT(error.cwiseAbs().maxCoeff(), 1) << error.transpose();
    }
    EXPECT_NEAR(levels({-12, 0, 60})[1], flat[1], 1);
}

/// In a steady hum, while `change` is followed.
template <class Change>
void expect_no_click_above(double most_db, const Change& change)
{
    ReverbRig rig(room_of({2, 2, 1.5F}));
    rig.play(tones({250}), true);
    Recording all = rig.record(1.5).from(1.4);
    change(rig);
    EXPECT_TRUE(rig.effect.can_glide_to(rig.target));
    all += rig.record(2);
    EXPECT_LT(all.click_db(), most_db + (is_release_1_24_3() ? 8 : 0));
}

TEST(ReverbEffect, GlidesWithoutAClickToWhatSuitsIt)
{
    expect_no_click_above(-70, [](ReverbRig& rig) { rig.target.wet_db = -silence_db; });
    expect_no_click_above(-70, [](ReverbRig& rig) { rig.target.pan = Vec3::UnitX(); });
    expect_no_click_above(-56, [](ReverbRig& rig) { rig.tilt_db = {0, 0, 20}; });
    expect_no_click_above(-65, [](ReverbRig& rig) { rig.tilt_db = {10, 0, 0}; });
    expect_no_click_above(-70, [](ReverbRig& rig) {
        rig.target.decay_s = {2.15F, 1.85F, 1.4F};
        rig.target.reflections_delay_s = 0.015F;
    });
}

TEST(ReverbEffect, GetsToARoomThatDoesNotSuitIt)
{
    ReverbRig rig(room_of({2, 2, 2}));
    rig.record(0.1);
    Reverb further = rig.target;
    further.reflections_delay_s += 0.05F;
    further.late_delay_s += 0.05F;
    EXPECT_FALSE(rig.effect.can_glide_to(further));

    rig.target = room_of({0.5F, 0.5F, 0.5F}, -6);
    EXPECT_FALSE(rig.effect.can_glide_to(rig.target));
    rig.record(1);
    EXPECT_TRUE(rig.effect.can_glide_to(rig.target));
    EXPECT_NEAR(rig.impulse_response(0.6).octave(1000).decay_s(), 0.5, 0.05);
    EXPECT_NEAR(rig.wet_db(), -6, 1);
}

TEST(ReverbEffect, IsSilentAtRestAndAsNewAfterAReset)
{
    ReverbRig rig(room_of({4, 4, 4}, 0, Vec3::UnitX()));
    rig.tilt_db = {0, 0, 20};
    rig.impulse_response(0.2);
    rig.effect.stop();
    EXPECT_LT(rig.record(0.1, false).from(0.05).peak(), 1e-6F);

    rig.tilt_db = {};
    rig.impulse_response(0.2);
    rig.effect.reset();
    rig.target = room_of({0.4F, 0.4F, 0.3F}, -10);
    EXPECT_TRUE(rig.effect.can_glide_to(rig.target));
    rig.record(0.02);
    Recording difference = rig.impulse_response(0.3);
    const Recording fresh = ReverbRig(rig.target).impulse_response(0.3);
    std::ranges::transform(difference.samples, fresh.samples, difference.samples.begin(),
                           std::minus());
    EXPECT_LT(difference.energy_db(), fresh.energy_db() - 40);
}

} // namespace
} // namespace atrium::testing
