#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace atrium::audio {

/// One channel of samples, never empty.
struct Sound {
    std::vector<float> samples;
    int sample_rate = 0;
    float rms = 0;

    [[nodiscard]] double seconds() const
    {
        return static_cast<double>(samples.size()) / sample_rate;
    }
};

/// Mixes interleaved samples down. Errors call them `name`.
[[nodiscard]] Sound make_sound(const std::string& name, std::span<const float> samples,
                               int sample_rate, int channels);

[[nodiscard]] Sound read_sound(const std::filesystem::path& file);

} // namespace atrium::audio
