#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// A ray that is not finite, or has no direction, hits nothing.
struct Ray {
    Vec3 origin = Vec3::Zero();
    /// Of any length.
    Vec3 direction = Vec3::Zero();
    float max_distance = infinity;
    LayerMask layers = all_layers;
    /// An object that this ray passes through, such as the one that it starts in.
    ObjectId ignore{};
};

/// Finds the surfaces along rays. Rays hit both sides of a face, touching counts, and none slips
/// between triangles that share an edge. Ties go to the older object, then to the lower triangle.
class RayShooting : public QueryHandle {
public:
    static constexpr std::string_view id = "RayShooting/1";

    class Interface : public Query {
    public:
        using Type = RayShooting;
        virtual void closest(std::span<const Ray> rays, std::span<Hit> hits) = 0;
        virtual void any(std::span<const Ray> rays, std::span<bool> blocked) = 0;
        virtual std::span<const Hit> all(const Ray& ray) = 0;
    };

    /// Writes the first hit of rays[i] to hits[i].
    void closest(std::span<const Ray> rays, std::span<Hit> hits)
    {
        require_one_each(rays.size(), hits.size());
        current<Interface>().closest(rays, hits);
    }

    [[nodiscard]] std::optional<Hit> closest(const Ray& ray)
    {
        std::optional<Hit> hit(std::in_place);
        current<Interface>().closest({&ray, 1}, {&*hit, 1});
        if (!hit->object) {
            hit.reset();
        }
        return hit;
    }

    [[nodiscard]] std::optional<Hit> closest(const Vec3& origin, const Vec3& direction,
                                             float max_distance = infinity)
    {
        return closest({.origin = origin, .direction = direction, .max_distance = max_distance});
    }

    /// Writes whether rays[i] hits anything to blocked[i], which is faster than finding what.
    void any(std::span<const Ray> rays, std::span<bool> blocked)
    {
        require_one_each(rays.size(), blocked.size());
        current<Interface>().any(rays, blocked);
    }

    [[nodiscard]] bool any(const Ray& ray)
    {
        bool blocked = false;
        any({&ray, 1}, {&blocked, 1});
        return blocked;
    }

    /// Every crossing, nearest first. One at an edge or a corner is listed once.
    [[nodiscard]] std::span<const Hit> all(const Ray& ray) &
    {
        return current<Interface>().all(ray);
    }
};

} // namespace atrium
