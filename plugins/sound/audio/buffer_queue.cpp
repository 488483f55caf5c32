#include "buffer_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {
namespace {

/// A chunk lasts a third of a second, so this many outlast a stall of a second.
constexpr std::size_t chunks_ahead = 4;

std::int64_t frame_at(const Sound& sound, double seconds)
{
    return std::min<std::int64_t>(std::llround(seconds * sound.sample_rate), sound.frames - 1);
}

/// Whether a sound loops by having its chunks queued again. OpenAL loops a single one by itself.
bool loops_by_queueing(const Sound& sound, bool loop)
{
    return loop && sound.chunk_count() > 1;
}

} // namespace

bool BufferQueue::prepare(Device& device, const std::shared_ptr<const Sound>& sound, double seconds,
                          bool loop)
{
    const std::int64_t first = frame_at(*sound, seconds) / sound->chunk_frames;
    bool is_ready = true;
    for (std::int64_t chunk = first; chunk < first + std::int64_t{chunks_ahead}; ++chunk) {
        if (chunk < sound->chunk_count() || loops_by_queueing(*sound, loop)) {
            is_ready = device.buffer(sound, chunk % sound->chunk_count()) && is_ready;
        }
    }
    return is_ready;
}

BufferQueue::BufferQueue(Device& device, std::vector<ALuint> sources,
                         std::shared_ptr<const Sound> sound, double seconds, bool loop)
    : sources_(std::move(sources)), sound_(std::move(sound)), loop_(loop)
{
    ATRIUM_ASSERT(!sources_.empty() && seconds >= 0);
    const std::int64_t frame = frame_at(*sound_, seconds);
    first_chunk_ = frame / sound_->chunk_frames;
    while (queued_.size() < chunks_ahead && has_more()) {
        queued_.push_back(device.buffer(sound_, next_chunk()));
        ATRIUM_ASSERT(queued_.back() != nullptr);
    }
    for (const ALuint source : sources_) {
        for (const Device::Buffer& buffer : queued_) {
            alSourceQueueBuffers(source, 1, buffer.get());
        }
        alSourcei(source, AL_LOOPING, loop && sound_->chunk_count() == 1 ? AL_TRUE : AL_FALSE);
        alSourcei(source, AL_SAMPLE_OFFSET, static_cast<ALint>(frame % sound_->chunk_frames));
    }
    // One call starts them on the same sample.
    alSourcePlayv(static_cast<ALsizei>(sources_.size()), sources_.data());
}

void BufferQueue::refill(Device& device)
{
    // OpenAL mixes the last source last, so once it has finished a chunk, all of them have.
    if (!has_more() || source_property(AL_BUFFERS_PROCESSED) == 0 || has_starved()) {
        return;
    }
    const Device::Buffer next = device.buffer(sound_, next_chunk());
    if (!next) {
        return;
    }
    for (const ALuint source : sources_) {
        ALuint played = 0;
        alSourceUnqueueBuffers(source, 1, &played);
        alSourceQueueBuffers(source, 1, next.get());
    }
    queued_.pop_front();
    queued_.push_back(next);
    ++first_chunk_;
}

void BufferQueue::stop()
{
    for (const ALuint source : sources_) {
        alSourceStop(source);
        alSourcei(source, AL_BUFFER, 0);
    }
}

std::optional<double> BufferQueue::seconds() const
{
    // The offset is read before the state. The other way round, a sound that ended between the two
    // calls would seem to be playing at its start.
    std::int64_t frame = first_chunk_ % sound_->chunk_count() * sound_->chunk_frames +
                         source_property(AL_SAMPLE_OFFSET);
    if (source_property(AL_SOURCE_STATE) != AL_PLAYING) {
        if (!has_more()) {
            return std::nullopt;
        }
        frame = next_chunk() * sound_->chunk_frames;
    }
    return static_cast<double>(frame % sound_->frames) / sound_->sample_rate;
}

bool BufferQueue::has_starved() const
{
    return has_more() && source_property(AL_SOURCE_STATE) != AL_PLAYING;
}

std::int64_t BufferQueue::next_chunk() const
{
    return (first_chunk_ + std::ssize(queued_)) % sound_->chunk_count();
}

bool BufferQueue::has_more() const
{
    return loops_by_queueing(*sound_, loop_) ||
           first_chunk_ + std::ssize(queued_) < sound_->chunk_count();
}

ALint BufferQueue::source_property(ALenum key) const
{
    ALint answer = 0;
    alGetSourcei(sources_.back(), key, &answer);
    return answer;
}

} // namespace atrium::sound::audio
