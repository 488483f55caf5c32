#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>
#include <atrium/visibility.hpp>

namespace atrium {

/// Two objects, the older first.
struct ObjectPair {
    ObjectId a;
    ObjectId b;

    friend bool operator==(const ObjectPair&, const ObjectPair&) = default;
};

struct PairSearch {
    /// Lists the pairs whose bounding boxes touch, and looks at no triangle.
    bool bounds_only = false;
    /// Both objects must be on one of these, have bounds that touch the range, and have a face in
    /// the view.
    LayerMask layers = all_layers;
    std::optional<Box> range{};
    std::optional<View> view{};
};

/// A sphere or a capsule whose centre moves in a straight line.
struct Sweep {
    Vec3 from = Vec3::Zero();
    Vec3 to = Vec3::Zero();
    float radius = 0;
    /// From a capsule's centre to that of one of its ends.
    Vec3 half_axis = Vec3::Zero();
    LayerMask layers = all_layers;
    /// An object that it passes through, such as the one that it stands for.
    ObjectId ignore{};
};

/// A sphere or a capsule at rest.
struct Capsule {
    Vec3 center = Vec3::Zero();
    float radius = 0;
    Vec3 half_axis = Vec3::Zero();
    LayerMask layers = all_layers;
    ObjectId ignore{};
};

struct OrientedBox {
    Vec3 center = Vec3::Zero();
    Vec3 half_size = Vec3::Zero();
    Rotation rotation = Rotation::Identity();
    LayerMask layers = all_layers;
    ObjectId ignore{};
};

/// Where a sphere or a capsule presses into an object.
struct Contact {
    ObjectId object{};
    std::uint64_t user_data = 0;
    /// On the object's surface.
    Vec3 point = Vec3::Zero();
    /// Moving the shape by `depth` along this unit vector takes it clear of `point`.
    Vec3 normal = Vec3::Zero();
    float depth = 0;
    MaterialId material = 0;
};

/// Finds what touches, exact to the triangle. Two objects collide when their surfaces touch, or
/// when one lies in the other's matter. A shape that is not finite, or whose size is negative,
/// touches nothing.
class Collision : public QueryHandle {
public:
    static constexpr std::string_view id = "Collision/1";

    class Interface : public Query {
    public:
        using Type = Collision;
        virtual std::span<const ObjectPair> pairs(const PairSearch& search) = 0;
        virtual bool collide(ObjectId a, ObjectId b) = 0;
        virtual void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits) = 0;
        virtual std::span<const Contact> contacts(const Capsule& capsule) = 0;
        virtual std::span<const ObjectId> overlaps(const OrientedBox& box) = 0;
    };

    /// Every colliding pair, ordered by the age of `a`, then of `b`.
    [[nodiscard]] std::span<const ObjectPair> pairs(const PairSearch& search = {}) &
    {
        return current<Interface>().pairs(search);
    }

    /// False if they are one object, or if the snapshot lacks either.
    [[nodiscard]] bool collide(ObjectId a, ObjectId b)
    {
        return current<Interface>().collide(a, b);
    }

    /// Writes the first surface that sweeps[i] touches to hits[i]. Its `distance` is the centre's
    /// travel, 0 if the shape touches from the start. Its `normal` points from `point`, which is on
    /// the surface, to the shape's axis.
    void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits)
    {
        require_one_each(sweeps.size(), hits.size());
        current<Interface>().sweep(sweeps, hits);
    }

    [[nodiscard]] std::optional<Hit> sweep(const Sweep& shape)
    {
        Hit hit;
        sweep({&shape, 1}, {&hit, 1});
        return hit ? std::optional(hit) : std::nullopt;
    }

    /// One for each object that it touches or lies in, at the nearest face; the oldest first.
    [[nodiscard]] std::span<const Contact> contacts(const Capsule& capsule) &
    {
        return current<Interface>().contacts(capsule);
    }

    /// The objects that it touches or lies in, the oldest first.
    [[nodiscard]] std::span<const ObjectId> overlaps(const OrientedBox& box) &
    {
        return current<Interface>().overlaps(box);
    }

    // These call `visit` with each shape's index and answer, all from one snapshot.

    void contacts(std::span<const Capsule> capsules,
                  FunctionRef<void(std::size_t, std::span<const Contact>)> visit)
    {
        auto& query = current<Interface>();
        for (std::size_t i = 0; i < capsules.size(); ++i) {
            visit(i, query.contacts(capsules[i]));
        }
    }

    void overlaps(std::span<const OrientedBox> boxes,
                  FunctionRef<void(std::size_t, std::span<const ObjectId>)> visit)
    {
        auto& query = current<Interface>();
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            visit(i, query.overlaps(boxes[i]));
        }
    }
};

} // namespace atrium
