#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <atrium/frame.hpp>

#include "object_table.hpp"
#include "resources.hpp"

namespace atrium {

/// The world as the writer has edited it. Every edit is checked before anything changes.
class PendingFrame {
public:
    struct Replacement {
        /// It lasts until the next edit.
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

private:
    [[nodiscard]] const Object& existing(ObjectId id) const;
    void check_materials(const Mesh& mesh) const;
    Replacement replace(ObjectTableEditor::Draft object);

    ObjectTableEditor objects_;
    std::map<std::string, ObjectId, std::less<>> names_;
    /// The ids that freed slots will have next.
    std::vector<ObjectId> free_ids_;
    std::uint32_t slots_used_ = 0;
    std::size_t count_ = 0;
    std::uint64_t added_ = 0;
    Resources resources_;
    std::shared_ptr<const Resources> frozen_resources_;
};

/// The world-space bounds of a box in an object's own space.
[[nodiscard]] Box world_bounds(const Object& object, const Box& local);

} // namespace atrium
