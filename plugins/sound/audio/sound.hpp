#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace atrium::sound::audio {

class SoundFile;

/// One channel of samples, never empty, which is handed to OpenAL in chunks, so that starting a
/// long sound takes no longer than starting a short one. The game's thread makes a sound and frees
/// it. In between, only the mixer or its StreamReader reads its chunks.
struct Sound {
    std::int64_t frames = 0;
    /// The length of each chunk but the last.
    std::int64_t chunk_frames = 0;
    int sample_rate = 0;
    /// The level by which voices are ranked. For a stream it is estimated from a few chunks.
    float rms = 0;
    /// Exactly one of these two is set.
    std::vector<float> samples{};
    std::shared_ptr<SoundFile> stream{};

    [[nodiscard]] double seconds() const { return static_cast<double>(frames) / sample_rate; }
    [[nodiscard]] std::int64_t chunk_count() const
    {
        return (frames + chunk_frames - 1) / chunk_frames;
    }
    /// The samples last until the next call. It is for one thread at a time, and throws if a stream
    /// is damaged.
    [[nodiscard]] std::span<const float> chunk(std::int64_t index) const;
};

/// Mixes interleaved samples down to one channel. `name` is used in errors.
[[nodiscard]] Sound make_sound(const std::string& name, std::span<const float> samples,
                               int sample_rate, int channels);

/// Reads a short file into memory. A long one stays open, as a stream.
[[nodiscard]] Sound read_sound(const std::filesystem::path& file);

} // namespace atrium::sound::audio
