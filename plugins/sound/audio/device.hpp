#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include <al.h>
#include <alc.h>
#include <alext.h>

#include "stream_reader.hpp"

namespace atrium::sound::audio {

/// An OpenAL device with one context. Destroying it frees every source, buffer and effect that was
/// made in it, so the classes that wrap those have no destructors.
class Device {
public:
    /// The effect sends of each source: the listener's reverb, and another room's.
    static constexpr int sends = 2;
    /// The name of an OpenAL buffer. A chunk stays uploaded while one of these is held.
    using Buffer = std::shared_ptr<const ALuint>;
    /// The limiter delays the mix a little, which would spoil the measurement of a response.
    enum class Limiter : std::uint8_t { off, on };
    /// The gain of `render`. OpenAL's limiter holds peaks at full scale, which would read as
    /// clipping in a file.
    static constexpr float ceiling = 0.98F;

    /// Opens a loopback device if there is a `loopback_rate`, and otherwise the sound card.
    Device(std::optional<int> loopback_rate, bool hrtf, int sources, Limiter limiter = Limiter::on);

    /// While it lives, this thread's OpenAL calls go to the device. The host's own use of OpenAL is
    /// left as it was.
    class Current {
    public:
        explicit Current(const Device& device);
        ~Current();
        Current(const Current&) = delete;
        Current& operator=(const Current&) = delete;

    private:
        ALCcontext* previous_;
    };

    /// OpenAL may refuse HRTF, at some sample rates and on some speakers.
    [[nodiscard]] bool uses_hrtf() const;
    /// Once the sound card has been unplugged or its server has ended, this stays false.
    [[nodiscard]] bool is_connected() const;
    /// Mixes the next samples. It is only for a loopback device.
    void render(std::span<float> stereo);

    /// From now on, `reader` reads the streams, and at most so many chunks are uploaded in a step.
    void limit_uploads(StreamReader& reader, std::size_t per_step);

    // These need a Current.

    /// Uploads the chunk, unless it is there already. After `limit_uploads`, it returns null if the
    /// chunk has to wait for a later step.
    [[nodiscard]] Buffer buffer(const std::shared_ptr<const Sound>& sound, std::int64_t chunk);
    /// Call it at the end of each step. It frees the chunks that no voice has held for a while.
    void free_unused_buffers();
    /// Throws if any call since the last check has failed.
    static void check(const char* doing);

private:
    struct Upload {
        Buffer buffer;
        int steps_unused = 0;
    };

    std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device_;
    std::unique_ptr<ALCcontext, decltype(&alcDestroyContext)> context_;
    std::map<std::weak_ptr<const Sound>, std::map<std::int64_t, Upload>, std::owner_less<>>
        buffers_;
    StreamReader* reader_ = nullptr;
    std::size_t uploads_per_step_ = std::numeric_limits<std::size_t>::max();
    std::size_t uploads_ = 0;
};

} // namespace atrium::sound::audio
