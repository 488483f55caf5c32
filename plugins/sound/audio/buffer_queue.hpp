#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "device.hpp"

namespace atrium::sound::audio {

/// Queues the chunks of one sound on the OpenAL sources of a voice, which play it in step. A short
/// sound is a single chunk, and a longer one is refilled as it plays. Every call needs a
/// Device::Current.
class BufferQueue {
public:
    /// Uploads the chunks that a queue would start with. Returns false if some have to wait for a
    /// later step, and throws if the sound's file is damaged.
    [[nodiscard]] static bool prepare(Device& device, const std::shared_ptr<const Sound>& sound,
                                      double seconds, bool loop);

    /// Starts the sources, which must have no buffers. `prepare` must have succeeded, or else the
    /// device must have no limit on uploads.
    BufferQueue(Device& device, std::vector<ALuint> sources, std::shared_ptr<const Sound> sound,
                double seconds, bool loop);

    /// Replaces a chunk that has been played with the sound's next one. Call it in each step.
    void refill(Device& device);
    /// Stops the sources and takes their buffers away.
    void stop();

    /// How far into its sound it is, or nothing if the sound has ended.
    [[nodiscard]] std::optional<double> seconds() const;
    /// Whether it has stopped because it was not refilled in time.
    [[nodiscard]] bool has_starved() const;

private:
    /// The index in the sound of the chunk after the last one that is queued.
    [[nodiscard]] std::int64_t next_chunk() const;
    [[nodiscard]] bool has_more() const;
    [[nodiscard]] ALint source_property(ALenum key) const;

    std::vector<ALuint> sources_;
    std::shared_ptr<const Sound> sound_;
    bool loop_;
    std::deque<Device::Buffer> queued_;
    /// The index of the first chunk in the queue. In a loop it counts on past the sound's end.
    std::int64_t first_chunk_;
};

} // namespace atrium::sound::audio
