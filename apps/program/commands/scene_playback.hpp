#pragma once

#include <vector>

#include <scene/timeline.hpp>
#include <scene/scene_world.hpp>

namespace atrium::cli {

enum class Pace : std::uint8_t {
    /// Waits for the rooms after each build, so that every run is the same.
    settled,
    live,
};

/// Acts a scene out: starts its sources, walks its listener and applies its timeline.
class Performance {
public:
    /// Reads every sound, so that a bad one is refused before anything plays.
    Performance(scene::Stage& stage, Pace pace);

    /// Brings everything to this time, which never goes back. The audio's output must be open.
    void advance_to(double seconds);

    /// Long enough to hear everything that happens, each sound once, and the reverb die away.
    [[nodiscard]] double natural_seconds() const { return natural_seconds_; }

    /// Of Scene::sources[index]; null until it has started.
    [[nodiscard]] SourceId source_id(std::size_t index) const { return players_[index].id; }

private:
    /// A source, and what the audio was last told of it.
    struct Player {
        SourceId id{};
        SourceSettings told{};
    };

    void tell(Player& player, const SourceSettings& settings);

    World& world_;
    const scene::Scene& scene_;
    Audio& audio_;
    scene::Playhead playhead_;
    Pace pace_;
    std::vector<Player> players_;
    bool has_begun_ = false;
    double natural_seconds_ = 0;
};

} // namespace atrium::cli
