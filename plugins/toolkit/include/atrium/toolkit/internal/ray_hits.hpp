#pragma once

#include <cstring>
#include <optional>
#include <tuple>
#include <vector>

#include <atrium/material.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

// Turns candidate triangles into RayShooting's answers. A structure may find candidates in its own
// way. If it gives them to the collectors here, its answers equal every other structure's, bit for
// bit.

namespace atrium::toolkit {

/// A caller's ray, checked and ready to trace. Its direction is not normalised unless it is very
/// long or very short. That keeps the caller's exact proportions, and saves waiting for a square
/// root.
struct WorldRay {
    explicit WorldRay(const Ray& ray)
        : origin(ray.origin.x(), ray.origin.y(), ray.origin.z()),
          direction(ray.direction.x(), ray.direction.y(), ray.direction.z()),
          length(ray.direction.norm())
    {
        valid = ray.max_distance >= 0 &&
                ray.origin.squaredNorm() <= 3 * max_coordinate * max_coordinate;
        if (length < 1e-3F || length > 1e3F || std::isnan(length)) [[unlikely]] {
            direction = rounded(precise(direction) / precise(direction).norm());
            length = direction.norm();
            valid = valid && length > 0;
        }
    }

    [[nodiscard]] Line line() const { return {precise(origin), precise(direction)}; }

    /// A distance, given in multiples of the direction. Adding zero turns -0 into 0.
    [[nodiscard]] float metres(double steps) const
    {
        return static_cast<float>(steps * std::sqrt(dot(precise(direction), precise(direction)))) +
               0.0F;
    }

    [[nodiscard]] ShearedRay in(const Object& object) const
    {
        return object.only_moved ? ShearedRay(origin - object.position, direction)
                                 : ShearedRay(line().in(object));
    }

    /// A probe along this ray that measures in world metres, given the ray's origin and direction
    /// in some space.
    [[nodiscard]] Probe probe(const Vec3& from, const Vec3& along, float limit) const
    {
        return {from, along / length, limit};
    }

    Vec3 origin;
    Vec3 direction;
    /// The direction's length, which is precise enough for tests of boxes.
    float length;
    bool valid;
};

inline const Hit miss{};

/// Copies a hit as one block of memory. Assignment would copy each of Eigen's numbers on its own.
inline void copy(const Hit& from, Hit& to)
{
    std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(Hit));
}

struct TriangleRef {
    const Object* object = nullptr;
    /// The part of the object's mesh whose index is `part`.
    const MeshPart* mesh = nullptr;
    std::uint32_t part = 0;
    std::uint32_t triangle = 0;

    /// Of two hits at one distance, that with the lower rank wins.
    [[nodiscard]] auto rank() const { return std::tuple(object->order, part, triangle); }
};

/// Fills in what all hits on a triangle have in common. `normal` is its area_normal.
inline void describe_face(const TriangleRef& which, const Eigen::Vector3d& normal,
                          MaterialId material, Hit& hit)
{
    const Object& object = *which.object;
    const Eigen::Vector3d outward =
        object.only_moved ? normal : InverseLinear(object).normal_to_world(normal);
    const double scale = 1 / std::sqrt(dot(outward, outward));
    hit.object = object.id;
    hit.user_data = object.user_data;
    // Adding zero turns -0 into 0.
    hit.normal.x() = static_cast<float>(outward.x() * scale) + 0.0F;
    hit.normal.y() = static_cast<float>(outward.y() * scale) + 0.0F;
    hit.normal.z() = static_cast<float>(outward.z() * scale) + 0.0F;
    hit.part = which.part;
    hit.triangle = which.triangle;
    hit.material = material;
}

/// The intersection of a ray and a triangle.
struct RayContact {
    /// Returns nothing if the ray misses, the hit is beyond `limit`, or the triangle is of air or
    /// has no area.
    [[nodiscard]] static std::optional<RayContact> find(const WorldRay& world,
                                                        const ShearedRay& ray,
                                                        const TriangleRef& which,
                                                        const Corners& corners, float limit)
    {
        const Projection seen(ray, corners);
        if (!seen.touches()) {
            return {};
        }
        const Eigen::Vector3d normal = area_normal(corners);
        const double steps = distance_to(world.line().in(*which.object), corners, normal, seen);
        const float distance = world.metres(steps);
        if (distance < 0 || distance > limit || dot(normal, normal) == 0) {
            return {};
        }
        const MaterialId material = which.object->material_of(*which.mesh, which.triangle);
        if (material == air_material) {
            return {};
        }
        return RayContact{which, normal, seen.weights, steps, distance, material};
    }

    /// Writes the hit in place, since copying values that were just written stalls the processor.
    void describe(const WorldRay& ray, Hit& hit) const
    {
        describe_face(which, normal, material, hit);
        const double share = 1 / (weights[0] + weights[1] + weights[2]);
        hit.distance = distance;
        hit.point = ray.line().point_at(steps);
        hit.u = static_cast<float>(weights[1] * share) + 0.0F;
        hit.v = static_cast<float>(weights[2] * share) + 0.0F;
    }

    TriangleRef which;
    /// The triangle's normal in the mesh's space, of any length.
    Eigen::Vector3d normal;
    std::array<double, 3> weights;
    /// The distance in multiples of the ray's direction. `distance` is the same in metres.
    double steps;
    float distance;
    MaterialId material;
};

// A collector gathers one ray's contacts: the closest, any, or all. It has a `limit`, beyond which
// it wants nothing. Its `take` accepts contacts in any order and any number of times, and calls
// `fill(contact)` only for one that it keeps.

struct ClosestContact {
    explicit ClosestContact(float max_distance) : limit(max_distance) {}

    template <class Fill>
    Visit take(float distance, const Object* object, std::uint32_t part, std::uint32_t triangle,
               const Fill& fill)
    {
        if (distance < limit || !found ||
            TriangleRef{object, nullptr, part, triangle}.rank() < best.which.rank()) {
            fill(best);
            limit = distance;
            found = true;
        }
        return Visit::more;
    }

    void answer(const WorldRay& ray, Hit& hit) const
    {
        if (found) {
            best.describe(ray, hit);
        } else {
            copy(miss, hit);
        }
    }

    float limit;
    bool found = false;
    RayContact best;
};

struct AnyContact {
    template <class... Unused>
    Visit take(const Unused&... /*contact*/)
    {
        found = true;
        return Visit::stop;
    }

    float limit;
    bool found = false;
};

class AllContacts {
public:
    void restart(float max_distance)
    {
        limit = max_distance;
        count_ = 0;
    }

    template <class Fill>
    Visit take(float /*distance*/, const Object* /*object*/, std::uint32_t /*part*/,
               std::uint32_t /*triangle*/, const Fill& fill)
    {
        if (count_ == contacts_.size()) [[unlikely]] {
            grow();
        }
        fill(contacts_[count_++]);
        return Visit::more;
    }

    /// Returns the hits nearest first. A crossing of an edge that triangles share is listed once.
    /// The span lasts until the next call.
    [[nodiscard]] std::span<const Hit> describe(const WorldRay& ray);

    float limit = 0;

private:
    void grow();
    void sort();

    std::size_t count_ = 0;
    /// These three have the same size, which never shrinks.
    std::vector<RayContact> contacts_;
    std::vector<const RayContact*> order_;
    std::vector<Hit> hits_;
};

/// Gives a collector a contact, which must be within its limit.
template <class Collector>
Visit take(const RayContact& contact, Collector& collector)
{
    const TriangleRef& which = contact.which;
    return collector.take(contact.distance, which.object, which.part, which.triangle,
                          [&](RayContact& kept) { kept = contact; });
}

/// Answers RayShooting, given `trace(ray, world_ray, collector)`, which offers the collector every
/// contact within its limit.
template <class Trace>
void closest_hits(std::span<const Ray> rays, std::span<Hit> hits, const Trace& trace)
{
    for (std::size_t i = 0; i < rays.size(); ++i) {
        ClosestContact closest(rays[i].max_distance);
        const WorldRay ray(rays[i]);
        if (ray.valid) {
            trace(rays[i], ray, closest);
        }
        closest.answer(ray, hits[i]);
    }
}

template <class Trace>
void any_hits(std::span<const Ray> rays, std::span<bool> blocked, const Trace& trace)
{
    for (std::size_t i = 0; i < rays.size(); ++i) {
        AnyContact any{rays[i].max_distance};
        if (const WorldRay ray(rays[i]); ray.valid) {
            trace(rays[i], ray, any);
        }
        blocked[i] = any.found;
    }
}

template <class Trace>
[[nodiscard]] std::span<const Hit> all_hits(const Ray& ray, AllContacts& all, const Trace& trace)
{
    all.restart(ray.max_distance);
    const WorldRay world_ray(ray);
    if (world_ray.valid) {
        trace(ray, world_ray, all);
    }
    return all.describe(world_ray);
}

} // namespace atrium::toolkit
