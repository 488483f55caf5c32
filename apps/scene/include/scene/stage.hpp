#pragma once

#include <filesystem>
#include <functional>

#include <scene/scene.hpp>

namespace atrium::scene {

enum class Bake : bool { use, ignore };

/// A world with a scene loaded and built, as it stands before the timeline begins.
class Stage {
public:
    /// `file` is a scene file, or a geometry file that stands for a scene of one object, or empty.
    Stage(const Value& config, const std::filesystem::path& file,
          std::function<void(const Warning&)> warn, Bake bake = Bake::use);

    [[nodiscard]] World& world() { return world_; }
    [[nodiscard]] EditReader& edits() { return edits_; }
    [[nodiscard]] const Scene& scene() const { return scene_; }

private:
    void load_bake();

    World world_;
    Subscription warnings_;
    EditReader edits_;
    Scene scene_;
};

} // namespace atrium::scene
