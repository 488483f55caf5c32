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
    /// For a loopback device.
    void render(std::span<float> stereo);

    // These need a Current.

    /// Uploads the sound on first use.
    [[nodiscard]] ALuint buffer(const std::shared_ptr<const Sound>& sound);
    /// Frees the buffers of sounds that no longer exist.
    void free_unused_buffers();
    /// Throws if any call since the last check has failed.
    static void check(const char* doing);

private:
    std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device_;
    std::unique_ptr<ALCcontext, decltype(&alcDestroyContext)> context_;
    std::map<std::weak_ptr<const Sound>, ALuint, std::owner_less<>> buffers_;
};

} // namespace atrium::audio
