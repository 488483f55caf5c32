#include "scene_state.hpp"

#include <algorithm>

#include <atrium/store_failure.hpp>
#include <scene/timeline.hpp>

namespace atrium::plan {

std::vector<PlacedSource> SceneState::sources_named(std::span<const std::string> names) const
{
    std::vector<PlacedSource> named;
    for (const std::string& name : names) {
        if (std::ranges::count(fields, name, &PlacedField::name) >
            std::ranges::count(sources, name, &PlacedSource::name)) {
            throw Error("\"" + name +
                        "\" is a field; only a source has paths and a map of its loudness");
        }
        if (std::ranges::count(absent, name) > 0) {
            throw Error("the source \"" + name + "\" has not started by then, or has been removed");
        }
        const auto found = std::ranges::find(sources, name, &PlacedSource::name);
        if (found == sources.end()) {
            std::vector<std::string> known;
            std::ranges::transform(sources, std::back_inserter(known), &PlacedSource::name);
            throw Error(known.empty() ? "the scene has no `sources`, so none is \"" + name + "\""
                                      : unknown_name("source", name, known));
        }
        if (std::ranges::count(named, name, &PlacedSource::name) == 0) {
            named.push_back(*found);
        }
    }
    return named;
}

SceneState scene_state_at(scene::SceneWorld& scene_world, std::optional<double> seconds)
{
    const scene::SceneContent& scene = scene_world.content();
    scene::TimelinePlayer timeline(scene_world.world(), scene);
    if (seconds) {
        timeline.advance_to(*seconds);
    }
    SceneState scene_state{.world = scene_world.world(),
                           .walk = scene.listener.stops(),
                           .pending_events = timeline.pending_events()};
    if (!scene_state.walk.empty()) {
        scene_state.listener = seconds ? scene.listener.at(*seconds) : scene_state.walk.front();
    }
    std::vector<PlacedSource> sources;
    for (std::size_t i = 0; i < scene.sources.size(); ++i) {
        const SourceSettings settings = timeline.in_world(i);
        sources.push_back({scene.sources[i].name, settings, {settings.position}});
    }
    for (const scene::Event& event : scene_state.pending_events) {
        if (const auto* update = std::get_if<scene::UpdateSource>(&event.action);
            update != nullptr && update->position) {
            sources[update->source].track.push_back(*update->position);
        }
    }
    for (const std::string& name : scene.fields) {
        scene_state.fields.push_back(
            {name, scene_world.world().service<SoundFields>().settings(name).area});
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const bool is_on = !seconds || timeline.is_on(i);
        if (const auto field = std::ranges::find(scene_state.fields, sources[i].settings.field,
                                                 &PlacedField::name);
            field != scene_state.fields.end()) {
            field->gain_db = sources[i].settings.gain_db;
            if (!is_on) {
                scene_state.fields.erase(field);
            }
        } else if (is_on) {
            scene_state.sources.push_back(std::move(sources[i]));
        } else {
            scene_state.absent.push_back(sources[i].name);
        }
    }
    return scene_state;
}

Acoustics settled_acoustics(World& world)
{
    auto acoustics = world.query<Acoustics>();
    settle_or_warn(world);
    return acoustics;
}

} // namespace atrium::plan
