#pragma once

/// @file
/// Loads a scene file, such as one saved by the viewer, into a game's own World.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/audio.hpp>
#include <atrium/world.hpp>

namespace atrium {

/// One of a scene's sounds, at the scene's present time.
struct SceneSource {
    /// Its name in the file. A field that has a sound is listed under the field's name.
    std::string name;
    /// What Audio::play takes, with the changes that the timeline has made so far.
    SourceSettings settings;
    /// Whether its `start` time has come and the timeline has not removed it. A sound that does not
    /// loop may have ended all the same.
    bool active = false;
    /// Its id in Audio. It is null until Scene::play has been called and the source has started.
    SourceId id{};
};

/// Where a scene puts the listener.
struct SceneListener {
    /// In world space.
    Vec3 position = Vec3::Zero();
    /// A unit vector in world space.
    Vec3 facing = -Vec3::UnitZ();
};

/// A scene file that has been loaded into a world. Link `atrium::scene`.
///
///     atrium::Scene level(world, "level.yaml");
///     const atrium::ObjectId door = world.find("door")->id;
///     level.play();
///
/// The file's objects become ordinary objects of the world: find them with World::find, and edit
/// or remove them as you like. A world may hold several scenes beside objects of its own.
///
/// Destroying a Scene changes nothing in the world, and its sounds go on playing; unload() takes
/// them out. Every call is for the world's writer, and needs the world to be alive. A Scene that
/// has been unloaded or moved from is empty, and may still be called.
class Scene {
public:
    /// Adds the file's materials, objects, reverbs and fields to `world`, builds it and lets it
    /// settle. That also publishes any edits that were pending.
    ///
    /// `file` is a scene in YAML or JSON, or a geometry file such as a mesh, which becomes one
    /// object named after the file. Warnings are sent as Warning messages. One of them is for a
    /// bake that is missing or does not fit this world; the fields then work without it.
    ///
    /// Throws an Error that names the file, line and key if the file is bad, or if it gives an
    /// object, field or reverb a name that is in use. All that it had added is then removed again,
    /// and each material that it had replaced has its earlier values.
    Scene(World& world, const std::filesystem::path& file);
    ~Scene();
    /// Takes over from `other`, which is left empty.
    Scene(Scene&& other) noexcept;
    /// Takes over from `other`. The scene that this one held is not unloaded.
    Scene& operator=(Scene&& other) noexcept;

    /// The scene's objects that are still in the world, oldest first, with those that its timeline
    /// has added.
    [[nodiscard]] std::vector<ObjectId> objects() const;

    /// The sources in the order of the file, and then the fields that have a sound. A game that
    /// has its own sound engine plays these itself.
    [[nodiscard]] std::vector<SceneSource> sources() const;
    /// The first of sources() that has this name. Throws if none has.
    [[nodiscard]] SceneSource source(std::string_view name) const;

    /// The listener's start; or after advance(), the point that its path has reached. It is empty
    /// if the file has no `listener`. The game decides whether to give it to Audio::set_listener.
    [[nodiscard]] std::optional<SceneListener> listener() const;

    /// Plays the active sources on the world's Audio. From then on, advance() starts, changes and
    /// stops sources as the file says. A second call restarts nothing.
    ///
    /// It reads every sound first, so a bad one throws before anything plays. If no output is open,
    /// the first source to start opens the sound card, here or in advance(), and may throw
    /// NoSoundCard. To find that out while loading, call Audio::open_sound_card first.
    void play();

    /// Moves the scene's time on by `dt` seconds, and applies the timeline's entries that have come
    /// due. Call it once a frame, before World::build. Without it, the scene's time stays at 0.
    ///
    /// Throws if the world refuses an entry or a source that is due to start, as when the game has
    /// removed the object or field that it names. That one is dropped, and the next call goes on
    /// with the rest.
    void advance(float dt);

    /// Stops the scene's sounds, removes its objects, fields and reverbs, and builds the world.
    /// Fields and reverbs go by name, so one that the game has put in place of the scene's goes
    /// too.
    ///
    /// Each of its materials goes back to what it would be without this scene, unless the game has
    /// defined it again since. A material's id never changes, so a name that only this scene
    /// defined stays known, with the default values of Material.
    void unload();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace atrium
