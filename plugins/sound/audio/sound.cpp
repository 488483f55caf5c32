#include "sound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <sndfile.h>

#include <atrium/audio.hpp>
#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {
namespace {

/// This is far above full scale, yet so small that no allowed gain makes it overflow a float.
constexpr float largest_sample = 1e6F;
/// In hertz. A higher rate is taken for a mistake or a damaged header.
constexpr int highest_sample_rate = 768000;
/// A file with more frames is streamed. That is 22 s at 48 kHz.
constexpr sf_count_t most_frames_kept = 1 << 20;

void require_of(const std::string& name, bool holds, const std::string& problem)
{
    if (!holds) {
        throw Error(name + ": " + problem);
    }
}

void require_format(const std::string& name, int sample_rate, int channels)
{
    require_of(name, sample_rate >= 1 && sample_rate <= highest_sample_rate,
               "the sample rate must be from 1 to " + std::to_string(highest_sample_rate));
    require_of(name, channels >= 1, "a sound needs at least one channel");
}

void mix_down(const std::string& name, std::span<const float> interleaved, std::size_t channels,
              std::vector<float>& mono)
{
    require_of(name, interleaved.size() % channels == 0,
               "the samples do not divide into " + std::to_string(channels) + " channels");
    require_of(name, mono.size() + interleaved.size() / channels <= Audio::max_sound_frames,
               "the sound is too long; the limit is " + std::to_string(Audio::max_sound_frames) +
                   " samples a channel");
    for (std::size_t at = 0; at < interleaved.size(); at += channels) {
        const auto frame = interleaved.subspan(at, channels);
        mono.push_back(std::accumulate(frame.begin(), frame.end(), 0.0F) /
                       static_cast<float>(channels));
        if (std::isnan(mono.back()) || std::abs(mono.back()) > largest_sample) {
            throw Error(name + ": a sample is not a number, or is far beyond full scale");
        }
    }
}

double mean_square(std::span<const float> samples)
{
    return std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) /
           static_cast<double>(samples.size());
}

/// A chunk lasts a third of a second, which trades the time that it takes to read and upload one
/// against the stall that a voice's queue can outlast.
std::int64_t chunk_frames_at(int sample_rate)
{
    return (sample_rate + 2) / 3;
}

Sound keep_in_memory(const std::string& name, std::vector<float> mono, int sample_rate)
{
    require_of(name, !mono.empty(), "the sound has no samples");
    const auto rms = static_cast<float>(std::sqrt(mean_square(mono)));
    // A sound of up to two chunks is left whole, and OpenAL loops it by itself.
    const std::int64_t frames = std::ssize(mono);
    const std::int64_t chunk_frames = chunk_frames_at(sample_rate);
    return {frames, frames <= 2 * chunk_frames ? frames : chunk_frames, sample_rate, rms,
            std::move(mono)};
}

} // namespace

/// An open file, which libsndfile decodes and which is mixed down as it is read.
class SoundFile {
public:
    // As an absolute path, a file called "-" is not taken for standard input.
    explicit SoundFile(const std::filesystem::path& file)
        : name_(file.string()),
          reader_(sf_open(std::filesystem::absolute(file).string().c_str(), SFM_READ, &info_),
                  sf_close)
    {
        require_no_error();
        require_format(name_, info_.samplerate, info_.channels);
    }

    [[nodiscard]] const SF_INFO& info() const { return info_; }

    /// Returns fewer than `count` frames where the file ends.
    std::vector<float>& read(sf_count_t first, sf_count_t count)
    {
        if (first != position_) {
            position_ = sf_seek(reader_.get(), first, SEEK_SET);
            require_no_error();
        }
        constexpr sf_count_t block_frames = 4096;
        std::vector<float> block(block_frames * static_cast<std::size_t>(info_.channels));
        mono_.clear();
        for (sf_count_t got = 1; got > 0 && count > 0; count -= got) {
            got = sf_readf_float(reader_.get(), block.data(), std::min(count, block_frames));
            position_ += got;
            require_no_error();
            mix_down(name_, std::span(block).first(got * info_.channels), info_.channels, mono_);
        }
        return mono_;
    }

private:
    void require_no_error() const
    {
        if (!reader_ || sf_error(reader_.get()) != SF_ERR_NO_ERROR) {
            throw Error(name_ + ": cannot read the sound: " + sf_strerror(reader_.get()));
        }
    }

    std::string name_;
    SF_INFO info_{};
    std::unique_ptr<SNDFILE, decltype(&sf_close)> reader_;
    sf_count_t position_ = 0;
    std::vector<float> mono_;
};

std::span<const float> Sound::chunk(std::int64_t index) const
{
    ATRIUM_ASSERT(index >= 0 && index < chunk_count());
    const std::int64_t first = index * chunk_frames;
    const std::int64_t count = std::min(chunk_frames, frames - first);
    if (!stream) {
        return std::span(samples).subspan(first, count);
    }
    std::vector<float>& read = stream->read(first, count);
    // A header may promise more frames than the file has. The rest is then silence.
    read.resize(count);
    return read;
}

Sound make_sound(const std::string& name, std::span<const float> samples, int sample_rate,
                 int channels)
{
    require_format(name, sample_rate, channels);
    std::vector<float> mono;
    mix_down(name, samples, channels, mono);
    return keep_in_memory(name, std::move(mono), sample_rate);
}

Sound read_sound(const std::filesystem::path& file)
{
    std::error_code ignored;
    require_of(file.string(), std::filesystem::is_regular_file(file, ignored),
               "no such sound file");
    auto reader = std::make_shared<SoundFile>(file);
    const SF_INFO& info = reader->info();
    // SF_COUNT_MAX stands for an unknown length.
    if (info.frames <= most_frames_kept || info.frames == SF_COUNT_MAX ||
        info.seekable == SF_FALSE) {
        return keep_in_memory(file.string(), std::move(reader->read(0, SF_COUNT_MAX)),
                              info.samplerate);
    }
    Sound sound{.frames = info.frames,
                .chunk_frames = chunk_frames_at(info.samplerate),
                .sample_rate = info.samplerate,
                .stream = std::move(reader)};
    // The level is estimated from this many chunks. The last chunk is among them, so that a file
    // that was cut short is refused here and not while it plays.
    constexpr int probes = 12;
    double sum = 0;
    for (int i = 0; i < probes; ++i) {
        sum += mean_square(sound.chunk((sound.chunk_count() - 1) * i / (probes - 1)));
    }
    // The sound may be loud between those chunks, so it never counts as fainter than -60 dB.
    sound.rms = std::max(1e-3F, static_cast<float>(std::sqrt(sum / probes)));
    return sound;
}

} // namespace atrium::sound::audio
