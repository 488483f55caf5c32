#include "scene_playback.hpp"

#include <algorithm>
#include <utility>

namespace atrium::cli {

Performance::Performance(scene::Stage& stage, Pace pace)
    : world_(stage.world()), scene_(stage.scene()), audio_(world_.service<Audio>()),
      playhead_(world_, scene_), pace_(pace), players_(scene_.sources.size())
{
    constexpr double tail_seconds = 2;
    constexpr double least_loop_seconds = 8;
    double end = scene_.listener.stops().empty() ? 0 : scene_.listener.stops().back().at;
    for (const scene::Event& event : scene_.timeline) {
        const auto* update = std::get_if<scene::UpdateSource>(&event.action);
        end = std::max(end, event.at + (update != nullptr ? update->over : 0));
    }
    // A walk or a timeline sets the length, and loops merely fill it.
    const bool scripted = end > 0;
    for (const scene::Source& source : scene_.sources) {
        double length = 0;
        try {
            length = audio_.load(source.settings.sound);
        } catch (const Error& error) {
            source.sound.fail(error.what());
        }
        if (source.settings.loop) {
            length = scripted ? 0 : std::max(length, least_loop_seconds);
        }
        end = std::max(end, source.start + length);
    }
    natural_seconds_ = end + tail_seconds;
}

void Performance::advance_to(double seconds)
{
    const bool built = playhead_.advance_to(seconds);
    // Opening the output has set the rooms going, as a build does.
    const bool is_first = !std::exchange(has_begun_, true);
    if (pace_ == Pace::settled && (built || is_first)) {
        world_.settle();
    }

    const scene::Pose pose = scene_.listener.at(seconds);
    audio_.set_listener(pose.position, pose.facing);
    for (std::size_t i = 0; i < players_.size(); ++i) {
        Player& player = players_[i];
        if (!playhead_.is_on(i)) {
            audio_.stop(player.id);
        } else if (player.id) {
            tell(player, playhead_.settings(i));
        } else {
            player = {audio_.play(playhead_.settings(i)), playhead_.settings(i)};
        }
    }
}

void Performance::tell(Player& player, const SourceSettings& settings)
{
    SourceSettings& told = player.told;
    if (std::exchange(told.object, settings.object) != settings.object) {
        audio_.attach(player.id, settings.object, settings.position);
    }
    if (std::exchange(told.position, settings.position) != settings.position) {
        audio_.move(player.id, settings.position);
    }
    if (std::exchange(told.facing, settings.facing) != settings.facing) {
        audio_.turn(player.id, settings.facing);
    }
    if (std::exchange(told.gain_db, settings.gain_db) != settings.gain_db) {
        audio_.set_gain(player.id, settings.gain_db);
    }
}

} // namespace atrium::cli
