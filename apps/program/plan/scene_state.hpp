#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <scene/scene_world.hpp>

namespace atrium::plan {

struct PlacedSource {
    std::string name;
    /// In world space.
    SourceSettings settings;
    /// Where it is, and then wherever the timeline has yet to send it.
    std::vector<Vec3> track{};
    /// In a crowd, one whose paths are not shown is a nameless dot.
    bool is_minor = false;
};

struct PlacedField {
    std::string name;
    MapArea area;
    float gain_db = 0;
};

/// A scene's sources, fields and listener at the time that the plan shows.
struct SceneState {
    World& world;
    std::vector<PlacedSource> sources{};
    std::vector<PlacedField> fields{};
    /// Empty if the scene has no listener.
    std::optional<scene::Pose> listener{};
    std::span<const scene::Pose> walk{};
    std::span<const scene::Event> pending_events{};
    /// The sources that have not started by then, or have been removed.
    std::vector<std::string> absent{};

    /// The sources of these names, in that order and each once. Throws for an unknown name.
    [[nodiscard]] std::vector<PlacedSource> sources_named(std::span<const std::string> names) const;
};

/// Plays the timeline up to `seconds`. Without a time it plays none of it, and includes every
/// source.
[[nodiscard]] SceneState scene_state_at(scene::SceneWorld& scene_world,
                                        std::optional<double> seconds);

/// A handle whose rooms are ready, so that it answers the same every time.
[[nodiscard]] Acoustics settled_acoustics(World& world);

} // namespace atrium::plan
