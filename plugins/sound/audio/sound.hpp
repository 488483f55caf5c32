#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace atrium::audio {

class SoundFile;

/// One channel of samples, never empty, in chunks. A sound in memory is a single chunk.
struct Sound {
    std::int64_t frames = 0;
    /// Of each chunk but the last.
    std::int64_t chunk_frames = 0;
    int sample_rate = 0;
    /// For a stream, that of a few chunks.
    float rms = 0;
    /// One or the other.
    std::vector<float> samples{};
    std::shared_ptr<SoundFile> stream{};

    [[nodiscard]] double seconds() const { return static_cast<double>(frames) / sample_rate; }
    [[nodiscard]] std::int64_t chunk_count() const
    {
        return (frames + chunk_frames - 1) / chunk_frames;
    }
    /// It lasts until the next call, and is for one thread at a time. Throws if a stream is
    /// damaged.
    [[nodiscard]] std::span<const float> chunk(std::int64_t index) const;
};

/// Mixes interleaved samples down. Errors call them `name`.
[[nodiscard]] Sound make_sound(const std::string& name, std::span<const float> samples,
                               int sample_rate, int channels);

/// A long file stays open, as a stream.
[[nodiscard]] Sound read_sound(const std::filesystem::path& file);

} // namespace atrium::audio
