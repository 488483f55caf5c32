#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "band_filter.hpp"
#include "device.hpp"
#include "head_responses.hpp"

namespace atrium::sound::audio {

/// Does for one sound in memory what the OpenAL sources of a Voice would: it resamples it, filters
/// each feed, and gives it a direction. It belongs to the mixer's thread.
class PremixedVoice {
public:
    static constexpr std::size_t feed_count = 1 + Device::sends;
    using Gains = Eigen::Vector<float, feed_count>;

    /// What stays as it was at the start, and the gains to start from. The first feed goes to the
    /// ears, and the rest to their slots.
    struct Start {
        std::shared_ptr<const Sound> sound;
        double seconds;
        bool loop;
        std::array<FilterPair, feed_count> filters;
        std::array<ALuint, feed_count> slots;
        Gains gains;
    };
    /// The samples of the voice that is being mixed. All voices share one, which stays in the
    /// cache.
    struct Scratch {
        std::vector<float> source;
        Eigen::ArrayXf resampled;
        /// A column for each frame, and a row for each feed.
        Eigen::Array4Xf feeds;
        Eigen::ArrayXf dry;
        Eigen::ArrayXf ear;
        Eigen::ArrayXf old_ear;
    };

    PremixedVoice(Start start, int sample_rate);

    /// The next block glides to these gains, and to this direction, which is as in VoiceTarget.
    void set(const Gains& gains, const Vec3& direction, float pitch);
    /// How far into its sound it is, or nothing if the sound has ended.
    [[nodiscard]] std::optional<double> seconds() const;
    /// The slot that a feed reaches in the next block, which is null while the feed is silent.
    [[nodiscard]] ALuint audible_slot(std::size_t feed) const;

    /// Plays the next block into `scratch`, from where the two calls below take it.
    void advance(Eigen::Index frames, Scratch& scratch);
    /// `ears` has a column for each ear.
    void add_to_ears(const HeadResponses& head, Scratch& scratch, Eigen::ArrayX2f& ears);
    /// `field` has a column for each frame, in first-order ambisonics: Furse and Malham's W, X, Y,
    /// Z.
    void add_to_field(std::size_t feed, const Scratch& scratch, Eigen::Array4Xf& field) const;

private:
    /// One value for each feed, so that all are filtered at once.
    using Lanes = Eigen::Array4f;
    static_assert(feed_count <= Lanes::SizeAtCompileTime);

    /// A Biquad in each lane, in the transposed direct form II.
    struct Shelf {
        Eigen::Array<float, 4, 5> coefficients = Eigen::Array<float, 4, 5>::Zero();
        Lanes first_state = Lanes::Zero();
        Lanes second_state = Lanes::Zero();

        void set(std::size_t lane, const Biquad& biquad, float gain);
        Lanes next(const Lanes& in);
    };

    void read(std::int64_t first, std::int64_t count, std::vector<float>& samples) const;
    void resample(Eigen::Index frames, Scratch& scratch);
    void filter(Scratch& scratch);

    std::shared_ptr<const Sound> sound_;
    bool loop_;
    std::array<ALuint, feed_count> slots_;
    /// In the sound's frames: where it is, and how far it moves in one of the device's at a pitch
    /// of 1.
    double position_;
    double stride_;
    float pitch_ = 1;
    Shelf treble_;
    Shelf bass_;
    Shelf bass_layer_;
    Lanes gains_ = Lanes::Zero();
    Lanes target_gains_ = Lanes::Zero();
    Vec3 direction_ = Vec3::Zero();
    /// That of the last block, and the last frames that went into it.
    const HeadResponses::Response* response_ = nullptr;
    Eigen::Array<float, HeadResponses::most_frames, 1> history_ = decltype(history_)::Zero();
};

} // namespace atrium::sound::audio
