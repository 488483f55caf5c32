#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include <scene/scene_world.hpp>

#include "scene_playback.hpp"

namespace atrium::cli {

/// A WAV file holds at most 4 GiB, which is just over three hours of stereo floats at 48 kHz.
inline constexpr double max_wav_seconds = 3 * 3600;

/// Sees each block of the mix, with the time at its end.
using MixObserver =
    std::function<void(const ScenePlayback&, double seconds, std::span<const float> stereo)>;

struct ListenOptions {
    /// By default, the scene's natural length.
    std::optional<double> seconds{};
    /// Where to write a TraceFile, if anywhere.
    std::filesystem::path trace{};
};

/// Renders a scene to a stereo WAV file, and returns its seconds. After Ctrl-C it throws, and
/// leaves any old files.
double render_scene(scene::SceneWorld& scene_world, const std::filesystem::path& wav,
                    const ListenOptions& options = {}, const MixObserver& observe = {});

/// Plays a scene on the sound card, until its end or Ctrl-C.
void play_scene(scene::SceneWorld& scene_world, const ListenOptions& options);

} // namespace atrium::cli
