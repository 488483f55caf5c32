#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include <atrium/material.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/ray_triangle.hpp>

// What RayShooting does with candidate triangles. A structure that finds candidates in its own way
// and offers them to these collectors gives the same answers as every other, bit for bit.

namespace atrium::toolkit {

/// A ray that can be traced, with a direction of unit length.
struct WorldRay {
    [[nodiscard]] static std::optional<WorldRay> from(const Ray& ray)
    {
        const Eigen::Vector3d direction = ray.direction.cast<double>();
        const double length = direction.norm();
        if (length > 0 && length < infinity && ray.max_distance >= 0 &&
            (ray.origin.array().abs() <= max_coordinate).all()) {
            return WorldRay{ray.origin.cast<double>(), direction / length};
        }
        return {};
    }

    Eigen::Vector3d origin;
    Eigen::Vector3d direction;
};

struct TriangleRef {
    const Object* object = nullptr;
    /// The object's part of that index.
    const MeshPart* mesh = nullptr;
    std::uint32_t part = 0;
    std::uint32_t triangle = 0;

    /// The lower wins a tie.
    [[nodiscard]] auto rank() const { return std::tuple(object->order, part, triangle); }
};

/// A ray meeting a triangle.
struct Contact {
    /// None if it is beyond `limit`, or the triangle is of air or has no area.
    [[nodiscard]] static std::optional<Contact> find(const LocalRay& ray, const TriangleRef& which,
                                                     const Corners& corners, float limit)
    {
        const Projection seen(ray, corners);
        if (!seen.touches()) {
            return {};
        }
        const Eigen::Vector3d normal = area_normal(corners);
        const auto distance = static_cast<float>(distance_to(ray, corners, normal, seen));
        if (distance < 0 || distance > limit || normal.squaredNorm() == 0) {
            return {};
        }
        const MaterialId material = which.object->material_of(*which.mesh, which.triangle);
        if (material == air_material) {
            return {};
        }
        return Contact{which, normal, seen.weights, distance + 0.0F, material};
    }

    [[nodiscard]] bool before(const Contact& other) const
    {
        return distance != other.distance ? distance < other.distance
                                          : which.rank() < other.which.rank();
    }

    [[nodiscard]] Hit describe(const WorldRay& ray) const
    {
        const Object& object = *which.object;
        const Eigen::Vector3d outward = object.inverse_linear.cast<double>().transpose() * normal;
        const double share = 1 / (weights[0] + weights[1] + weights[2]);
        return {.object = object.id,
                .user_data = object.user_data,
                .distance = distance,
                .point = (ray.origin + distance * ray.direction).cast<float>(),
                .normal = (outward * (1 / outward.norm())).cast<float>().array() + 0.0F,
                .u = static_cast<float>(weights[1] * share),
                .v = static_cast<float>(weights[2] * share),
                .part = which.part,
                .triangle = which.triangle,
                .material = material};
    }

    TriangleRef which;
    /// In the mesh's space, of any length.
    Eigen::Vector3d normal;
    std::array<double, 3> weights;
    float distance;
    MaterialId material;
};

// Each collector has a `limit`, beyond which it wants nothing, and takes contacts in any order and
// any number of times.

struct ClosestContact {
    Visit take(const Contact& contact)
    {
        if (!best || contact.before(*best)) {
            best = contact;
            limit = contact.distance;
        }
        return Visit::more;
    }

    float limit;
    std::optional<Contact> best{};
};

struct AnyContact {
    Visit take(const Contact& /*contact*/)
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
        contacts_.clear();
    }

    Visit take(const Contact& contact)
    {
        contacts_.push_back(contact);
        return Visit::more;
    }

    /// Nearest first, each crossing once. It lasts until the next call.
    [[nodiscard]] std::span<const Hit> describe(const WorldRay& ray);

    float limit = 0;

private:
    std::vector<Contact> contacts_;
    std::vector<Hit> hits_;
};

/// Answers RayShooting, given `trace(ray, world_ray, collector)`, which offers the collector every
/// contact within its limit.
template <class Trace>
void closest_hits(std::span<const Ray> rays, std::span<Hit> hits, const Trace& trace)
{
    for (std::size_t i = 0; i < rays.size(); ++i) {
        ClosestContact closest{rays[i].max_distance};
        const auto ray = WorldRay::from(rays[i]);
        if (ray) {
            trace(rays[i], *ray, closest);
        }
        hits[i] = closest.best ? closest.best->describe(*ray) : Hit{};
    }
}

template <class Trace>
void any_hits(std::span<const Ray> rays, std::span<bool> blocked, const Trace& trace)
{
    for (std::size_t i = 0; i < rays.size(); ++i) {
        AnyContact any{rays[i].max_distance};
        if (const auto ray = WorldRay::from(rays[i])) {
            trace(rays[i], *ray, any);
        }
        blocked[i] = any.found;
    }
}

template <class Trace>
[[nodiscard]] std::span<const Hit> all_hits(const Ray& ray, AllContacts& all, const Trace& trace)
{
    const auto world_ray = WorldRay::from(ray);
    if (!world_ray) {
        return {};
    }
    all.restart(ray.max_distance);
    trace(ray, *world_ray, all);
    return all.describe(*world_ray);
}

} // namespace atrium::toolkit
