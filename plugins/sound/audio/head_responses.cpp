// A premixed voice must sound as it would through OpenAL, whose HRTF depends on the release and on
// the user's settings, and cannot be read. It is therefore measured. An impulse is played from
// each point of a cubic lattice. Each shell of the lattice stands for one width, from the centre,
// which is all round, to the surface, which is a point. So the narrower a sound is, the more
// directions it has to choose from.

#include "head_responses.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <atrium/detail/platform.hpp>

#include "spread.hpp"
#include "voice.hpp"

namespace atrium::sound::audio {
namespace {

/// The shells round the centre. A point source is then at most 5 degrees off, and a width 23.
constexpr int lattice_steps = 8;
constexpr int lattice_side = 2 * lattice_steps + 1;

/// Drops the taps at both ends that are 50 dB below the greatest.
HeadResponses::Ear trimmed(const Eigen::ArrayXf& taps)
{
    const float least = 3e-3F * taps.abs().maxCoeff();
    const auto matters = [&](float tap) { return std::abs(tap) > least; };
    const auto first = std::find_if(taps.begin(), taps.end(), matters);
    auto end = taps.end();
    while (end != first && !matters(*(end - 1))) {
        --end;
    }
    return {static_cast<int>(first - taps.begin()), {first, end}};
}

} // namespace

const HeadResponses& HeadResponses::measure(int sample_rate, bool hrtf)
{
    static std::mutex mutex;
    static std::map<std::pair<int, bool>, HeadResponses> measured;
    const std::scoped_lock lock(mutex);
    const std::pair key(sample_rate, hrtf);
    if (!measured.contains(key)) {
        measured.emplace(key, HeadResponses(sample_rate, hrtf));
    }
    return measured.at(key);
}

HeadResponses::HeadResponses(int sample_rate, bool hrtf)
    : responses_(std::size_t{lattice_side} * lattice_side * lattice_side)
{
    Device device(sample_rate, hrtf, Voice::openal_sources, Device::Limiter::off);
    const Device::Current current(device);
    alDistanceModel(AL_NONE);
    // It is too quiet to be clipped, and ends within the frames that are rendered.
    constexpr float height = 0.1F;
    const std::array<float, most_frames - 1> samples{height};
    const auto impulse =
        std::make_shared<const Sound>(make_sound("impulse", samples, sample_rate, 1));
    Voice voice;
    Eigen::Array2Xf stereo(2, most_frames);
    for (int i = 0; i < std::ssize(responses_); ++i) {
        const Eigen::Array3i point(i % lattice_side, i / lattice_side % lattice_side,
                                   i / (lattice_side * lattice_side));
        const Eigen::Array3f offset = (point - lattice_steps).cast<float>();
        const float width = 360 * (1 - offset.abs().maxCoeff() / lattice_steps);
        const Vec3 direction = offset.matrix().normalized() * direction_length(width);
        voice.start(device, impulse, {}, {{{{.gain = 1}}}, direction});
        device.render({stereo.data(), static_cast<std::size_t>(stereo.size())});
        while (!voice.fade_out(1)) {
        }
        stereo /= height * Device::ceiling;
        responses_[i] = {trimmed(stereo.row(0)), trimmed(stereo.row(1))};
    }
    Device::check("measuring its HRTF");
}

const HeadResponses::Response& HeadResponses::nearest(const Vec3& direction) const
{
    ATRIUM_ASSERT(direction.allFinite());
    const float shell = std::round(lattice_steps * (1 - width_of(direction.norm()) / 360));
    const float scale = shell > 0 ? shell / direction.cwiseAbs().maxCoeff() : 0;
    const Eigen::Array3i point = (direction.array() * scale).round().cast<int>() + lattice_steps;
    return responses_[point.x() + lattice_side * (point.y() + lattice_side * point.z())];
}

} // namespace atrium::sound::audio
