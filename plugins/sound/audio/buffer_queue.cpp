#include "buffer_queue.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::audio {
namespace {

constexpr std::size_t chunks_ahead = 4;

} // namespace

Reel::Reel(Device& device, std::vector<ALuint> sources, std::shared_ptr<const Sound> sound,
           double seconds, bool loop)
    : sources_(std::move(sources)), sound_(std::move(sound)), loop_(loop)
{
    const auto frame =
        std::min<std::int64_t>(std::llround(seconds * sound_->sample_rate), sound_->frames - 1);
    first_chunk_ = frame / sound_->chunk_frames;
    // All are read before any is queued, so that a damaged file leaves the sources empty.
    while (queued_.size() < chunks_ahead && has_more()) {
        queued_.push_back(
            device.buffer(sound_, (first_chunk_ + std::ssize(queued_)) % sound_->chunk_count()));
    }
    for (const ALuint source : sources_) {
        for (const Device::Buffer& buffer : queued_) {
            alSourceQueueBuffers(source, 1, buffer.get());
        }
        alSourcei(source, AL_LOOPING, loop && !sound_->stream ? AL_TRUE : AL_FALSE);
        alSourcei(source, AL_SAMPLE_OFFSET, static_cast<ALint>(frame % sound_->chunk_frames));
    }
    // One call starts them on the same sample.
    alSourcePlayv(static_cast<ALsizei>(sources_.size()), sources_.data());
}

void Reel::feed(Device& device)
{
    // The last source is the last to be mixed, so the others have finished with what it has.
    if (!has_more() || ask(AL_BUFFERS_PROCESSED) == 0 || has_starved()) {
        return;
    }
    const Device::Buffer next =
        device.buffer(sound_, (first_chunk_ + std::ssize(queued_)) % sound_->chunk_count());
    for (const ALuint source : sources_) {
        ALuint played = 0;
        alSourceUnqueueBuffers(source, 1, &played);
        alSourceQueueBuffers(source, 1, next.get());
    }
    queued_.pop_front();
    queued_.push_back(next);
    ++first_chunk_;
}

void Reel::stop()
{
    for (const ALuint source : sources_) {
        alSourceStop(source);
        alSourcei(source, AL_BUFFER, 0);
    }
}

std::optional<double> Reel::seconds() const
{
    // In this order, a sound that ends between the two calls does not seem to be at its start.
    std::int64_t frame =
        first_chunk_ % sound_->chunk_count() * sound_->chunk_frames + ask(AL_SAMPLE_OFFSET);
    if (ask(AL_SOURCE_STATE) != AL_PLAYING) {
        if (!has_more()) {
            return std::nullopt;
        }
        frame = (first_chunk_ + std::ssize(queued_)) % sound_->chunk_count() * sound_->chunk_frames;
    }
    return static_cast<double>(frame % sound_->frames) / sound_->sample_rate;
}

bool Reel::has_starved() const
{
    return has_more() && ask(AL_SOURCE_STATE) != AL_PLAYING;
}

bool Reel::has_more() const
{
    return (loop_ && sound_->stream) || first_chunk_ + std::ssize(queued_) < sound_->chunk_count();
}

ALint Reel::ask(ALenum key) const
{
    ALint answer = 0;
    alGetSourcei(sources_.back(), key, &answer);
    return answer;
}

} // namespace atrium::audio
