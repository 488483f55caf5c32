#pragma once

/// @file
/// Objects, which place meshes in a world, and the settings that add and change them.

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <atrium/detail/platform.hpp>
#include <atrium/mesh.hpp>

namespace atrium {

/// Names one object of one world. Once the object is removed, the id never names anything again.
struct ObjectId {
    /// A small number, fit to index an array. A later object may reuse it.
    std::uint32_t slot = 0;
    /// Tells apart the objects that have had this slot. It is zero in the null id.
    std::uint32_t generation = 0;

    /// Whether the id is not null. It does not say whether the object still exists.
    explicit operator bool() const { return generation != 0; }
    /// Ids are equal if they name the same object.
    friend bool operator==(const ObjectId&, const ObjectId&) = default;
    /// Orders ids by slot, for maps and sorting. For age, compare Object::order.
    friend std::strong_ordering operator<=>(const ObjectId&, const ObjectId&) = default;
};

/// What an object means to the search for rooms. Objects of every role block rays and collide.
enum class Role : std::uint8_t {
    /// Walls, floors and doors, which bound rooms.
    architecture,
    /// Furniture and things that move about, which do not shape rooms.
    prop,
    /// The ground, which TerrainPath follows. It shapes rooms only near architecture.
    terrain,
};

/// A set of up to 32 layers, one for each bit. A query sees an object if their masks share a bit.
using LayerMask = std::uint32_t;
/// The mask with every layer, which is each query's default.
inline constexpr LayerMask all_layers = 0xFFFFFFFF;

/// What World::add takes. A vertex is scaled, then rotated, and then moved by `position`.
struct ObjectSettings {
    /// It may be empty. Otherwise no other object of the world may have it.
    std::string name{};
    /// The geometry, in the object's own space. Many objects may share one mesh.
    Mesh mesh{};
    /// The name of the material for triangles that have none of their own. If it is empty, they get
    /// the world's first material, which is concrete.
    std::string material{};
    /// Where the mesh's origin lies in the world, in metres.
    Vec3 position = Vec3::Zero();
    /// A rotation about the mesh's origin. It need not be normalised.
    Rotation rotation = Rotation::Identity();
    /// A factor along each of the mesh's axes, from 1e-9 to 1e9 in size. A negative one mirrors the
    /// object, and its outside stays outside.
    Vec3 scale = Vec3::Ones();
    /// Whether it shapes rooms. Make things that move about props.
    Role role = Role::architecture;
    /// If it is false, the object has no inside: every face is a sheet with nothing behind it.
    bool solid = true;
    /// The layers that the object is on.
    LayerMask layers = 1;
    /// Any number, such as the handle of your own entity. It comes back in every hit.
    std::uint64_t user_data = 0;
    /// A speed in metres per second that no point of the object will exceed, or 0 for no promise. A
    /// structure may use it to save work. Answers stay right even if the promise is broken.
    float top_speed = 0;
};

/// What World::update takes. Whatever is left out stays as it was.
struct ObjectUpdate {
    /// The name of a new material, for the triangles that have none of their own.
    std::optional<std::string> material{};
    /// A new position in the world, in metres.
    std::optional<Vec3> position{};
    /// A new rotation, which replaces the old one and is not added to it.
    std::optional<Rotation> rotation{};
    /// New factors along the mesh's axes, which replace the old ones.
    std::optional<Vec3> scale{};
    /// The layers that the object is to be on. With 0, no mask matches it.
    std::optional<LayerMask> layers{};
    /// A new number for its hits to carry.
    std::optional<std::uint64_t> user_data{};
    /// A new promise in metres per second, or 0 to withdraw it.
    std::optional<float> top_speed{};
};

/// The part of an Object that holds its name. Copies share the text, so an object that moves copies
/// no string, and one without a name pays for a pointer only.
class Named {
public:
    /// Keeps a copy of the text.
    ATRIUM_API explicit Named(std::string_view text = {});
    /// Shares the other's text.
    Named(const Named& other) noexcept : name(other.name)
    {
        if (!name.empty()) {
            static_cast<const SharedText&>(name).retain();
        }
    }
    Named& operator=(const Named&) = delete;
    ~Named()
    {
        if (!name.empty()) {
            static_cast<const SharedText&>(name).release();
        }
    }

    /// The name, which may be empty.
    const std::string& name;

private:
    /// Every name but the empty one is one of these.
    struct SharedText final : detail::Counted, std::string {
        explicit SharedText(std::string_view text) : std::string(text) {}
    };
};

/// An object at one moment. It never changes, since an edit makes a new one, and it lives as long
/// as any frame that holds it. A copy needs no frame.
struct Object : Named {
    Object() = default;
    /// Makes an object that has nothing but a name.
    explicit Object(const Named& named) : Named(named) {}
    Object(const Object&) = default; ///< Shares the other's mesh and name.
    /// Becomes a copy of the other, name included.
    Object& operator=(const Object& other)
    {
        if (this != &other) {
            std::destroy_at(this);
            std::construct_at(this, other);
        }
        return *this;
    }
    ~Object() = default;

    // What a build or a ray reads comes first, and there is no padding.

    /// Its geometry, in its own space.
    Mesh mesh;
    /// Its id, which edits do not change.
    ObjectId id;
    /// The layers that it is on.
    LayerMask layers = 0;
    /// The material of the triangles that have none of their own.
    MaterialId material = 0;
    /// Whether it shapes rooms.
    Role role = Role::architecture;
    /// If it is false, every face is a sheet with nothing behind it.
    bool solid : 1 = true;
    /// Whether it is neither rotated nor scaled, so that `linear` is the identity.
    bool only_moved : 1 = true;
    /// A bounding box in world space. It is empty if the mesh is.
    Box bounds;
    /// Where the mesh's origin lies in the world.
    Vec3 position;
    /// Its rotation and scale as one matrix, from the mesh's space to the world's.
    Eigen::Matrix3f linear;
    /// Counts up as objects are added. The object with the lower one is the "older", and wins ties.
    std::uint64_t order = 0;
    /// The application's own number for it.
    std::uint64_t user_data = 0;
    /// Its scale, as it was given.
    Vec3 scale;
    /// Its rotation as it was given, which may not be normalised.
    Rotation rotation;
    /// The speed that it has promised not to exceed, in metres per second, or 0 for no promise.
    float top_speed = 0;

    /// Computes the inverse of `linear`, in double precision so that a point on a face comes back
    /// to that face. Keep the result if you need it more than once.
    [[nodiscard]] ATRIUM_FLATTEN Eigen::Matrix3d inverse_linear() const
    {
        return linear.cast<double>().inverse();
    }
    /// Transforms a point from the mesh's space to the world's.
    [[nodiscard]] Vec3 to_world(const Vec3& local) const { return linear * local + position; }
    /// Transforms a point from the world's space to the mesh's.
    [[nodiscard]] Vec3 to_local(const Vec3& world) const
    {
        return (inverse_linear() * (world - position).cast<double>()).cast<float>();
    }
    /// Whether its scale mirrors it. If so, its triangles wind clockwise once they are in world
    /// space.
    [[nodiscard]] bool mirrored() const { return scale.prod() < 0; }

    /// Returns the material of a triangle in one of its mesh's parts: the triangle's own, or else
    /// the object's. It is never object_material.
    [[nodiscard]] MaterialId material_of(const MeshPart& part, std::uint32_t triangle) const
    {
        const MaterialId own = part.materials.empty() ? object_material : part.materials[triangle];
        return own == object_material ? material : own;
    }
};

} // namespace atrium
