#pragma once

/// @file
/// The query for ray casts.

#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// A ray in world space. One that is not finite, or has no direction, hits nothing.
struct Ray {
    /// Where it starts.
    Vec3 origin = Vec3::Zero();
    /// It need not be normalised: distances are in metres whatever its length.
    Vec3 direction = Vec3::Zero();
    /// Surfaces beyond this many metres are not hit.
    float max_distance = infinity;
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// An object that it passes through, such as the one that it starts in.
    ObjectId ignore{};
};

/// Finds the surfaces along rays. Rays hit both sides of a face, touching counts, and none slips
/// between triangles that share an edge. Ties go to the older object, and then to the lower
/// triangle. Batches are faster than single calls.
///
///     auto rays = world.query<atrium::RayShooting>();
///     if (const auto hit = rays.closest(origin, direction)) { use(hit->point); }
class RayShooting : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "RayShooting/1";

    /// What a plugin implements in order to answer RayShooting.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = RayShooting;
        /// Writes the first hit of `rays[i]`, or a null hit, to `hits[i]`. The sizes are equal.
        virtual void closest(std::span<const Ray> rays, std::span<Hit> hits) = 0;
        /// Writes whether `rays[i]` hits anything to `blocked[i]`. The sizes are equal.
        virtual void any(std::span<const Ray> rays, std::span<bool> blocked) = 0;
        /// Returns every crossing, nearest first, in storage that lasts until the next call.
        virtual std::span<const Hit> all(const Ray& ray) = 0;
    };

    /// Writes the first hit of `rays[i]` to `hits[i]`; a miss has a null object. Throws if the
    /// sizes differ.
    void closest(std::span<const Ray> rays, std::span<Hit> hits)
    {
        require_one_each(rays.size(), hits.size());
        current<Interface>().closest(rays, hits);
    }

    /// Returns the first hit of one ray, or nothing for a miss.
    [[nodiscard]] std::optional<Hit> closest(const Ray& ray)
    {
        std::optional<Hit> hit(std::in_place);
        current<Interface>().closest({&ray, 1}, {&*hit, 1});
        if (!hit->object) {
            hit.reset();
        }
        return hit;
    }

    /// Returns the first hit of a ray that sees every layer, or nothing for a miss.
    [[nodiscard]] std::optional<Hit> closest(const Vec3& origin, const Vec3& direction,
                                             float max_distance = infinity)
    {
        return closest({.origin = origin, .direction = direction, .max_distance = max_distance});
    }

    /// Writes whether `rays[i]` hits anything to `blocked[i]`, which is faster than finding out
    /// what. Throws if the sizes differ.
    void any(std::span<const Ray> rays, std::span<bool> blocked)
    {
        require_one_each(rays.size(), blocked.size());
        current<Interface>().any(rays, blocked);
    }

    /// Whether one ray hits anything, as for a line of sight.
    [[nodiscard]] bool any(const Ray& ray)
    {
        bool blocked = false;
        any({&ray, 1}, {&blocked, 1});
        return blocked;
    }

    /// Returns every surface that the ray crosses, nearest first. A crossing at an edge or a corner
    /// is listed once.
    [[nodiscard]] std::span<const Hit> all(const Ray& ray) &
    {
        return current<Interface>().all(ray);
    }
};

} // namespace atrium
