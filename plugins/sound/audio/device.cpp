#include "device.hpp"

#include <algorithm>
#include <vector>

#include <atrium/audio.hpp>

namespace atrium::sound::audio {

Device::Device(std::optional<int> loopback_rate, bool hrtf, int sources, Limiter limiter)
    : device_(loopback_rate ? alcLoopbackOpenDeviceSOFT(nullptr) : alcOpenDevice(nullptr),
              alcCloseDevice),
      context_(nullptr, alcDestroyContext)
{
    std::vector<ALCint> attributes;
    const auto request = [&](ALCint key, ALCint value) {
        attributes.insert(attributes.end(), {key, value});
    };
    request(ALC_HRTF_SOFT, hrtf ? ALC_TRUE : ALC_FALSE);
    request(ALC_OUTPUT_LIMITER_SOFT, limiter == Limiter::on ? ALC_TRUE : ALC_FALSE);
    request(ALC_MONO_SOURCES, sources);
    request(ALC_MAX_AUXILIARY_SENDS, sends);
    if (loopback_rate) {
        request(ALC_FREQUENCY, *loopback_rate);
        request(ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT);
        request(ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT);
    } else {
        // Periods of 10 ms trade the risk of a dropout against latency.
        request(ALC_REFRESH, 100);
    }
    attributes.push_back(0);

    if (device_) {
        context_.reset(alcCreateContext(device_.get(), attributes.data()));
    }
    if (!context_) {
        if (loopback_rate) {
            throw Error("OpenAL could not open its loopback device");
        }
        throw NoSoundCard("no sound card could be opened");
    }
}

Device::Current::Current(const Device& device) : previous_(alcGetThreadContext())
{
    alcSetThreadContext(device.context_.get());
}

Device::Current::~Current()
{
    alcSetThreadContext(previous_);
}

bool Device::uses_hrtf() const
{
    ALCint enabled = ALC_FALSE;
    alcGetIntegerv(device_.get(), ALC_HRTF_SOFT, 1, &enabled);
    return enabled == ALC_TRUE;
}

bool Device::is_connected() const
{
    ALCint connected = ALC_TRUE;
    alcGetIntegerv(device_.get(), ALC_CONNECTED, 1, &connected);
    return connected == ALC_TRUE;
}

void Device::render(std::span<float> stereo)
{
    alcRenderSamplesSOFT(device_.get(), stereo.data(), static_cast<ALCsizei>(stereo.size() / 2));
    for (float& sample : stereo) {
        sample = ceiling * std::clamp(sample, -1.0F, 1.0F);
    }
}

void Device::limit_uploads(StreamReader& reader, std::size_t per_step)
{
    reader_ = &reader;
    uploads_per_step_ = per_step;
}

Device::Buffer Device::buffer(const std::shared_ptr<const Sound>& sound, std::int64_t chunk)
{
    auto& chunks = buffers_[sound];
    const auto upload = [&](std::span<const float> samples) {
        ALuint name = 0;
        alGenBuffers(1, &name);
        alBufferData(name, AL_FORMAT_MONO_FLOAT32, samples.data(),
                     static_cast<ALsizei>(samples.size_bytes()), sound->sample_rate);
        chunks[chunk].buffer = std::make_shared<const ALuint>(name);
        ++uploads_;
    };
    if (!chunks.contains(chunk) && uploads_ < uploads_per_step_) {
        if (reader_ != nullptr && sound->stream) {
            reader_->take(sound, chunk, upload);
        } else {
            upload(sound->chunk(chunk));
        }
    }
    const auto found = chunks.find(chunk);
    if (found == chunks.end()) {
        return nullptr;
    }
    found->second.steps_unused = 0;
    return found->second.buffer;
}

void Device::free_unused_buffers()
{
    // A second. A sound that is played often, or a short loop, is then uploaded only once.
    constexpr int most_steps_unused = 200;
    // When many voices end together, their chunks are freed over several steps.
    std::size_t deletions = 0;
    for (auto& [sound, chunks] : buffers_) {
        for (auto chunk = chunks.begin(); chunk != chunks.end();) {
            Upload& upload = chunk->second;
            upload.steps_unused = upload.buffer.use_count() == 1 ? upload.steps_unused + 1 : 0;
            if (upload.steps_unused > most_steps_unused && deletions < uploads_per_step_) {
                alDeleteBuffers(1, upload.buffer.get());
                ++deletions;
                chunk = chunks.erase(chunk);
            } else {
                ++chunk;
            }
        }
    }
    uploads_ = 0;
    if (reader_ != nullptr) {
        reader_->drop_abandoned();
    }
    std::erase_if(buffers_, [](const auto& entry) { return entry.second.empty(); });
}

void Device::check(const char* doing)
{
    if (const ALenum error = alGetError(); error != AL_NO_ERROR) {
        throw Error(std::string("OpenAL failed while ") + doing + ": " + alGetString(error));
    }
}

} // namespace atrium::sound::audio
