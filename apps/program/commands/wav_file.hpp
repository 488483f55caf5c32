#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <sndfile.h>

#include "output_file.hpp"

namespace atrium::cli {

inline constexpr int wav_rate = 48000;

/// A WAV file that takes the place of any old one at commit(). Its samples are floats, since a
/// sound behind a wall may lie below the last of 16 bits.
class WavFile {
public:
    WavFile(const std::filesystem::path& path, int channels);

    /// The samples are interleaved.
    void write(std::span<const float> samples);
    void commit();

private:
    OutputFile output_;
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
};

} // namespace atrium::cli
