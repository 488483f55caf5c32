#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <vector>

#include <atrium/function_ref.hpp>

#include "sound.hpp"

namespace atrium::sound::audio {

/// Moves the reading and decoding of streamed files off the mixer's thread. Neither side locks.
///
/// There is a fixed set of requests. One that is free or done belongs to the mixer, and one that is
/// pending belongs to the reading thread.
class StreamReader {
public:
    // For the mixer's thread.

    /// If the chunk has been read, passes it to `use`, or throws the error that reading it gave.
    /// Otherwise it asks for the chunk, so call it again in a later step.
    void take(const std::shared_ptr<const Sound>& sound, std::int64_t chunk,
              FunctionRef<void(std::span<const float>)> use);
    /// Call it in each step. It drops the chunks that nobody has come back for.
    void drop_abandoned();

    // For the reading thread.

    void read_pending();

private:
    enum class State : std::uint8_t { free, pending, done };
    struct Request {
        std::atomic<State> state = State::free;
        std::shared_ptr<const Sound> sound;
        std::int64_t chunk = 0;
        std::vector<float> samples;
        std::exception_ptr failure;
        int steps_unclaimed = 0;

        void release();
    };

    /// Enough for eight streams to start at once. Any more start a step later.
    std::array<Request, 32> requests_;
};

} // namespace atrium::sound::audio
