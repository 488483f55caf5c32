#pragma once

/// @file
/// The query for colliding pairs, shape sweeps, contacts and overlaps.

#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>
#include <atrium/visibility.hpp>

namespace atrium {

/// Two objects that touch.
struct ObjectPair {
    /// The older of the two, which was added first.
    ObjectId a;
    /// The newer of the two.
    ObjectId b;

    /// Pairs are equal if they have the same objects in the same order.
    friend bool operator==(const ObjectPair&, const ObjectPair&) = default;
};

/// Limits what Collision::pairs lists. The defaults list every colliding pair.
struct PairSearch {
    /// Whether to list the pairs whose bounding boxes touch without testing any triangle, as a
    /// broad phase does.
    bool bounds_only = false;
    /// Each of the two objects must be on one of these layers.
    LayerMask layers = all_layers;
    /// If it is given, the bounds of each object must touch this box in world space.
    std::optional<Box> range{};
    /// If it is given, each object must have a face in this view.
    std::optional<View> view{};
};

/// A sphere or a capsule whose centre moves in a straight line.
struct Sweep {
    /// Where the centre starts, in world space.
    Vec3 from = Vec3::Zero();
    /// Where the centre would end if nothing were in the way.
    Vec3 to = Vec3::Zero();
    /// The radius of the sphere, or of the capsule's ends, in metres.
    float radius = 0;
    /// The vector from a capsule's centre to the centre of one of its ends. It is zero for a
    /// sphere.
    Vec3 half_axis = Vec3::Zero();
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// An object that it passes through, such as the one that it stands for.
    ObjectId ignore{};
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
    /// An object to leave out, such as the one that the shape stands for.
    ObjectId ignore{};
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
    /// An object to leave out, such as the one that the box stands for.
    ObjectId ignore{};
};

/// Where a sphere or a capsule presses into an object.
struct Contact {
    /// The object that the shape touches or lies in.
    ObjectId object{};
    /// That object's ObjectSettings::user_data.
    std::uint64_t user_data = 0;
    /// The point of contact on the object's surface, in world space.
    Vec3 point = Vec3::Zero();
    /// A unit vector that leads out of the object. Moving the shape along it by `depth` takes the
    /// shape clear of `point`.
    Vec3 normal = Vec3::Zero();
    /// The depth of penetration in metres. It is 0 if they only touch.
    float depth = 0;
    /// The material of the face at `point`.
    MaterialId material = 0;
};

/// Finds what touches what, exact to the triangle. Two objects collide when their surfaces touch,
/// or when one lies inside the other's matter. A shape that is not finite, or whose size is
/// negative, touches nothing.
class Collision : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Collision/1";

    /// What a plugin implements in order to answer Collision. A span that it returns must last
    /// until its next call.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Collision;
        /// Answers Collision::pairs, in the order that is given there.
        virtual std::span<const ObjectPair> pairs(const PairSearch& search) = 0;
        /// Answers Collision::collide. Either id may name nothing.
        virtual bool collide(ObjectId a, ObjectId b) = 0;
        /// Writes the first touch of `sweeps[i]`, or a null hit, to `hits[i]`. The sizes are equal.
        virtual void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits) = 0;
        /// Answers Collision::contacts, with the oldest object first.
        virtual std::span<const Contact> contacts(const Capsule& capsule) = 0;
        /// Answers Collision::overlaps, with the oldest object first.
        virtual std::span<const ObjectId> overlaps(const OrientedBox& box) = 0;
    };

    /// Returns every colliding pair, ordered by the age of `a` and then of `b`. Without a range or
    /// a view, the handle remembers its pairs, and the next call tests only what has changed.
    [[nodiscard]] std::span<const ObjectPair> pairs(const PairSearch& search = {}) &
    {
        return current<Interface>().pairs(search);
    }

    /// Whether two objects collide, whatever their layers. It is false if they are the same object,
    /// or if the snapshot lacks either.
    [[nodiscard]] bool collide(ObjectId a, ObjectId b)
    {
        return current<Interface>().collide(a, b);
    }

    /// Writes the first surface that `sweeps[i]` touches to `hits[i]`; a miss has a null object.
    /// Throws if the sizes differ.
    ///
    /// A hit's `distance` is how far the centre travelled, which is 0 if the shape touches from the
    /// start. Its `point` is on the surface, and its `normal` points from there to the shape's
    /// axis.
    void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits)
    {
        require_one_each(sweeps.size(), hits.size());
        current<Interface>().sweep(sweeps, hits);
    }

    /// Returns the first surface that one shape touches, or nothing if its way is clear.
    [[nodiscard]] std::optional<Hit> sweep(const Sweep& shape)
    {
        Hit hit;
        sweep({&shape, 1}, {&hit, 1});
        return hit ? std::optional(hit) : std::nullopt;
    }

    /// Returns one contact for each object that the shape touches or lies in, the oldest first.
    /// Each is at that object's nearest face, so in a corner, move the shape out and ask again.
    [[nodiscard]] std::span<const Contact> contacts(const Capsule& capsule) &
    {
        return current<Interface>().contacts(capsule);
    }

    /// Returns the objects that the box touches, holds or lies in, the oldest first.
    [[nodiscard]] std::span<const ObjectId> overlaps(const OrientedBox& box) &
    {
        return current<Interface>().overlaps(box);
    }

    /// Calls `visit` with the index and the answer of each capsule, all from one snapshot. Each
    /// span lasts only for that call.
    void contacts(std::span<const Capsule> capsules,
                  FunctionRef<void(std::size_t, std::span<const Contact>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        for (std::size_t i = 0; i < capsules.size(); ++i) {
            visit(i, query.contacts(capsules[i]));
        }
    }

    /// Calls `visit` with the index and the answer of each box, all from one snapshot. Each span
    /// lasts only for that call.
    void overlaps(std::span<const OrientedBox> boxes,
                  FunctionRef<void(std::size_t, std::span<const ObjectId>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            visit(i, query.overlaps(boxes[i]));
        }
    }
};

} // namespace atrium
