#include "obstacles.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/material.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>
#include <sound/transmission.hpp>

namespace atrium::sound::air {
namespace {

/// Matter that loses fewer decibels than this at 1 kHz is light. That takes in the built-in doors
/// and single glass, and leaves out the built-in walls.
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
    return sound::wall_loss_db(material, sound::mid_band, thickness) < light_db;
}

/// A ray from one end to the other, which stops just short of an end that may rest on a face.
ATRIUM_FLATTEN Ray ray_between(const Vec3& from, const Vec3& to, Resting resting)
{
    const float length = (to - from).norm();
    const float margin = std::min(toolkit::clearance(from) / 8, length / 4);
    const float start = resting.from ? margin : 0;
    const Vec3 direction = (to - from) / length;
    return {from + direction * start, direction, length - start - (resting.to ? margin : 0)};
}

/// Rejects boxes and triangles that cannot intersect a given triangle. It tests them against five
/// planes: both sides of the triangle's own, and one perpendicular plane through each edge.
class TriangleFilter {
public:
    TriangleFilter(const std::array<Vec3, 3>& corners, float margin)
    {
        const Vec3 normal = (precise(corners[1]) - precise(corners[0]))
                                .cross(precise(corners[2]) - precise(corners[0]))
                                .normalized()
                                .cast<float>();
        std::array<Vec3, 5> planes{normal, -normal};
        for (int i = 0; i < 3; ++i) {
            planes[2 + i] = (corners[(i + 1) % 3] - corners[i]).cross(normal).normalized();
        }
        for (int i = 0; i < 5; ++i) {
            const Vec3& n = planes[i];
            for (int axis = 0; axis < 3; ++axis) {
                normals_[axis][i] = n[axis];
            }
            limits_[i] =
                std::max({n.dot(corners[0]), n.dot(corners[1]), n.dot(corners[2])}) + margin;
        }
    }

    bool operator()(const Box& box) const
    {
        return passes([&](const Lanes& x, const Lanes& y, const Lanes& z) -> Lanes {
            return (x * box.min().x()).min(x * box.max().x()) +
                   (y * box.min().y()).min(y * box.max().y()) +
                   (z * box.min().z()).min(z * box.max().z());
        });
    }

    bool operator()(const std::array<Vec3, 3>& corners) const
    {
        return passes([&](const Lanes& x, const Lanes& y, const Lanes& z) -> Lanes {
            const auto height = [&](const Vec3& point) -> Lanes {
                return x * point.x() + y * point.y() + z * point.z();
            };
            return height(corners[0]).min(height(corners[1])).min(height(corners[2]));
        });
    }

private:
    /// One lane for each of the five planes, padded to eight.
    using Lanes = Eigen::Array<float, 8, 1>;

    template <class Lowest>
    bool passes(const Lowest& lowest) const
    {
        return (lowest(normals_[0], normals_[1], normals_[2]) - limits_).maxCoeff() <= 0;
    }

    std::array<Lanes, 3> normals_{Lanes::Zero(), Lanes::Zero(), Lanes::Zero()};
    Lanes limits_ = Lanes::Zero();
};

/// Sorts numbers, and drops those that repeat. A mesh's nearby triangles have nearby numbers, and
/// then marking them in a bitmap is several times faster than comparing them.
void sort_without_repeats(std::vector<std::uint64_t>& numbers)
{
    if (numbers.empty()) {
        return;
    }
    const auto [least, most] = std::ranges::minmax(numbers);
    const std::uint64_t words = (most - least) / 64 + 1;
    if (words > 16 * numbers.size()) {
        std::ranges::sort(numbers);
        numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
        return;
    }
    std::vector<std::uint64_t> marks(words);
    for (const std::uint64_t number : numbers) {
        marks[(number - least) / 64] |= std::uint64_t{1} << (number - least) % 64;
    }
    numbers.clear();
    for (std::uint64_t word = 0; word < words; ++word) {
        for (std::uint64_t left = marks[word]; left != 0; left &= left - 1) {
            numbers.push_back(least + 64 * word + std::countr_zero(left));
        }
    }
}

bool has_area_in(const Facet& facet, const Box& box)
{
    if (!box.intersects(facet.bounds)) {
        return false;
    }
    const Corners corners = facet.precise_corners();
    return !(corners[1] - corners[0]).cross(corners[2] - corners[0]).isZero(0) &&
           (std::ranges::any_of(facet.corners, [&](const Vec3& at) { return box.contains(at); }) ||
            toolkit::triangle_touches_box(corners, box));
}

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

bool Obstacles::blocks(const Object& object, MaterialId material) const
{
    return material != air_material && !(overlooks_walkers_ && walkers_.contains(object.id)) &&
           (passage_ == Passage::air || !is_light(geometry_->frame(), object, material));
}

bool Obstacles::blocks(const Hit& hit, const Ignored& ignored) const
{
    return hit.object != ignored[0] && hit.object != ignored[1] &&
           !(overlooks_walkers_ && walkers_.contains(hit.object)) &&
           (passage_ == Passage::air || blocks(*geometry_->frame().find(hit.object), hit.material));
}

bool Obstacles::is_free(const Vec3& from, const Vec3& to, const Ignored& ignored, Resting resting)
{
    return !hits_a_face(from, to, ignored, resting) &&
           (leaks_.empty() || !repeats_a_leak(from, to, ignored));
}

bool Obstacles::hits_a_face(const Vec3& from, const Vec3& to, const Ignored& ignored,
                            Resting resting)
{
    if (passage_ == Passage::air && !overlooks_walkers_ && (!ignored[0] || !ignored[1])) {
        Ray ray = ray_between(from, to, resting);
        ray.ignore = std::max(ignored[0], ignored[1], [](auto a, auto b) { return !a && b; });
        ++work_;
        return rays_.any(ray);
    }
    return first_hit(from, to, ignored, resting).has_value();
}

std::optional<Hit> Obstacles::first_hit(const Vec3& from, const Vec3& to, const Ignored& ignored,
                                        Resting resting)
{
    const Ray ray = ray_between(from, to, resting);
    work_ += 2;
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

bool Obstacles::is_behind_a_face(const Vec3& point, const Vec3& toward)
{
    const auto hit = first_hit(point, point + (toward - point) * 1.01F);
    if (!hit || hit->normal.dot(toward - point) <= 0) {
        return false;
    }
    const Object& object = *geometry_->frame().find(hit->object);
    return object.solid && object.mesh.closed() && passage_ == Passage::air;
}

bool Obstacles::any_touches(const Box& box) const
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

ATRIUM_FLATTEN void Obstacles::find_facets(const Box& box, std::vector<Facet>& facets)
{
    facets.clear();
    std::vector<const Object*> objects;
    std::vector<std::uint64_t> names;
    toolkit::find_objects(*geometry_, Probe::around(box), objects);
    for (const Object* object : objects) {
        names.clear();
        const auto note = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
            for (const std::uint32_t triangle : triangles) {
                names.push_back(std::uint64_t{part} << 32U | triangle);
            }
            return Visit::more;
        };
        geometry_->visit_triangles(*object, toolkit::local_probe(*object, Probe::around(box)),
                                   note);
        sort_without_repeats(names);

        const bool one_sided = object->solid && object->mesh.closed();
        const bool mirrored = object->mirrored();
        const auto parts = object->mesh.parts();
        std::optional<MaterialId> judged;
        bool is_blocking = false;
        for (const std::uint64_t name : names) {
            const MeshPart& part = *parts[name >> 32U];
            const auto triangle = static_cast<std::uint32_t>(name);
            if (const MaterialId material = object->material_of(part, triangle);
                material != judged) {
                judged = material;
                is_blocking = blocks(*object, material);
            }
            const auto [a, b, c] = part.corners(triangle);
            const std::array corners{object->to_world(a), object->to_world(mirrored ? c : b),
                                     object->to_world(mirrored ? b : c)};
            const Facet facet{corners, toolkit::bounds_of(corners), one_sided};
            if (is_blocking && has_area_in(facet, box)) {
                facets.push_back(facet);
            }
        }
    }
    work_ += 10 + facets.size() / 3;
}

Corners Obstacles::corners_of(const Hit& hit) const
{
    const Object& object = *geometry_->frame().find(hit.object);
    return toolkit::world_triangle(object, *object.mesh.parts()[hit.part], hit.triangle);
}

void Obstacles::visit_near(const std::array<Vec3, 3>& triangle, float reach, const Ignored& ignored,
                           FunctionRef<void(const Corners&)> visit) const
{
    const float touching = reach + toolkit::clearance(triangle[1]) / 10;
    const auto search = [](const std::array<Vec3, 3>& corners, float least_margin,
                           const auto& traverse) {
        const Box bounds = toolkit::bounds_of(corners);
        const float margin = 1e-5F * toolkit::magnitudes(bounds).maxCoeff() + least_margin;
        const TriangleFilter filter(corners, margin);
        const FunctionRef<bool(const Box&)> wanted(filter);
        Probe probe = Probe::around(toolkit::grown(bounds, Vec3::Constant(margin)));
        probe.wanted = &wanted;
        return traverse(probe, filter);
    };
    const auto visit_object = [&](const Object& object) {
        if (object.id == ignored[0] || object.id == ignored[1]) {
            return Visit::more;
        }
        const auto visit_mesh = [&](const Probe& probe, const TriangleFilter& filter) {
            const auto visit_part = [&](std::uint32_t index, std::span<const std::uint32_t> found) {
                const MeshPart& part = *object.mesh.parts()[index];
                for (const std::uint32_t each : found) {
                    if (filter(part.corners(each)) &&
                        blocks(object, object.material_of(part, each))) {
                        visit(toolkit::world_triangle(object, part, each));
                    }
                }
                return Visit::more;
            };
            return geometry_->visit_triangles(object, probe, visit_part);
        };
        return search({object.to_local(triangle[0]), object.to_local(triangle[1]),
                       object.to_local(triangle[2])},
                      touching / object.scale.cwiseAbs().minCoeff(), visit_mesh);
    };
    search(triangle, touching, [&](const Probe& probe, const TriangleFilter& /*filter*/) {
        return geometry_->visit_objects(probe, visit_object);
    });
}

} // namespace atrium::sound::air
