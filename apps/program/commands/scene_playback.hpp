#pragma once

#include <scene/scene_world.hpp>
#include <scene/source_player.hpp>

namespace atrium::cli {

enum class Clock : std::uint8_t {
    /// Waits for the rooms after each build, so that every run gives the same samples.
    offline,
    real_time,
};

/// Plays a whole scene on its world's Audio: its sources, its listener's path and its timeline.
class ScenePlayback {
public:
    /// Reads every sound, so that a bad one is refused before anything plays.
    ScenePlayback(scene::SceneWorld& scene_world, Clock clock);

    /// Brings everything to this time, which never goes back. The audio's output must be open.
    void advance_to(double seconds);

    /// Long enough to hear everything that happens, each sound once, and the reverb die away.
    [[nodiscard]] double natural_seconds() const;

    /// The id of SceneContent::sources[index], which is null until that source has started.
    [[nodiscard]] SourceId source_id(std::size_t index) const { return sources_.id(index); }

private:
    World& world_;
    const scene::SceneContent& content_;
    Audio& audio_;
    scene::TimelinePlayer timeline_;
    scene::SourcePlayer sources_;
    Clock clock_;
    bool has_begun_ = false;
};

} // namespace atrium::cli
