#include "moment.hpp"

#include <algorithm>

#include <scene/timeline.hpp>

namespace atrium::plan {

std::vector<PlacedSource> Moment::sources_named(std::span<const std::string> names) const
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

Moment moment_of(scene::SceneWorld& scene_world, std::optional<double> seconds)
{
    const scene::SceneContent& scene = scene_world.content();
    scene::TimelinePlayer timeline(scene_world.world(), scene);
    if (seconds) {
        timeline.advance_to(*seconds);
    }
    Moment moment{.world = scene_world.world(),
                  .walk = scene.listener.stops(),
                  .pending_events = timeline.pending_events()};
    if (!moment.walk.empty()) {
        moment.listener = seconds ? scene.listener.at(*seconds) : moment.walk.front();
    }
    std::vector<PlacedSource> sources;
    for (std::size_t i = 0; i < scene.sources.size(); ++i) {
        const SourceSettings settings = timeline.in_world(i);
        sources.push_back({scene.sources[i].name, settings, {settings.position}});
    }
    for (const scene::Event& event : moment.pending_events) {
        if (const auto* update = std::get_if<scene::UpdateSource>(&event.action);
            update != nullptr && update->position) {
            sources[update->source].track.push_back(*update->position);
        }
    }
    for (const std::string& name : scene.fields) {
        moment.fields.push_back(
            {name, scene_world.world().service<SoundFields>().settings(name).area});
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const bool is_on = !seconds || timeline.is_on(i);
        if (const auto field =
                std::ranges::find(moment.fields, sources[i].settings.field, &PlacedField::name);
            field != moment.fields.end()) {
            field->gain_db = sources[i].settings.gain_db;
            if (!is_on) {
                moment.fields.erase(field);
            }
        } else if (is_on) {
            moment.sources.push_back(std::move(sources[i]));
        } else {
            moment.absent.push_back(sources[i].name);
        }
    }
    return moment;
}

Acoustics settled_acoustics(World& world)
{
    auto acoustics = world.query<Acoustics>();
    world.settle();
    return acoustics;
}

} // namespace atrium::plan
