#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include <al.h>
#include <alc.h>
#include <alext.h>

#include "sound.hpp"

namespace atrium::audio {

/// An OpenAL device with one context. Whatever was made in it goes with it.
class Device {
public:
    /// Of each source.
    static constexpr int sends = 3;
    /// A stream's chunk is kept while one of these is held.
    using Buffer = std::shared_ptr<const ALuint>;

    /// A loopback device if there is a `loopback_rate`, and else the sound card.
    Device(std::optional<int> loopback_rate, bool hrtf, int sources);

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
    /// False for good once the sound card has been unplugged, or its server has ended.
    [[nodiscard]] bool is_connected() const;
    /// For a loopback device.
    void render(std::span<float> stereo);

    // These need a Current.

    /// Uploads the chunk, unless it is there already.
    [[nodiscard]] Buffer buffer(const std::shared_ptr<const Sound>& sound, std::int64_t chunk);
    /// Frees the chunks that no one holds, but for those of sounds that are still in memory.
    void free_unused_buffers();
    /// Throws if any call since the last check has failed.
    static void check(const char* doing);

private:
    std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device_;
    std::unique_ptr<ALCcontext, decltype(&alcDestroyContext)> context_;
    std::map<std::weak_ptr<const Sound>, std::map<std::int64_t, Buffer>, std::owner_less<>>
        buffers_;
};

} // namespace atrium::audio
