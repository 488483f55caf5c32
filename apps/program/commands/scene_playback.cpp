#include "scene_playback.hpp"

#include <algorithm>
#include <utility>

#include <atrium/store_failure.hpp>

namespace atrium::cli {

ScenePlayback::ScenePlayback(scene::SceneWorld& scene_world, Clock clock)
    : world_(scene_world.world()), content_(scene_world.content()), audio_(world_.service<Audio>()),
      timeline_(world_, content_), sources_(audio_, content_), clock_(clock)
{
}

double ScenePlayback::natural_seconds() const
{
    // Both are judgements: time for an ordinary room's reverb to fade, and time to listen to a
    // scene that has only short loops.
    constexpr double tail_seconds = 2;
    constexpr double least_loop_seconds = 8;

    double end = content_.listener.stops().empty() ? 0 : content_.listener.stops().back().at;
    for (const scene::Event& event : content_.timeline) {
        const auto* update = std::get_if<scene::UpdateSource>(&event.action);
        end = std::max(end, event.at + (update != nullptr ? update->over : 0));
    }
    // If the listener's path or the timeline sets a length, loops only fill it.
    const bool scripted = end > 0;
    for (std::size_t i = 0; i < content_.sources.size(); ++i) {
        double length = sources_.seconds(i);
        if (content_.sources[i].settings.loop) {
            length = scripted ? 0 : std::max(length, least_loop_seconds);
        }
        end = std::max(end, content_.sources[i].start + length);
    }
    return end + tail_seconds;
}

void ScenePlayback::advance_to(double seconds)
{
    const bool built = timeline_.advance_to(seconds);
    // Opening the output activates the rooms, so the first step must wait for them too.
    const bool is_first = !std::exchange(has_begun_, true);
    if (clock_ == Clock::offline && (built || is_first)) {
        settle_or_warn(world_);
    }

    const scene::Pose pose = content_.listener.at(seconds);
    audio_.set_listener(pose.position, pose.facing);
    sources_.update(timeline_);
}

} // namespace atrium::cli
