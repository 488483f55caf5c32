#include "sound.hpp"

#include <cmath>
#include <memory>
#include <numeric>

#include <sndfile.h>

#include <atrium/audio.hpp>

namespace atrium::audio {
namespace {

/// Far above full scale, yet no gain can take it beyond a float.
constexpr float largest_sample = 1e6F;
constexpr int highest_sample_rate = 768000;

/// Gathers a sound piece by piece, and refuses one that cannot be played.
class SoundBuilder {
public:
    SoundBuilder(std::string name, int sample_rate, int channels)
        : name_(std::move(name)), channels_(static_cast<std::size_t>(channels))
    {
        if (sample_rate < 1 || sample_rate > highest_sample_rate) {
            fail("the sample rate must be from 1 to " + std::to_string(highest_sample_rate));
        }
        if (channels < 1) {
            fail("a sound needs at least one channel");
        }
        sound_.sample_rate = sample_rate;
    }

    void reserve(std::size_t frames)
    {
        require_room_for(frames);
        sound_.samples.reserve(frames);
    }

    void append(std::span<const float> interleaved)
    {
        if (interleaved.size() % channels_ != 0) {
            fail("the samples do not divide into " + std::to_string(channels_) + " channels");
        }
        require_room_for(sound_.samples.size() + interleaved.size() / channels_);
        for (std::size_t at = 0; at < interleaved.size(); at += channels_) {
            const auto frame = interleaved.subspan(at, channels_);
            const float sample =
                std::accumulate(frame.begin(), frame.end(), 0.0F) / static_cast<float>(channels_);
            if (std::isnan(sample) || std::abs(sample) > largest_sample) {
                fail("a sample is not a number, or is far beyond full scale");
            }
            sound_.samples.push_back(sample);
            energy_ += sample * sample;
        }
    }

    Sound finish()
    {
        if (sound_.samples.empty()) {
            fail("the sound has no samples");
        }
        sound_.rms =
            static_cast<float>(std::sqrt(energy_ / static_cast<double>(sound_.samples.size())));
        return std::move(sound_);
    }

private:
    [[noreturn]] void fail(const std::string& problem) const
    {
        throw Error(name_ + ": " + problem);
    }

    void require_room_for(std::size_t frames) const
    {
        if (frames > Audio::max_sound_frames) {
            fail("the sound is too long; the limit is " + std::to_string(Audio::max_sound_frames) +
                 " samples a channel");
        }
    }

    std::string name_;
    std::size_t channels_;
    Sound sound_;
    double energy_ = 0;
};

} // namespace

Sound make_sound(const std::string& name, std::span<const float> samples, int sample_rate,
                 int channels)
{
    SoundBuilder builder(name, sample_rate, channels);
    builder.reserve(samples.size() / static_cast<std::size_t>(channels));
    builder.append(samples);
    return builder.finish();
}

Sound read_sound(const std::filesystem::path& file)
{
    const std::string name = file.string();
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
        throw Error(name + ": no such sound file");
    }
    SF_INFO info{};
    // As an absolute path, a file called "-" is not taken for standard input.
    const std::unique_ptr<SNDFILE, decltype(&sf_close)> reader(
        sf_open(std::filesystem::absolute(file).string().c_str(), SFM_READ, &info), sf_close);
    const auto require_no_error = [&] {
        if (!reader || sf_error(reader.get()) != SF_ERR_NO_ERROR) {
            throw Error(name + ": cannot read the sound: " + sf_strerror(reader.get()));
        }
    };
    require_no_error();

    SoundBuilder builder(name, info.samplerate, info.channels);
    if (info.frames != SF_COUNT_MAX) { // Which stands for an unknown length.
        builder.reserve(static_cast<std::size_t>(info.frames));
    }
    constexpr sf_count_t block_frames = 4096;
    std::vector<float> block(block_frames * static_cast<std::size_t>(info.channels));
    for (sf_count_t count = 1; count > 0;) {
        count = info.channels * sf_readf_float(reader.get(), block.data(), block_frames);
        require_no_error();
        builder.append(std::span(block).first(static_cast<std::size_t>(count)));
    }
    return builder.finish();
}

} // namespace atrium::audio
