#include "space.hpp"

#include <algorithm>

#include <atrium/material.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

namespace atrium::air {
namespace {

constexpr float light_db = 35;
constexpr std::size_t triangles_of_a_box = 12;

bool is_light(const Frame& frame, const Object& object, MaterialId id)
{
    const auto& material = frame.resource<Material>(id);
    float thickness = material.thickness;
    if (object.solid && object.mesh.triangle_count() == triangles_of_a_box &&
        object.mesh.closed() && !object.mesh.faces_inward()) {
        thickness = object.mesh.bounds().sizes().cwiseProduct(object.scale).cwiseAbs().minCoeff();
    }
    return toolkit::wall_loss_db(material, 1, thickness) < light_db;
}

/// From just after one end to just before the other.
Ray ray_between(const Vec3& from, const Vec3& to)
{
    const float length = (to - from).norm();
    const float margin = std::min(toolkit::clearance(from) / 8, length / 4);
    const Vec3 direction = (to - from) / length;
    return {from + direction * margin, direction, length - 2 * margin};
}

/// Tells whether a box may meet a triangle, by the triangle's plane and those upright on its edges.
class TriangleFilter {
public:
    TriangleFilter(const std::array<Vec3, 3>& corners, float margin)
    {
        const Vec3 normal = (precise(corners[1]) - precise(corners[0]))
                                .cross(precise(corners[2]) - precise(corners[0]))
                                .normalized()
                                .cast<float>();
        normals_ = {normal, -normal};
        for (int i = 0; i < 3; ++i) {
            normals_[2 + i] = (corners[(i + 1) % 3] - corners[i]).cross(normal).normalized();
        }
        for (std::size_t i = 0; i < normals_.size(); ++i) {
            const Vec3& n = normals_[i];
            limits_[i] =
                std::max({n.dot(corners[0]), n.dot(corners[1]), n.dot(corners[2])}) + margin;
        }
    }

    bool operator()(const Box& box) const
    {
        for (std::size_t i = 0; i < normals_.size(); ++i) {
            const Vec3& n = normals_[i];
            if (n.cwiseProduct(box.min()).cwiseMin(n.cwiseProduct(box.max())).sum() > limits_[i]) {
                return false;
            }
        }
        return true;
    }

private:
    std::array<Vec3, 5> normals_;
    std::array<float, 5> limits_{};
};

} // namespace

bool has_light_faces(const Frame& frame, const Object& object)
{
    std::optional<MaterialId> last;
    for (const auto& part : object.mesh.parts()) {
        for (std::uint32_t i = 0; i < std::max<std::size_t>(part->materials.size(), 1); ++i) {
            const MaterialId material = object.material_of(*part, i);
            if (material != last && material != air_material && is_light(frame, object, material)) {
                return true;
            }
            last = material;
        }
    }
    return false;
}

bool Space::blocks(const Object& object, MaterialId material) const
{
    return material != air_material &&
           (passage_ == Passage::air || !is_light(geometry_->frame(), object, material));
}

bool Space::blocks(const Hit& hit, const Ignored& ignored) const
{
    return hit.object != ignored[0] && hit.object != ignored[1] &&
           (passage_ == Passage::air || blocks(*geometry_->frame().find(hit.object), hit.material));
}

bool Space::is_free(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    if (passage_ == Passage::air && (!ignored[0] || !ignored[1])) {
        Ray ray = ray_between(from, to);
        ray.ignore = std::max(ignored[0], ignored[1], [](auto a, auto b) { return !a && b; });
        return !rays_.any(ray);
    }
    return !first_hit(from, to, ignored);
}

std::optional<Hit> Space::first_hit(const Vec3& from, const Vec3& to, const Ignored& ignored)
{
    const Ray ray = ray_between(from, to);
    if (auto hit = rays_.closest(ray); !hit || blocks(*hit, ignored)) {
        return hit;
    }
    for (const Hit& hit : rays_.all(ray)) {
        if (blocks(hit, ignored)) {
            return hit;
        }
    }
    return std::nullopt;
}

bool Space::is_behind_a_face(const Vec3& point, const Vec3& toward)
{
    const auto hit = first_hit(point, point + (toward - point) * 1.01F);
    if (!hit || hit->normal.dot(toward - point) <= 0) {
        return false;
    }
    const Object& object = *geometry_->frame().find(hit->object);
    return object.solid && object.mesh.closed() && passage_ == Passage::air;
}

bool Space::any_touches(const Box& box) const
{
    const Probe probe = Probe::around(box);
    return geometry_->visit_objects(probe, [&](const Object& object) {
        const auto visit = [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
            const MeshPart& part = *object.mesh.parts()[index];
            const auto touches = [&](std::uint32_t triangle) {
                return toolkit::triangle_touches_box(
                           toolkit::world_triangle(object, part, triangle), box) &&
                       blocks(object, object.material_of(part, triangle));
            };
            return std::ranges::any_of(triangles, touches) ? Visit::stop : Visit::more;
        };
        return geometry_->visit_triangles(object, toolkit::local_probe(object, probe), visit);
    }) == Visit::stop;
}

void Space::find_facets(const Box& box, std::vector<Facet>& facets) const
{
    facets.clear();
    std::vector<const Object*> objects;
    std::vector<toolkit::WorldTriangle> triangles;
    toolkit::find_objects(*geometry_, Probe::around(box), objects);
    for (const Object* object : objects) {
        triangles.clear();
        toolkit::find_triangles(*geometry_, *object, box, triangles);
        const bool one_sided = object->solid && object->mesh.closed();
        for (const toolkit::WorldTriangle& triangle : triangles) {
            const auto& [a, b, c] = triangle.corners;
            const Corners corners{precise(a), precise(b), precise(c)};
            const Point normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            if (normal.squaredNorm() > 0 && blocks(*object, triangle.material)) {
                facets.push_back({corners, normal.normalized(), one_sided});
            }
        }
    }
}

void Space::visit_near(const std::array<Vec3, 3>& triangle, const Ignored& ignored,
                       FunctionRef<void(const Corners&)> visit) const
{
    const auto search = [](const std::array<Vec3, 3>& corners, const auto& traverse) {
        const Box bounds = toolkit::bounds_of(corners);
        const float margin = 1e-5F * toolkit::magnitudes(bounds).maxCoeff();
        const TriangleFilter filter(corners, margin);
        const FunctionRef<bool(const Box&)> wanted(filter);
        Probe probe = Probe::around(toolkit::grown(bounds, Vec3::Constant(margin)));
        probe.wanted = &wanted;
        return traverse(probe);
    };
    const auto visit_object = [&](const Object& object) {
        const auto visit_part = [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
            const MeshPart& part = *object.mesh.parts()[index];
            for (const std::uint32_t each : triangles) {
                if (blocks(object, object.material_of(part, each))) {
                    visit(toolkit::world_triangle(object, part, each));
                }
            }
            return Visit::more;
        };
        if (object.id == ignored[0] || object.id == ignored[1]) {
            return Visit::more;
        }
        return search({object.to_local(triangle[0]), object.to_local(triangle[1]),
                       object.to_local(triangle[2])},
                      [&](const Probe& probe) {
                          return geometry_->visit_triangles(object, probe, visit_part);
                      });
    };
    search(triangle,
           [&](const Probe& probe) { return geometry_->visit_objects(probe, visit_object); });
}

} // namespace atrium::air
