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

ATRIUM_ALWAYS_INLINE inline PremixedVoice::Lanes PremixedVoice::Shelf::next(const Lanes& in)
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
    const auto first = static_cast<std::int64_t>(position_);
    const double stride = stride_ * pitch_;
    const double offset = position_ - static_cast<double>(first);
    const double length = stride * static_cast<double>(frames);
    // The spline needs four samples, and a position may be rounded up to the next.
    read(first - 1, static_cast<std::int64_t>(offset + length) + 5, scratch.source);

    scratch.resampled.resize(frames);
    const float* samples = scratch.source.data();
    float* out = scratch.resampled.data();
    // Four frames are made at once.
    Eigen::Array4f indices(0, 1, 2, 3);
    for (Eigen::Index frame = 0; frame < frames; frame += 4, indices += 4) {
        const Eigen::Array4f at = static_cast<float>(offset) + static_cast<float>(stride) * indices;
        const Eigen::Array4i whole = at.cast<int>();
        const Eigen::Array4f t = at - whole.cast<float>();
        Eigen::Array44f near;
        near.col(0) = Eigen::Array4f::Map(samples + whole[0]);
        near.col(1) = Eigen::Array4f::Map(samples + whole[1]);
        near.col(2) = Eigen::Array4f::Map(samples + whole[2]);
        near.col(3) = Eigen::Array4f::Map(samples + whole[3]);
        near.transposeInPlace();
        const Eigen::Array4f rise = near.col(2) - near.col(1);
        const Eigen::Array4f slope = 0.5F * (near.col(2) - near.col(0));
        const Eigen::Array4f cubic = slope + 0.5F * (near.col(3) - near.col(1)) - 2 * rise;
        Eigen::Array4f::Map(out + frame) =
            near.col(1) + faintest + t * (slope + t * (rise - slope - cubic + t * cubic));
    }
    position_ += length;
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
    std::ranges::copy(history_, scratch.dry.data());
    scratch.dry.segment(history_.size(), frames) = scratch.feeds.row(0);
    scratch.dry.tail(padding).setZero();
    std::copy_n(scratch.dry.data() + frames, history_.size(), history_.data());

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
