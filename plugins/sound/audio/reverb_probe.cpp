// Calibrates ReverbModel against whichever OpenAL Soft is loaded, since releases differ in their
// reverb's level, treble decay and pan by up to 6 dB.
//
// It plays tone bursts through a reverb on a private loopback device, and measures the energy that
// comes out. Each window of time is long enough for what it measures and no longer, because this
// runs on the game's thread, when the first output of each sample rate is opened.

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>
#include <vector>

#include <sound/spectrum.hpp>

#include "reverb_model.hpp"
#include "reverb_slot.hpp"

namespace atrium::sound::audio {
namespace {

/// The energies of the left and of the right channel.
using Energies = Eigen::Vector2f;

float energy_ratio_db(float energy, float reference)
{
    return sound::db_from_energy(energy / reference);
}

/// One source ahead of the listener, and one reverb.
class ReverbProbe {
public:
    ReverbProbe(int sample_rate, bool hrtf) : rate_(sample_rate), device_(sample_rate, hrtf, 1)
    {
        alGenSources(1, &source_);
        alSource3f(source_, AL_POSITION, 0, 0, -1);
        alSourcef(source_, AL_ROLLOFF_FACTOR, 0);
        alGenFilters(1, &mute_);
        alFilteri(mute_, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        alFilterf(mute_, AL_LOWPASS_GAIN, 0);
    }

    ReverbModel measure()
    {
        start({}, octave_);
        direct_ = listen(0.05F).sum();
        alSourcei(source_, AL_DIRECT_FILTER, static_cast<ALint>(mute_));
        alSource3i(source_, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(slot_.id()), 0,
                   AL_FILTER_NULL);

        ReverbModel model;
        model.treble_leak_db = treble_leak_db();
        model.early = level(1, 0, [&](const Tail& tail) { return model.early_db(tail); });
        model.late = level(0, 1, [&](const Tail& tail) { return model.late_db(tail); });
        model.panning = pan_response();
        model.decay_glides = decay_glides();
        Device::check("measuring its reverb");
        return model;
    }

private:
    /// A tone burst with a Gaussian envelope, too faint to trigger the limiter. `cycles` is the
    /// envelope's standard deviation: the fewer, the wider the burst's band.
    [[nodiscard]] ALuint make_pulse(float hertz, float cycles) const
    {
        const int half = static_cast<int>(5 * cycles * rate_ / hertz);
        std::vector<float> samples;
        for (int n = -half; n <= half; ++n) {
            const float turns = n * hertz / rate_;
            samples.push_back(0.05F * std::exp(-turns * turns / (2 * cycles * cycles)) *
                              std::sin(2 * std::numbers::pi_v<float> * turns));
        }
        ALuint buffer = 0;
        alGenBuffers(1, &buffer);
        alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples.data(),
                     static_cast<ALsizei>(std::span(samples).size_bytes()), rate_);
        return buffer;
    }

    /// Renders the next stretch of time, and measures it.
    Energies listen(float seconds)
    {
        Eigen::Matrix2Xf stereo(2, std::lround(seconds * rate_));
        device_.render({stereo.data(), static_cast<std::size_t>(stereo.size())});
        return stereo.rowwise().squaredNorm();
    }

    void start(const ReverbSettings& settings, ALuint pulse)
    {
        slot_.clear();
        slot_.play(settings);
        // A new effect fades in, and the last one's sound has yet to leave the output's filters.
        listen(0.02F);
        alSourcei(source_, AL_BUFFER, static_cast<ALint>(pulse));
        alSourcePlay(source_);
    }

    /// Compares two windows of a 5 kHz tail, to find how much faster it decays than it was set to.
    float treble_leak_db()
    {
        const Tail tail{.decay_s = 2};
        start({.tail = tail, .late_gain = 1}, treble_);
        constexpr float window_s = 0.25F;
        listen(0.05F);
        const float first = listen(window_s).sum();
        const float db_per_second = energy_ratio_db(first, listen(window_s).sum()) / window_s;
        return std::max(0.0F, db_per_second * reverb_pass_s * tail.size - tail.pass_db());
    }

    /// Measures a short tail and a longer one, and fits a straight line, against the loss per pass,
    /// to what `expected_db` leaves unexplained of their levels.
    template <class Expected>
    ReverbModel::Level level(float early_gain, float late_gain, const Expected& expected_db)
    {
        const auto excess_db = [&](const Tail& tail) {
            start({.tail = tail, .early_gain = early_gain, .late_gain = late_gain}, octave_);
            const float seconds = 0.1F + late_gain * tail.decay_s / 3;
            return energy_ratio_db(listen(seconds).sum(), direct_) - expected_db(tail);
        };
        const Tail brief{.size = typical_.size, .decay_s = 0.25F};
        const float typical_db = excess_db(typical_);
        const float passes =
            (typical_db - excess_db(brief)) / (brief.pass_db() - typical_.pass_db());
        return {typical_db + passes * typical_.pass_db(), passes};
    }

    Energies panned(const Vec3& pan)
    {
        start({.tail = {.decay_s = 0.8F}, .late_gain = 1, .pan = pan}, octave_);
        return listen(0.14F);
    }

    /// Solves for the terms of PanResponse from pans along each axis and one diagonal.
    ReverbModel::PanResponse pan_response()
    {
        ReverbModel::PanResponse response;
        // Release 1.24.3 has the pan's matrix transposed, and only a short pan leans to its side.
        const Energies right = panned(Vec3::UnitX());
        response.longest = right[1] > 2 * right[0] ? 1 : 0.4F;

        const float centred = panned(Vec3::Zero()).sum();
        const auto change = [&](const Vec3& share) {
            return panned(response.longest * share).sum() / centred - 1;
        };
        for (const int axis : {0, 1, 2}) {
            const float toward = change(Vec3::Unit(axis));
            const float away = change(-Vec3::Unit(axis));
            response.linear[axis] = (toward - away) / 2;
            response.square[axis] = (toward + away) / 2;
        }
        // At full length, the term by length cannot be told from the squares.
        response.by_length =
            4 * change(Vec3::UnitX() / 2) - 2 * response.linear.x() - response.square.x();
        response.square.array() -= response.by_length;
        const Vec3 diagonal = Vec3(0, 1, 1).normalized();
        response.up_ahead =
            2 * (1 + change(diagonal) - response.energy(response.longest * diagonal));
        return response;
    }

    /// Whether a tail can still be silenced after a change of decay.
    bool decay_glides()
    {
        ReverbSettings settings{.tail = typical_, .early_gain = 1, .late_gain = 1};
        start(settings, octave_);
        listen(0.05F);
        settings.tail.decay_s *= 2;
        slot_.play(settings);
        const float ringing = listen(0.03F).sum();
        slot_.play({.tail = settings.tail});
        listen(0.02F);
        listen(0.02F);
        return listen(0.03F).sum() < 1e-3F * ringing;
    }

    int rate_;
    Device device_;
    Device::Current current_{device_};
    ReverbSlot slot_;
    /// About an octave round 1 kHz, and a narrower band round 5 kHz.
    ALuint octave_ = make_pulse(band_hertz[sound::mid_band], 0.55F);
    ALuint treble_ = make_pulse(band_hertz[sound::high_band], 1.2F);
    ALuint source_ = 0;
    ALuint mute_ = 0;
    Tail typical_{.size = 8, .decay_s = 0.8F};
    /// The energy of `octave_` when it is heard directly, which the levels are measured against.
    float direct_ = 0;
};

} // namespace

ReverbModel measure_reverb(int sample_rate, bool hrtf)
{
    static std::mutex mutex;
    static std::map<std::pair<int, bool>, ReverbModel> known;
    // A sound card at a lower rate has no room for the treble pulse.
    const std::pair key(std::max(sample_rate, 16000), hrtf);
    const std::scoped_lock lock(mutex);
    if (!known.contains(key)) {
        known.emplace(key, ReverbProbe(key.first, hrtf).measure());
    }
    return known.at(key);
}

} // namespace atrium::sound::audio
