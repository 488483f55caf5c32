#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <atrium/audio.hpp>
#include <scene/edit.hpp>
#include <scene/listener_path.hpp>

namespace atrium::scene {

/// An entry of a scene's `sources`, or the sound of one of its fields.
struct Source {
    std::string name;
    SourceSettings settings;
    /// The scene's time, in seconds, at which it starts to play.
    double start = 0;
    /// Its `sound` key, so that an error in the sound's file can name this line.
    Value sound;
};

struct UpdateSource {
    /// An index into SceneContent::sources.
    std::size_t source = 0;
    /// The position and the facing are in world space.
    std::optional<Vec3> position;
    std::optional<Vec3> facing;
    std::optional<float> gain_db;
    /// The seconds that the change takes.
    double over = 0;
};

struct RemoveSource {
    std::size_t source = 0;
};

/// An entry of a scene's `timeline`.
struct Event {
    /// In seconds.
    double at = 0;
    std::variant<Edit, UpdateSource, RemoveSource> action;
    /// Its `op` key, so that an error in playing it can name this line.
    Value op{};
};

/// The parts of a scene that a World does not store. The materials, objects, reverbs and fields go
/// into the world as they are read.
struct SceneContent {
    /// The sounds of fields come last.
    std::vector<Source> sources;
    /// The names of all fields, with a sound or without.
    std::vector<std::string> fields;
    ListenerPath listener;
    /// Sorted by time. Entries of the same time keep the order of the file.
    std::vector<Event> timeline;
    /// The `bake` key, or null.
    Value bake;
    /// The names of the objects from mesh files that are only assumed to be in metres.
    std::vector<std::string> objects_without_units;
    /// The names of the objects whose files have material names, and what those became.
    std::vector<std::pair<std::string, SharedSurfaces>> surfaces;
};

} // namespace atrium::scene
