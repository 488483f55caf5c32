#pragma once

#include <map>
#include <vector>

#include <atrium/container.hpp>

namespace atrium::cds {

/// Tells stores which boxes changed. Two frames show which objects differ, so it records only what
/// they cannot: the part of an object that a rebuild changed. It is for the writer's thread.
class EditLog {
public:
    struct Difference {
        /// The boxes in which the store's data may have changed.
        std::vector<Box> boxes;
        /// Whether any object's mesh was removed or replaced, whatever the store depends on.
        bool drops_a_mesh = false;
    };

    /// Records that the mesh has changed, and only within this box in world space.
    void note_rebuild(const Object& after, const Box& changed) noexcept;
    /// Starts the next frame.
    void clear();

    /// What the step from one frame to another means to a store. Neither frame may be older than
    /// the last clear().
    [[nodiscard]] Difference difference(const Frame& from, const Frame& to,
                                        const Store& store) const;

private:
    /// What an update may change about the whole of an object.
    struct Traits {
        explicit Traits(const Object& object)
            : position(object.position), linear(object.linear), material(object.material),
              layers(object.layers), user_data(object.user_data)
        {
        }
        bool operator==(const Traits&) const = default;

        Vec3 position;
        Eigen::Matrix3f linear;
        MaterialId material;
        LayerMask layers;
        std::uint64_t user_data;
    };

    /// All the rebuilds of one object.
    struct Rebuilds {
        /// As they were at the first, and whether they were the same at the others.
        Traits traits;
        bool traits_held = true;
        Box box{};
    };

    /// The box outside which the object is the same, or null if all of it may differ.
    [[nodiscard]] const Box* local_change(const Object& before, const Object& after) const;

    std::map<ObjectId, Rebuilds> rebuilds_;
    /// False if there was no memory to record a rebuild.
    bool is_complete_ = true;
};

} // namespace atrium::cds
