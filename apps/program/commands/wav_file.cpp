#include "wav_file.hpp"

namespace atrium::cli {

WavFile::WavFile(const std::filesystem::path& path, int channels) : output_(path)
{
    SF_INFO format{};
    format.samplerate = wav_rate;
    format.channels = channels;
    format.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
    file_.reset(sf_open(output_.temporary_path().string().c_str(), SFM_WRITE, &format));
    if (!file_) {
        output_.fail(sf_strerror(nullptr));
    }
    // That chunk holds the time of writing, so no two renders would be the same file.
    sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
}

void WavFile::write(std::span<const float> samples)
{
    if (sf_write_float(file_.get(), samples.data(), std::ssize(samples)) != std::ssize(samples)) {
        output_.fail(sf_strerror(file_.get()));
    }
}

void WavFile::commit()
{
    if (const int problem = sf_close(file_.release()); problem != 0) {
        output_.fail(sf_error_number(problem));
    }
    output_.commit();
}

} // namespace atrium::cli
