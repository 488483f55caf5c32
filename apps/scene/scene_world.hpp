#pragma once

#include <filesystem>
#include <functional>

#include <scene/content.hpp>

namespace atrium::scene {

enum class Bake : bool { use, ignore };

/// Whether it holds a scene, by its extension, rather than geometry.
[[nodiscard]] bool is_scene_file(const std::filesystem::path& file);

/// What a scene file holds.
struct Document {
    const Value& content;
};

/// A world with a scene loaded and built, as it stands before the timeline begins.
class Stage {
public:
    /// `file` is a scene file, or a geometry file that stands for a scene of one object, or empty.
    Stage(const Value& config, const std::filesystem::path& file,
          std::function<void(const Warning&)> warn, Bake bake = Bake::use);
    Stage(const Value& config, Document document, std::function<void(const Warning&)> warn,
          Bake bake = Bake::use);

    [[nodiscard]] World& world() { return world_; }
    [[nodiscard]] EditReader& edits() { return edits_; }
    [[nodiscard]] const Scene& scene() const { return scene_; }
    /// The world before the scene was read, with the built-in materials.
    [[nodiscard]] const Frame& empty_frame() const { return empty_.frame(); }

private:
    void build(Bake bake);
    void load_bake();

    World world_;
    Snapshot empty_ = world_.snapshot();
    Subscription warnings_;
    EditReader edits_;
    Scene scene_;
};

} // namespace atrium::scene
