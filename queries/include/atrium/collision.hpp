#pragma once

/// @file
/// The query for colliding pairs, shape sweeps, contacts and overlaps.

#include <optional>
#include <ranges>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>
#include <atrium/shapes.hpp>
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

/// Where a shape presses into an object.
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

/// Which contacts Collision::contacts gives.
enum class ContactMode : std::uint8_t {
    /// The deepest one for each object.
    deepest,
    /// One for each distinct normal of each object, such as the floor and both walls of a corner.
    all,
};

/// Finds what touches what, exact to the triangle. Two objects collide when their surfaces touch,
/// or when one lies inside the other's matter. A shape that is not finite, or whose size is
/// negative, touches nothing. One that is of two kinds at once, or a hull whose mesh is not
/// convex, throws an Error.
class Collision : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Collision/2";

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
        virtual std::span<const Contact> contacts(const Shape& shape, ContactMode mode) = 0;
        /// Answers Collision::overlaps, with the oldest object first.
        virtual std::span<const ObjectId> overlaps(const Shape& shape) = 0;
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
    /// A shape that only touches a surface, and moves along it or away from it, does not hit it.
    /// One that already cuts a face hits at once. A hit's `distance` is how far the centre
    /// travelled. Its `point` is on the surface, and its `normal` leads from there into the shape.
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

    /// Returns the contacts with the objects that a sphere or a capsule touches or lies in, the
    /// oldest object first, and the deepest first within each. No normal comes from a face that is
    /// buried in matter, such as one between two floor tiles.
    [[nodiscard]] std::span<const Contact> contacts(const Capsule& capsule,
                                                    ContactMode mode = ContactMode::deepest) &
    {
        return current<Interface>().contacts(capsule, mode);
    }
    /// The same for a box.
    [[nodiscard]] std::span<const Contact> contacts(const OrientedBox& box,
                                                    ContactMode mode = ContactMode::deepest) &
    {
        return current<Interface>().contacts(box, mode);
    }
    /// The same for a convex hull.
    [[nodiscard]] std::span<const Contact> contacts(const Hull& hull,
                                                    ContactMode mode = ContactMode::deepest) &
    {
        return current<Interface>().contacts(hull, mode);
    }
    /// The same for a Shape, whose kind is known only at run time.
    template <std::same_as<Shape> AnyShape>
    [[nodiscard]] std::span<const Contact> contacts(const AnyShape& shape,
                                                    ContactMode mode = ContactMode::deepest) &
    {
        return current<Interface>().contacts(shape, mode);
    }

    /// Returns the objects that a sphere or a capsule touches, holds or lies in, the oldest first.
    [[nodiscard]] std::span<const ObjectId> overlaps(const Capsule& capsule) &
    {
        return current<Interface>().overlaps(capsule);
    }
    /// The same for a box.
    [[nodiscard]] std::span<const ObjectId> overlaps(const OrientedBox& box) &
    {
        return current<Interface>().overlaps(box);
    }
    /// The same for a convex hull.
    [[nodiscard]] std::span<const ObjectId> overlaps(const Hull& hull) &
    {
        return current<Interface>().overlaps(hull);
    }
    /// The same for a Shape, whose kind is known only at run time.
    template <std::same_as<Shape> AnyShape>
    [[nodiscard]] std::span<const ObjectId> overlaps(const AnyShape& shape) &
    {
        return current<Interface>().overlaps(shape);
    }

    /// Calls `visit` with the index and the contacts of each of a range of shapes, all from one
    /// snapshot. Each span lasts only for that call.
    template <std::ranges::range Shapes = std::span<const Capsule>>
    void contacts(const Shapes& shapes,
                  FunctionRef<void(std::size_t, std::span<const Contact>)> visit,
                  ContactMode mode = ContactMode::deepest)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        std::size_t index = 0;
        for (const auto& shape : shapes) {
            visit(index++, query.contacts(shape, mode));
        }
    }

    /// Calls `visit` with the index and the overlaps of each of a range of shapes, all from one
    /// snapshot. Each span lasts only for that call.
    template <std::ranges::range Shapes = std::span<const OrientedBox>>
    void overlaps(const Shapes& shapes,
                  FunctionRef<void(std::size_t, std::span<const ObjectId>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        std::size_t index = 0;
        for (const auto& shape : shapes) {
            visit(index++, query.overlaps(shape));
        }
    }
};

} // namespace atrium
