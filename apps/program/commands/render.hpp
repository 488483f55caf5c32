#pragma once

#include <array>

#include <atrium/ray_tracer.hpp>
#include <scene/scene_world.hpp>

namespace atrium::cli {

/// Indexed by Colouring.
inline constexpr std::array colouring_names{"natural", "material", "room", "nodes"};

struct RenderOptions {
    int columns = 1280;
    int rows = 720;
    float fov = Camera().fov;
    RenderSettings settings{};
    /// The time of the timeline to show. By default, the scene as it stands before that.
    std::optional<double> seconds{};
    /// These replace the listener's position and facing.
    std::optional<Vec3> position{};
    std::optional<Vec3> facing{};
    bool marks_collisions = false;
};

/// The listener's view at a time. A scene with no listener is seen from within its largest room,
/// or if it has none, from outside.
[[nodiscard]] Camera listeners_camera(scene::SceneWorld& scene_world, double seconds);

/// It leaves the world at `options.seconds`, if those are given.
[[nodiscard]] Picture render_view(scene::SceneWorld& scene_world, const RenderOptions& options);

/// The bytes of a PNG file.
[[nodiscard]] std::string to_png(const Picture& picture);

} // namespace atrium::cli
