#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include <atrium/mesh.hpp>

namespace atrium {

/// Names one object of one world. Once the object is removed, it names nothing ever again.
struct ObjectId {
    /// Small and reused, so fit to index an array.
    std::uint32_t slot = 0;
    /// Zero for no object.
    std::uint32_t generation = 0;

    explicit operator bool() const { return generation != 0; }
    friend bool operator==(const ObjectId&, const ObjectId&) = default;
    friend std::strong_ordering operator<=>(const ObjectId&, const ObjectId&) = default;
};

enum class Role : std::uint8_t {
    architecture, ///< Shapes rooms.
    prop,         ///< Blocks rays and collides, but does not shape rooms.
    terrain,      ///< Shapes rooms only near architecture.
};

/// A query sees an object if their masks share a bit.
using LayerMask = std::uint32_t;
inline constexpr LayerMask all_layers = 0xFFFFFFFF;

/// What World::add takes. A vertex is scaled, then rotated, then moved to `position`.
struct ObjectSettings {
    /// Optional, and unique in its world.
    std::string name{};
    Mesh mesh{};
    /// Empty for the world's first material, which is concrete.
    std::string material{};
    Vec3 position = Vec3::Zero();
    Rotation rotation = Rotation::Identity();
    /// A negative factor mirrors the object, and its outside stays outside.
    Vec3 scale = Vec3::Ones();
    Role role = Role::architecture;
    /// If false, every face is a sheet with nothing behind it.
    bool solid = true;
    LayerMask layers = 1;
    /// Comes back in every hit.
    std::uint64_t user_data = 0;
    /// The metres a second that no point of it will exceed, or 0 for no promise. A structure may
    /// save work by it, and answers stay right even if it is broken.
    float top_speed = 0;
};

/// What World::update takes. Whatever is left out stays as it was.
struct ObjectUpdate {
    std::optional<std::string> material{};
    std::optional<Vec3> position{};
    std::optional<Rotation> rotation{};
    std::optional<Vec3> scale{};
    std::optional<LayerMask> layers{};
    std::optional<std::uint64_t> user_data{};
    std::optional<float> top_speed{};
};

/// An object at one moment. It never changes, since an edit makes a new one, and it lives as long
/// as any frame that holds it.
struct Object {
    ObjectId id;
    /// Counts up as objects are added. Ties go to the lower.
    std::uint64_t order = 0;
    LayerMask layers = 0;
    MaterialId material = 0;
    Role role = Role::architecture;
    bool solid = true;
    /// In world space; empty if the mesh is.
    Box bounds;
    Vec3 position;
    /// Whether it is neither rotated nor scaled, so that `linear` is the identity.
    bool only_moved = true;
    Mesh mesh;
    std::uint64_t user_data = 0;
    /// Rotation and scale together.
    Eigen::Matrix3f linear;
    /// Precise enough that a point on a face comes back to that face.
    Eigen::Matrix3d inverse_linear;
    float top_speed = 0;
    Vec3 scale;
    Rotation rotation;
    std::string name;

    [[nodiscard]] Vec3 to_world(const Vec3& local) const { return linear * local + position; }
    [[nodiscard]] Vec3 to_local(const Vec3& world) const
    {
        return (inverse_linear * (world - position).cast<double>()).cast<float>();
    }
    /// If so, its triangles wind clockwise once they are in world space.
    [[nodiscard]] bool mirrored() const { return scale.prod() < 0; }

    [[nodiscard]] MaterialId material_of(const MeshPart& part, std::uint32_t triangle) const
    {
        const MaterialId own = part.materials.empty() ? object_material : part.materials[triangle];
        return own == object_material ? material : own;
    }
};

} // namespace atrium
