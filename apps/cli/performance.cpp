#include "performance.hpp"

#include <algorithm>

namespace atrium::cli {

Performance::Performance(scene::Stage& stage)
    : world_(stage.world()), scene_(stage.scene()), audio_(world_.service<Audio>()),
      removals_(world_.subscribe<ObjectRemoved>(
          [this](const ObjectRemoved& message) { follow_removed(message.object); }))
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
        players_.push_back({source.settings, source.start});
    }
    natural_seconds_ = end + tail_seconds;
}

void Performance::advance_to(double seconds)
{
    bool edited = false;
    for (; next_event_ < scene_.timeline.size() && scene_.timeline[next_event_].at <= seconds;
         ++next_event_) {
        const scene::Event& event = scene_.timeline[next_event_];
        if (const auto* edit = std::get_if<scene::Edit>(&event.action)) {
            scene::apply_edit(world_, *edit);
            edited = true;
        } else if (const auto* update = std::get_if<scene::UpdateSource>(&event.action)) {
            begin(*update, event.at);
        } else {
            Player& player = players_[std::get<scene::RemoveSource>(event.action).source];
            audio_.stop(player.id);
            player.removed = true;
        }
    }
    if (edited) {
        const double dt = seconds - std::exchange(last_build_, seconds);
        scene::apply_edit(world_, scene::EndFrame{static_cast<float>(dt)});
    }

    const scene::Pose pose = scene_.listener.at(seconds);
    audio_.set_listener(pose.position, pose.facing);
    for (Player& player : players_) {
        advance(player, seconds);
    }
}

void Performance::begin(const scene::UpdateSource& update, double seconds)
{
    Player& player = players_[update.source];
    const SourceSettings& settings = player.settings;
    if (update.position) {
        const Object* carrier = world_.find(settings.object);
        player.position = {player.position ? player.position->at(seconds) : settings.position,
                           carrier != nullptr ? carrier->to_local(*update.position)
                                              : *update.position,
                           seconds, update.over};
    }
    if (update.gain_db) {
        player.gain_db = {player.gain_db ? player.gain_db->at(seconds) : settings.gain_db,
                          *update.gain_db, seconds, update.over};
    }
}

void Performance::advance(Player& player, double seconds)
{
    if (player.position) {
        player.settings.position = player.position->at(seconds);
        audio_.move(player.id, player.settings.position);
        if (player.position->ended(seconds)) {
            player.position.reset();
        }
    }
    if (player.gain_db) {
        player.settings.gain_db = player.gain_db->at(seconds);
        audio_.set_gain(player.id, player.settings.gain_db);
        if (player.gain_db->ended(seconds)) {
            player.gain_db.reset();
        }
    }
    if (!player.id && !player.removed && player.start <= seconds) {
        player.id = audio_.play(player.settings);
    }
}

/// A source whose object goes stays where it was, even one that has yet to start.
void Performance::follow_removed(const Object& object)
{
    for (Player& player : players_) {
        if (player.settings.object != object.id) {
            continue;
        }
        player.settings.object = {};
        player.settings.position = object.to_world(player.settings.position);
        if (player.position) {
            player.position->from = object.to_world(player.position->from);
            player.position->to = object.to_world(player.position->to);
        }
        audio_.attach(player.id, {}, player.settings.position);
    }
}

} // namespace atrium::cli
