#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <atrium/frame.hpp>
#include <atrium/internal/high_water_mark.hpp>

#include "object_table.hpp"
#include "resources.hpp"

namespace atrium {

/// The world as the writer has edited it, of which freeze() makes a Frame. Every edit is checked,
/// and has its memory, before anything changes. It is for the writer's thread.
///
/// Ids are generational: a slot is reused, but always with a higher generation than it ever had.
/// Every slot below `slots_used_` holds an object, is in `free_ids_`, or has run out of
/// generations.
class PendingFrame {
public:
    struct Replacement {
        /// The object as it was. It lasts until the next edit.
        const Object& before;
        const Object& after;
    };

    const Object& add(const ObjectSettings& settings);
    Replacement update(ObjectId id, const ObjectUpdate& update);
    Replacement rebuild(ObjectId id, Mesh mesh);
    /// The result lasts until the next edit.
    const Object& remove(ObjectId id);

    [[nodiscard]] const Object* find(ObjectId id) const { return objects_.table().find(id); }
    [[nodiscard]] const Object* find(std::string_view name) const;

    [[nodiscard]] Resources& resources() { return resources_; }
    [[nodiscard]] MaterialId material_id(std::string_view name) const;

    [[nodiscard]] std::shared_ptr<const Frame> freeze(std::uint64_t number);
    /// Gives memory back if the world has shrunk a great deal. Otherwise it costs next to nothing.
    void trim();

private:
    [[nodiscard]] const Object& existing(ObjectId id) const;
    void check_materials(const Mesh& mesh) const;
    Replacement replace(ObjectTableEditor::NewObject object);

    ObjectTableEditor objects_;
    /// The objects that have a name, by its composed form; see to_nfc().
    std::map<std::string, ObjectId, std::less<>> names_;
    /// The ids that the free slots will have next. The last is used first.
    std::vector<ObjectId> free_ids_;
    std::uint32_t slots_used_ = 0;
    /// The generation of a slot from `slots_used_` on. trim() forgets free slots at the end, so
    /// this is above every generation that any of those has had.
    std::uint32_t first_generation_ = 1;
    std::size_t count_ = 0;
    HighWaterMark most_objects_;
    /// How many objects have ever been added, which is the next one's Object::order.
    std::uint64_t added_ = 0;
    Resources resources_;
    /// The copy that frames share until a resource is next defined.
    std::shared_ptr<const Resources> frozen_resources_;
};

/// The world-space bounds of a box in an object's own space.
[[nodiscard]] Box world_bounds(const Object& object, const Box& local);

} // namespace atrium
