// OpenAL's cost is by the source, so in real time the masked voices are summed here, and reach it
// as a few streams. Each block is queued just before the device renders it. A stream starts with
// one frame of silence, so that it always has a frame left, and OpenAL never sees it end.

#include "premix.hpp"

#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {

Premix::Bus::Bus(ALuint slot, int sample_rate)
    : format_(slot == AL_EFFECTSLOT_NULL ? AL_FORMAT_STEREO_FLOAT32 : AL_FORMAT_BFORMAT3D_FLOAT32),
      channels_(slot == AL_EFFECTSLOT_NULL ? 2 : 4), sample_rate_(sample_rate)
{
    alGenSources(1, &source_);
    alGenBuffers(static_cast<ALsizei>(buffers_.size()), buffers_.data());
    // The first resampler reads no sample ahead.
    alSourcei(source_, AL_SOURCE_RESAMPLER_SOFT, 0);
    if (slot == AL_EFFECTSLOT_NULL) {
        alSourcei(source_, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
        return;
    }
    ALuint mute = 0;
    alGenFilters(1, &mute);
    alFilteri(mute, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
    alFilterf(mute, AL_LOWPASS_GAIN, 0);
    alSourcei(source_, AL_DIRECT_FILTER, static_cast<ALint>(mute));
    alSource3i(source_, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(slot), 0, AL_FILTER_NULL);
}

void Premix::Bus::queue(std::span<const float> interleaved)
{
    const auto append = [&](std::span<const float> samples) {
        ALuint buffer = buffers_[queued_ % buffers_.size()];
        if (queued_++ >= buffers_.size()) {
            alSourceUnqueueBuffers(source_, 1, &buffer);
        }
        alBufferData(buffer, format_, samples.data(), static_cast<ALsizei>(samples.size_bytes()),
                     sample_rate_);
        alSourceQueueBuffers(source_, 1, &buffer);
    };
    if (queued_ > 0) {
        append(interleaved);
        return;
    }
    constexpr std::array<float, 4> silence{};
    append(std::span(silence).first(channels_));
    append(interleaved);
    alSourcePlay(source_);
}

void Premix::Bus::stop()
{
    if (std::exchange(queued_, 0) > 0) {
        alSourceStop(source_);
        alSourcei(source_, AL_BUFFER, 0);
    }
}

Premix::Premix(Device& device, int sample_rate)
    : device_(device), sample_rate_(sample_rate),
      head_(HeadResponses::measure(sample_rate, device.uses_hrtf()))
{
}

std::shared_ptr<PremixedVoice> Premix::play(PremixedVoice::Start start)
{
    auto voice = std::make_shared<PremixedVoice>(std::move(start), sample_rate_);
    voices_.push_back(voice);
    return voice;
}

void Premix::mix(Eigen::Index frames)
{
    ATRIUM_ASSERT(frames > 0 && frames % 4 == 0);
    const Device::Current current(device_);
    std::erase_if(voices_, [](const auto& voice) { return voice.expired(); });
    ears_.setZero(frames, Eigen::NoChange);
    for (const std::weak_ptr<PremixedVoice>& each : voices_) {
        const std::shared_ptr<PremixedVoice> voice = each.lock();
        std::array<ALuint, PremixedVoice::feed_count> slots{};
        for (std::size_t feed = 1; feed < slots.size(); ++feed) {
            slots[feed] = voice->audible_slot(feed);
        }
        voice->advance(frames, scratch_);
        voice->add_to_ears(head_, scratch_, ears_);
        for (std::size_t feed = 1; feed < slots.size(); ++feed) {
            if (slots[feed] != AL_EFFECTSLOT_NULL) {
                voice->add_to_field(feed, scratch_, field_of(slots[feed], frames));
            }
        }
    }

    if (!voices_.empty()) {
        if (!ears_bus_) {
            ears_bus_.emplace(AL_EFFECTSLOT_NULL, sample_rate_);
        }
        stereo_ = ears_.transpose();
        ears_bus_->queue({stereo_.data(), static_cast<std::size_t>(stereo_.size())});
    } else if (ears_bus_) {
        ears_bus_->stop();
    }
    for (auto& [slot, send] : sends_) {
        if (std::exchange(send.is_fed, false)) {
            send.bus.queue({send.field.data(), static_cast<std::size_t>(send.field.size())});
        } else {
            send.bus.stop();
        }
    }
    Device::check("premixing");
}

Eigen::Array4Xf& Premix::field_of(ALuint slot, Eigen::Index frames)
{
    if (!sends_.contains(slot)) {
        sends_.emplace(slot, Send{Bus(slot, sample_rate_)});
    }
    Send& send = sends_.at(slot);
    if (!std::exchange(send.is_fed, true)) {
        send.field.setZero(Eigen::NoChange, frames);
    }
    return send.field;
}

} // namespace atrium::sound::audio
