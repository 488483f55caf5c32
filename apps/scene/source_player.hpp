#pragma once

#include <vector>

#include <scene/timeline.hpp>

namespace atrium::scene {

/// Plays a scene's sources on Audio, and keeps them in step with a TimelinePlayer. It passes on
/// only what the timeline changes, so a game may also move a source or set its gain directly.
class SourcePlayer {
public:
    /// Reads every sound, so that a bad one is refused, with its line, before anything plays.
    SourcePlayer(Audio& audio, const SceneContent& content);

    /// Starts, changes and stops sources to match the timeline's present time. If a source cannot
    /// start, it throws once, and the next call goes on with the rest.
    void update(const TimelinePlayer& timeline);
    void stop_all();

    // `index` is into SceneContent::sources.

    /// Null until the source has started.
    [[nodiscard]] SourceId id(std::size_t index) const { return sources_[index].id; }
    /// The length of its sound.
    [[nodiscard]] double seconds(std::size_t index) const { return sources_[index].seconds; }

private:
    struct Playing {
        /// Its `sound` key, for an error to point at.
        Value location;
        double seconds = 0;
        /// Whether Audio has refused it, in which case it is not tried again.
        bool refused = false;
        SourceId id{};
        /// The settings that Audio was last given.
        SourceSettings sent{};
    };

    void start(Playing& source, const SourceSettings& settings);
    void send_changes(Playing& source, const SourceSettings& settings);

    Audio& audio_;
    std::vector<Playing> sources_;
};

} // namespace atrium::scene
