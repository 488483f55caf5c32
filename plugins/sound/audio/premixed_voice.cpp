// The signal path of a masked voice. OpenAL plays a muffled sound twice, through HRTF each time,
// and runs each filter of each feed by itself. Here a sound is resampled once, by a Catmull-Rom
// spline. The filters of all its feeds run side by side in one vector, and the bass layer is added
// before the head's response is applied. The filters and the responses are OpenAL's own, so a sound
// keeps its colour as it passes between the two.

#include "premixed_voice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <atrium/detail/platform.hpp>

#include "spread.hpp"

namespace atrium::sound::audio {
namespace {

/// Far below hearing. It is added to every sample and is the least gain, which keeps the arithmetic
/// clear of slow, denormal numbers.
constexpr float faintest = 1e-12F;
/// A convolution keeps so many frames in registers.
constexpr Eigen::Index convolved_together = 24;

/// `in` holds HeadResponses::most_frames of history, and then as many frames as `out`.
void convolve(const HeadResponses::Ear& ear, const Eigen::ArrayXf& in, Eigen::ArrayXf& out)
{
    using Run = Eigen::Array<float, convolved_together, 1>;
    out.resize(in.size() - HeadResponses::most_frames);
    for (Eigen::Index frame = 0; frame < out.size(); frame += convolved_together) {
        Run sum = Run::Zero();
        const float* samples = in.data() + HeadResponses::most_frames + frame - ear.delay;
        for (const float tap : ear.taps) {
            sum += tap * Run::Map(samples--);
        }
        out.segment<convolved_together>(frame) = sum;
    }
}

/// The ambisonic channels of a sound that is spread over a spherical cap. OpenAL makes the widest
/// sound 3 dB louder, since that excites only the first channel.
Eigen::Array4f encode(const Vec3& direction)
{
    constexpr float pi = std::numbers::pi_v<float>;
    const float half_width = width_of(direction.norm()) * pi / 360;
    const Vec3 toward = direction.normalized() * (1 + std::cos(half_width)) / 2;
    return std::sqrt(1 + half_width / pi) *
           Eigen::Array4f(1 / std::numbers::sqrt2_v<float>, -toward.z(), -toward.x(), toward.y());
}

} // namespace

void PremixedVoice::Shelf::set(std::size_t lane, const Biquad& biquad, float gain)
{
    coefficients.row(static_cast<Eigen::Index>(lane)) << gain * biquad[0], gain * biquad[1],
        gain * biquad[2], biquad[3], biquad[4];
}

EIGEN_ALWAYS_INLINE PremixedVoice::Lanes PremixedVoice::Shelf::next(const Lanes& in)
{
    Lanes out = coefficients.col(0) * in + first_state;
    first_state = coefficients.col(1) * in + second_state - coefficients.col(3) * out;
    second_state = coefficients.col(2) * in - coefficients.col(4) * out;
    return out;
}

PremixedVoice::PremixedVoice(Start start, int sample_rate)
    : sound_(std::move(start.sound)), loop_(start.loop), slots_(start.slots),
      position_(std::round(start.seconds * sound_->sample_rate)),
      stride_(static_cast<double>(sound_->sample_rate) / sample_rate)
{
    ATRIUM_ASSERT(!sound_->stream && position_ >= 0);
    for (std::size_t feed = 0; feed < feed_count; ++feed) {
        const auto& [first, second] = start.filters[feed];
        treble_.set(feed, high_shelf(first.high, sample_rate), first.gain);
        bass_.set(feed, low_shelf(first.low, sample_rate), 1);
        bass_layer_.set(feed, high_shelf(second.high, sample_rate), second.gain);
    }
    set(start.gains, Vec3::Zero(), 1);
    gains_ = target_gains_;
}

void PremixedVoice::set(const Gains& gains, const Vec3& direction, float pitch)
{
    target_gains_.head<feed_count>() = gains.array().max(faintest);
    direction_ = direction;
    pitch_ = pitch;
}

std::optional<double> PremixedVoice::seconds() const
{
    const auto frames = static_cast<double>(sound_->frames);
    // The last sample has yet to pass through the head's response.
    if (position_ >= frames + stride_ * HeadResponses::most_frames) {
        return std::nullopt;
    }
    return std::min(position_, frames) / sound_->sample_rate;
}

ALuint PremixedVoice::audible_slot(std::size_t feed) const
{
    const auto lane = static_cast<Eigen::Index>(feed);
    return std::max(gains_[lane], target_gains_[lane]) > faintest ? slots_[feed]
                                                                  : AL_EFFECTSLOT_NULL;
}

void PremixedVoice::advance(Eigen::Index frames, Scratch& scratch)
{
    resample(frames, scratch);
    filter(scratch);
}

/// Beyond its ends, a sound repeats or is silent. `first` is at least -1.
void PremixedVoice::read(std::int64_t first, std::int64_t count, std::vector<float>& samples) const
{
    const std::int64_t length = sound_->frames;
    samples.assign(count, 0);
    for (std::int64_t done = first < 0 && !loop_ ? 1 : 0; done < count;) {
        const std::int64_t from = loop_ ? (first + done + length) % length : first + done;
        const std::int64_t run = std::min(count - done, length - from);
        if (run <= 0) {
            break;
        }
        std::copy_n(sound_->samples.begin() + from, run, samples.begin() + done);
        done += run;
    }
}

void PremixedVoice::resample(Eigen::Index frames, Scratch& scratch)
{
    // Positions within the block are fixed-point numbers, with so many bits after the point.
    constexpr int bits = 24;
    constexpr std::int64_t one = std::int64_t{1} << bits;
    const auto first = static_cast<std::int64_t>(position_);
    const std::int64_t stride = std::llround(stride_ * pitch_ * one);
    auto at = static_cast<std::int64_t>((position_ - static_cast<double>(first)) * one);
    read(first - 1, (at + stride * frames) / one + 4, scratch.source);

    scratch.resampled.resize(frames);
    for (Eigen::Index frame = 0; frame < frames; frame += 4) {
        // Four frames at once. Each row has the samples round one of them.
        Eigen::Array44f near;
        Eigen::Array4i fractions;
        for (int i = 0; i < 4; ++i, at += stride) {
            near.col(i) = Eigen::Array4f::Map(&scratch.source[at >> bits]);
            fractions[i] = static_cast<int>(at & (one - 1));
        }
        near.transposeInPlace();
        const Eigen::Array4f t = fractions.cast<float>() * (1.0F / one);
        const Eigen::Array4f rise = near.col(2) - near.col(1);
        const Eigen::Array4f slope = 0.5F * (near.col(2) - near.col(0));
        const Eigen::Array4f cubic = slope + 0.5F * (near.col(3) - near.col(1)) - 2 * rise;
        scratch.resampled.segment<4>(frame) =
            near.col(1) + t * (slope + t * (rise - slope - cubic + t * cubic)) + faintest;
    }
    position_ = static_cast<double>(first) + static_cast<double>(at) / one;
    if (loop_) {
        position_ = std::fmod(position_, static_cast<double>(sound_->frames));
    }
}

void PremixedVoice::filter(Scratch& scratch)
{
    const Eigen::Index frames = scratch.resampled.size();
    scratch.feeds.resize(Eigen::NoChange, frames);
    // As copies, these cannot alias the samples, and so stay in registers.
    Shelf treble = treble_;
    Shelf bass = bass_;
    Shelf bass_layer = bass_layer_;
    Lanes gains = std::exchange(gains_, target_gains_);
    const Lanes slope = (target_gains_ - gains) / static_cast<float>(frames);
    float* out = scratch.feeds.data();
    for (const float sample : scratch.resampled) {
        const Lanes in = Lanes::Constant(sample);
        Lanes::Map(out) = gains * (bass.next(treble.next(in)) + bass_layer.next(in));
        out += Lanes::SizeAtCompileTime;
        gains += slope;
    }
    treble_ = treble;
    bass_ = bass;
    bass_layer_ = bass_layer;
}

void PremixedVoice::add_to_ears(const HeadResponses& head, Scratch& scratch, Eigen::ArrayX2f& ears)
{
    const Eigen::Index frames = ears.rows();
    const Eigen::Index padding =
        (convolved_together - frames % convolved_together) % convolved_together;
    scratch.dry.resize(history_.size() + frames + padding);
    scratch.dry << history_, scratch.feeds.row(0).transpose(), Eigen::ArrayXf::Zero(padding);
    history_ = scratch.dry.segment(frames, history_.size());

    const HeadResponses::Response& response = head.nearest(direction_);
    const HeadResponses::Response* old = std::exchange(response_, &response);
    for (int side = 0; side < 2; ++side) {
        convolve(response[side], scratch.dry, scratch.ear);
        ears.col(side) += scratch.ear.head(frames);
        if (old != nullptr && old != &response) {
            convolve((*old)[side], scratch.dry, scratch.old_ear);
            ears.col(side) += (scratch.old_ear - scratch.ear).head(frames) *
                              Eigen::ArrayXf::LinSpaced(frames, 1, 0);
        }
    }
}

void PremixedVoice::add_to_field(std::size_t feed, const Scratch& scratch,
                                 Eigen::Array4Xf& field) const
{
    const Eigen::Array4f channels = encode(direction_);
    const float* in = scratch.feeds.data() + feed;
    float* out = field.data();
    for (Eigen::Index at = 0, size = field.size(); at < size; at += 4) {
        Eigen::Array4f::Map(out + at) += channels * in[at];
    }
}

} // namespace atrium::sound::audio
