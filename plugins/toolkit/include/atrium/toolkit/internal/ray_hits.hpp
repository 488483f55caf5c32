#pragma once

#include <cstring>
#include <optional>
#include <tuple>
#include <vector>

#include <atrium/material.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

// What RayShooting does with candidate triangles. A structure that finds candidates in its own way
// and offers them to these collectors gives the same answers as every other, bit for bit.

namespace atrium::toolkit {

/// A ray that can be traced. Its direction keeps the caller's very proportions, and nothing has to
/// wait for it to be normalised.
struct WorldRay {
    explicit WorldRay(const Ray& ray)
        : origin(ray.origin.x(), ray.origin.y(), ray.origin.z()),
          direction(ray.direction.x(), ray.direction.y(), ray.direction.z()),
          length(ray.direction.norm())
    {
        if (length < 1e-3F || length > 1e3F) [[unlikely]] {
            direction = rounded(precise(direction) / precise(direction).norm());
            length = direction.norm();
        }
        valid = length > 0 && ray.max_distance >= 0 &&
                ray.origin.squaredNorm() <= 3 * max_coordinate * max_coordinate;
    }

    [[nodiscard]] Line line() const { return {precise(origin), precise(direction)}; }

    [[nodiscard]] ShearedRay in(const Object& object) const
    {
        return object.only_moved ? ShearedRay(origin - object.position, direction)
                                 : ShearedRay(line().in(object));
    }

    /// Searches along this ray in metres, given its origin and direction in some space.
    [[nodiscard]] Probe probe(const Vec3& from, const Vec3& along, float limit) const
    {
        return {from, along / length, limit};
    }

    Vec3 origin;
    Vec3 direction;
    /// Of the direction, precisely enough for boxes.
    float length;
    bool valid;
};

inline const Hit miss{};

/// As one block. Assignment goes number by number, for Eigen's sake.
inline void copy(const Hit& from, Hit& to)
{
    std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(Hit));
}

struct TriangleRef {
    const Object* object = nullptr;
    /// The object's part of that index.
    const MeshPart* mesh = nullptr;
    std::uint32_t part = 0;
    std::uint32_t triangle = 0;

    /// The lower wins a tie.
    [[nodiscard]] auto rank() const { return std::tuple(object->order, part, triangle); }
};

/// Fills in what all hits on a triangle have in common. `normal` is its area_normal.
inline void describe_face(const TriangleRef& which, const Eigen::Vector3d& normal,
                          MaterialId material, Hit& hit)
{
    const Object& object = *which.object;
    const Eigen::Vector3d outward =
        object.only_moved ? normal : times(object.inverse_linear.transpose(), normal);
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

/// A ray meeting a triangle.
struct RayContact {
    /// None if it is beyond `limit`, or the triangle is of air or has no area.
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
        const Line line = world.line();
        const double steps = distance_to(line.in(*which.object), corners, normal, seen);
        const auto distance =
            static_cast<float>(steps * std::sqrt(dot(line.direction, line.direction)));
        if (distance < 0 || distance > limit || dot(normal, normal) == 0) {
            return {};
        }
        const MaterialId material = which.object->material_of(*which.mesh, which.triangle);
        if (material == air_material) {
            return {};
        }
        return RayContact{which, normal, seen.weights, steps, distance + 0.0F, material};
    }

    /// In place, since a copy of what was just written stalls.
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
    /// In the mesh's space, of any length.
    Eigen::Vector3d normal;
    std::array<double, 3> weights;
    /// How far it is in lengths of the ray's direction, and in metres.
    double steps;
    float distance;
    MaterialId material;
};

// Each collector has a `limit`, beyond which it wants nothing, and takes contacts in any order and
// any number of times. It calls `fill(contact)` only for one that it keeps.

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

    /// Nearest first, each crossing once. It lasts until the next call.
    [[nodiscard]] std::span<const Hit> describe(const WorldRay& ray);

    float limit = 0;

private:
    void grow();
    void sort();

    std::size_t count_ = 0;
    /// These are of one size, which never shrinks.
    std::vector<RayContact> contacts_;
    std::vector<const RayContact*> order_;
    std::vector<Hit> hits_;
};

/// For one that is within the collector's limit.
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
