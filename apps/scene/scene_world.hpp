#pragma once

#include <filesystem>
#include <functional>

#include <scene/loader.hpp>

namespace atrium::scene {

/// Marks a Value as the content of a scene file, as opposed to its name.
struct Document {
    const Value& content;
};

/// A new world with one scene loaded and built, before its timeline begins. This is what the
/// commands, the viewer and the bindings work on. A game, which has a world already, uses Scene.
class SceneWorld {
public:
    /// `file` is a scene file or a geometry file. If it is empty, so is the world.
    SceneWorld(const Value& config, const std::filesystem::path& file,
               std::function<void(const Warning&)> warn, Bake bake = Bake::strict);
    SceneWorld(const Value& config, Document document, std::function<void(const Warning&)> warn,
               Bake bake = Bake::strict);

    [[nodiscard]] World& world() { return world_; }
    /// Reads further edits, which share the meshes that the scene has loaded.
    [[nodiscard]] EditReader& edits() { return edits_; }
    [[nodiscard]] const SceneContent& content() const { return content_; }
    /// The world before the scene was loaded, which has only the built-in materials.
    [[nodiscard]] const Frame& initial_frame() const { return initial_.frame(); }

private:
    World world_;
    Snapshot initial_ = world_.snapshot();
    Subscription warnings_;
    EditReader edits_{world_};
    SceneContent content_;
};

} // namespace atrium::scene
