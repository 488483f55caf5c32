#pragma once

#include <deque>

#include "device.hpp"

namespace atrium::audio {

/// Feeds one sound to OpenAL sources that play it in step. Every call needs a Device::Current.
class Reel {
public:
    /// Starts the sources, which must have no buffers.
    Reel(Device& device, std::vector<ALuint> sources, std::shared_ptr<const Sound> sound,
         double seconds, bool loop);

    /// Keeps a stream's next chunks queued.
    void feed(Device& device);
    /// Stops the sources and takes their buffers away.
    void stop();

    /// How far into its sound it is, unless that has ended.
    [[nodiscard]] std::optional<double> seconds() const;
    /// Whether a stream has stopped for want of being fed.
    [[nodiscard]] bool has_starved() const;

private:
    [[nodiscard]] bool has_more() const;
    [[nodiscard]] ALint ask(ALenum key) const;

    std::vector<ALuint> sources_;
    std::shared_ptr<const Sound> sound_;
    bool loop_;
    std::deque<Device::Buffer> queued_;
    /// The first of those. In a loop it counts on past the sound's last.
    std::int64_t first_chunk_;
};

} // namespace atrium::audio
