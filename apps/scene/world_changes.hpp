#pragma once

#include <exception>
#include <set>
#include <string>
#include <vector>

#include <atrium/acoustics.hpp>
#include <scene/edit.hpp>

namespace atrium::scene {

/// Makes one scene's changes to a world, and records them so that they can be undone. The same undo
/// serves a load that fails and a scene that is unloaded.
///
/// It refuses to change an object, field or reverb that is not this scene's, since it could not
/// undo that. For the world's writer.
class WorldChanges {
public:
    explicit WorldChanges(World& world) : world_(world) {}

    [[nodiscard]] World& world() const { return world_; }

    // `before` is the frame in which the load began, with no edits pending.

    /// Defines one entry of a scene's `materials`.
    void define_material(const Value& entry, const Frame& before);
    void define_reverb(const std::string& name, const ReverbOverride& reverb, const Frame& before);
    /// Records a field that has just been added to the world.
    void note_field(const std::string& name);
    void apply(const Edit& edit);

    [[nodiscard]] bool has_added(ObjectId id) const { return objects_.contains(id); }
    /// The objects that were added and are still in the world, oldest first.
    [[nodiscard]] std::vector<ObjectId> objects() const;

    /// Undoes everything, and leaves those edits pending. No material but this scene's may have
    /// been defined since `latest`. A subscriber that throws does not stop the undo, and the first
    /// such exception is returned.
    [[nodiscard]] std::exception_ptr undo(const Snapshot& latest);

private:
    void add(const AddObject& edit);
    void require_own_field(const std::string& name) const;

    World& world_;
    std::set<ObjectId> objects_;
    std::vector<std::string> materials_;
    /// The names of reverbs and fields are in lower case.
    std::set<std::string> reverbs_;
    std::set<std::string> fields_;
    /// Tells this scene's definitions of materials from those of other scenes. It is the number of
    /// the frame in which the load began, which is unique because every load ends with a build.
    std::uint64_t owner_ = 0;
};

} // namespace atrium::scene
