#pragma once

/// @file
/// The shapes that Collision sweeps, and finds the contacts and overlaps of.

#include <algorithm>
#include <concepts>
#include <ranges>
#include <span>
#include <variant>

#include <atrium/object.hpp>

namespace atrium {

/// The objects that a shape leaves out: none, one, or a list of them.
class IgnoredObjects {
public:
    /// Leaves out nothing.
    IgnoredObjects() = default;
    /// Leaves out one object, or nothing if the id is null.
    IgnoredObjects(ObjectId id) : one_(id) {}
    /// Leaves out the objects in a vector, an array or a span. The list is not copied, so it must
    /// last until the query is asked, and a temporary vector does not compile. Each object that the
    /// shape comes near is compared with all of them, so use layers for more than a few dozen.
    template <std::ranges::borrowed_range Ids>
        requires std::convertible_to<Ids, std::span<const ObjectId>>
    IgnoredObjects(Ids&& ids) : several_(std::forward<Ids>(ids))
    {
    }

    /// Whether the object with this id, which must not be null, is left out.
    [[nodiscard]] bool contains(ObjectId id) const
    {
        return id == one_ || std::ranges::find(several_, id) != several_.end();
    }

private:
    ObjectId one_{};
    std::span<const ObjectId> several_;
};

/// A sphere or a capsule at rest.
struct Capsule {
    /// The shape's middle, in world space.
    Vec3 center = Vec3::Zero();
    /// The radius of the sphere, or of the capsule's ends, in metres.
    float radius = 0;
    /// The vector from a capsule's centre to the centre of one of its ends. It is zero for a
    /// sphere.
    Vec3 half_axis = Vec3::Zero();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// The objects to leave out, such as the one that the shape stands for.
    IgnoredObjects ignore{};
};

/// A box that may be rotated, such as a trigger volume.
struct OrientedBox {
    /// The box's middle, in world space.
    Vec3 center = Vec3::Zero();
    /// Half of its length along each of its own axes, in metres.
    Vec3 half_size = Vec3::Zero();
    /// Its rotation about its middle.
    Rotation rotation = Rotation::Identity();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// The objects to leave out, such as the one that the box stands for.
    IgnoredObjects ignore{};
};

/// A convex mesh at rest, placed as an object would be.
struct Hull {
    /// Any mesh for which Mesh::convex is true.
    Mesh mesh{};
    /// Where the mesh's origin lies in the world.
    Vec3 position = Vec3::Zero();
    /// Its rotation about the mesh's origin.
    Rotation rotation = Rotation::Identity();
    /// A factor along each of the mesh's axes, other than 0.
    Vec3 scale = Vec3::Ones();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// The objects to leave out, such as the one that the hull stands for.
    IgnoredObjects ignore{};
};

/// A shape of any kind, at rest.
using Shape = std::variant<Capsule, OrientedBox, Hull>;

/// A shape that moves in a straight line without turning. It is a hull if `hull` has triangles, a
/// box if `half_size` is not zero, and otherwise a sphere or a capsule. Set the size of one kind
/// only.
struct Sweep {
    /// Where the centre starts, in world space. A hull's centre is its mesh's origin.
    Vec3 from = Vec3::Zero();
    /// Where the centre would end if nothing were in the way.
    Vec3 to = Vec3::Zero();
    /// The radius of a sphere, or of a capsule's ends, in metres.
    float radius = 0;
    /// The vector from a capsule's centre to the centre of one of its ends, in world space. It is
    /// zero for a sphere.
    Vec3 half_axis = Vec3::Zero();
    /// Half of a box's length along each of its own axes, in metres.
    Vec3 half_size = Vec3::Zero();
    /// A hull's mesh, for which Mesh::convex must be true.
    Mesh hull{};
    /// The rotation of a box or a hull about its centre.
    Rotation rotation = Rotation::Identity();
    /// A factor along each of a hull's own axes, other than 0.
    Vec3 scale = Vec3::Ones();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// The objects that it passes through, such as the one that it stands for.
    IgnoredObjects ignore{};
};

} // namespace atrium
