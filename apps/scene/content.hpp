#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <atrium/audio.hpp>
#include <scene/edit.hpp>
#include <scene/listener_path.hpp>

namespace atrium::scene {

struct Source {
    std::string name;
    SourceSettings settings;
    double start = 0;
    /// Its `sound` key, for an error to point at.
    Value sound;
};

struct UpdateSource {
    /// An index into Scene::sources.
    std::size_t source = 0;
    /// These two are in world space.
    std::optional<Vec3> position;
    std::optional<Vec3> facing;
    std::optional<float> gain_db;
    /// The seconds that the change takes.
    double over = 0;
};

struct RemoveSource {
    std::size_t source = 0;
};

struct Event {
    double at = 0;
    std::variant<Edit, UpdateSource, RemoveSource> action;
};

/// What a scene holds besides the materials, objects, reverbs and paint, which go into the world.
struct Scene {
    /// Last come those that play fields.
    std::vector<Source> sources;
    /// The names of all fields, with a sound or without.
    std::vector<std::string> fields;
    Walk listener;
    /// In order of time, then as written.
    std::vector<Event> timeline;
    /// Its `bake` key, or null.
    Value bake;
};

/// Reads a scene file's content into a new world, which it leaves unbuilt. The timeline is tried
/// out on a second world made from `config`, so that a mistake late in it shows now.
[[nodiscard]] Scene read_scene(const Value& document, World& world, EditReader& edits,
                               const Value& config);

} // namespace atrium::scene
