#pragma once

#include <set>

#include <scene/scene_world.hpp>

#include "editable_scene.hpp"
#include "log.hpp"
#include "live_sources.hpp"

namespace atrium::view {

/// A world and its sound, which follow a draft as it stands before its timeline.
class LiveScene {
public:
    /// `document` is the draft's, with or without its timeline, which is only checked.
    LiveScene(const Value& config, const Value& document, Output output, Log& log);

    [[nodiscard]] scene::SceneWorld& scene_world() { return scene_world_; }
    [[nodiscard]] World& world() { return scene_world_.world(); }
    [[nodiscard]] Players& players() { return players_; }

    /// Makes the edits that lead from one draft to another, and builds. If it throws, the world is
    /// as `from` has it.
    void follow(const Draft& from, const Draft& to);

private:
    /// The objects and fields whose `edits` must all be made again.
    struct Renewed {
        std::set<std::string> objects;
        /// In lower case.
        std::set<std::string> fields;
    };

    /// It goes by what the world has, so it also mends a call that failed half way.
    void edit(const Draft& from, const Draft& to);
    void edit_materials(const Entries& from, const Entries& to);
    void edit_objects(const Entries& from, const Entries& to, Renewed& renewed);
    void put_object(const Value& entry, bool renews);
    void edit_fields(const Entries& from, const Entries& to, Renewed& renewed);
    void remove_field(const std::string& name);
    void edit_sources(const Entries& from, const Entries& to);

    scene::SceneWorld scene_world_;
    Players players_;
    std::set<std::string> fields_;
};

} // namespace atrium::view
