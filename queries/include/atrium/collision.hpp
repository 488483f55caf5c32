#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>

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
    /// Both objects must be on one of these.
    LayerMask layers = all_layers;
};

struct SphereSweep {
    Vec3 from = Vec3::Zero();
    Vec3 to = Vec3::Zero();
    float radius = 0;
    LayerMask layers = all_layers;
    /// An object that the sphere passes through, such as the one that it stands for.
    ObjectId ignore{};
};

/// Finds what touches, exact to the triangle. Two objects collide when their surfaces touch, or
/// when one lies in the other's matter.
class Collision : public QueryHandle {
public:
    static constexpr std::string_view id = "Collision/1";

    class Interface : public Query {
    public:
        using Type = Collision;
        virtual std::span<const ObjectPair> pairs(const PairSearch& search) = 0;
        virtual bool collide(ObjectId a, ObjectId b) = 0;
        virtual void sweep(std::span<const SphereSweep> sweeps, std::span<Hit> hits) = 0;
    };

    /// Every colliding pair, ordered by the age of `a`, then of `b`.
    [[nodiscard]] std::span<const ObjectPair> pairs(const PairSearch& search = {})
    {
        return current<Interface>().pairs(search);
    }

    /// False if they are one object, or if the snapshot lacks either.
    [[nodiscard]] bool collide(ObjectId a, ObjectId b)
    {
        return current<Interface>().collide(a, b);
    }

    /// Writes the first surface that sweeps[i] touches to hits[i]. Its `distance` is the centre's
    /// travel, 0 if the sphere touches from the start. Its `normal` points from `point`, which is
    /// on the surface, to the centre.
    void sweep(std::span<const SphereSweep> sweeps, std::span<Hit> hits)
    {
        require_one_each(sweeps.size(), hits.size());
        current<Interface>().sweep(sweeps, hits);
    }

    [[nodiscard]] std::optional<Hit> sweep(const SphereSweep& sphere)
    {
        Hit hit;
        sweep({&sphere, 1}, {&hit, 1});
        return hit ? std::optional(hit) : std::nullopt;
    }
};

} // namespace atrium
