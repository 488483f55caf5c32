#include "scratch.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <commands/wav_file.hpp>

namespace atrium::view {

Scratch::Scratch()
    : folder_(std::filesystem::weakly_canonical(std::filesystem::temp_directory_path()) /
              ("atrium-view-" + std::to_string(std::random_device()())))
{
}

Scratch::~Scratch()
{
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::file(const char* name) const
{
    std::filesystem::create_directory(folder_);
    return folder_ / name;
}

std::filesystem::path Scratch::test_sound() const
{
    std::filesystem::path path = file("atrium-test-sound.wav");
    if (std::filesystem::exists(path)) {
        return path;
    }
    constexpr std::array notes{220.0, 330.0, 277.2, 440.0, 246.9, 370.0, 330.0, 554.4};
    constexpr int note_samples = cli::wav_rate / 2;
    std::minstd_rand random;
    std::uniform_real_distribution<double> noise(-1, 1);
    std::vector<float> samples;
    for (const double hertz : notes) {
        for (int i = 0; i < note_samples; ++i) {
            const double seconds = static_cast<double>(i) / cli::wav_rate;
            double sum = noise(random) * std::exp(-120 * seconds);
            for (const double partial : {1, 2, 4, 9}) {
                sum += std::sin(2 * std::numbers::pi * hertz * partial * seconds) *
                       std::exp(-(7 + partial) * seconds) / std::sqrt(partial);
            }
            samples.push_back(static_cast<float>(0.22 * sum * std::min(1.0, 20 * (0.5 - seconds))));
        }
    }
    cli::WavFile wav(path, 1);
    wav.write(samples);
    wav.commit();
    return path;
}

} // namespace atrium::view
