#pragma once

#include <set>

#include <scene/scene_world.hpp>

#include "editable_scene.hpp"
#include "live_sources.hpp"
#include "log.hpp"

namespace atrium::view {

/// A world and its sound, which follow a scene that is being edited. The timeline is never played.
class LiveScene {
public:
    /// `document` is the scene's content. If it has a timeline, that is only checked.
    LiveScene(const Value& config, const Value& document, Output output, Log& log);

    [[nodiscard]] scene::SceneWorld& scene_world() { return scene_world_; }
    [[nodiscard]] World& world() { return scene_world_.world(); }
    [[nodiscard]] LiveSources& live_sources() { return sources_; }

    /// Makes the edits that lead from one version of the scene to another, and builds. If it
    /// throws, the world is as `from` has it.
    void follow(const EditableScene& from, const EditableScene& to);

private:
    /// The objects and fields whose `edits` must all be made again.
    struct Recreated {
        std::set<std::string> objects;
        /// In lower case.
        std::set<std::string> fields;
    };

    /// It checks what the world really holds, so it can also repair a call that failed half way.
    void edit(const EditableScene& from, const EditableScene& to);
    void edit_materials(const Entries& from, const Entries& to);
    void edit_objects(const Entries& from, const Entries& to, Recreated& recreated);
    void put_object(const Value& entry, bool recreates);
    void edit_fields(const Entries& from, const Entries& to, Recreated& recreated);
    void remove_field(const std::string& name);
    void edit_sources(const Entries& from, const Entries& to);

    scene::SceneWorld scene_world_;
    LiveSources sources_;
    std::set<std::string> fields_;
};

} // namespace atrium::view
