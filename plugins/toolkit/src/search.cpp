#include <atrium/toolkit/search.hpp>

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

namespace atrium::toolkit {

bool is_air(const Object& object)
{
    return std::ranges::all_of(object.mesh.parts(), [&](const auto& part) {
        if (part->materials.empty()) {
            return object.material == air_material;
        }
        return std::ranges::all_of(part->materials, [&](MaterialId own) {
            return (own == object_material ? object.material : own) == air_material;
        });
    });
}

ATRIUM_FLATTEN Probe local_probe(const Object& object, const Probe& world)
{
    const Eigen::Matrix3d inverse = object.inverse_linear();
    const Eigen::Vector3d offset = world.origin.cast<double>() - object.position.cast<double>();
    // A caller's corners in world space are rounded, by more the farther out all of this lies.
    const float rounding =
        (magnitudes(object.bounds).maxCoeff() + object.position.cwiseAbs().maxCoeff() +
         world.origin.cwiseAbs().maxCoeff()) *
        position_margin;
    const Vec3 half_size = (world.half_size.array() + rounding).min(1e19F);
    return {.origin = (inverse * offset).cast<float>(),
            .direction = (inverse * world.direction.cast<double>()).cast<float>(),
            .limit = world.limit,
            .half_size = inverse.cast<float>().cwiseAbs() * half_size};
}

void find_objects(const Traversal& geometry, const Probe& probe, std::vector<const Object*>& found)
{
    found.clear();
    geometry.visit_objects(probe, [&](const Object& object) {
        found.push_back(&object);
        return Visit::more;
    });
    std::ranges::sort(found, {}, &Object::order);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

void find_triangles(const Traversal& geometry, const Object& object, const Box& box,
                    std::vector<WorldTriangle>& found)
{
    const auto start = static_cast<std::ptrdiff_t>(found.size());
    const auto parts = object.mesh.parts();
    const bool mirrored = object.mirrored();
    const auto keep_touching = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
        for (const std::uint32_t triangle : triangles) {
            std::array<Vec3, 3> corners = parts[part]->corners(triangle);
            for (Vec3& corner : corners) {
                corner = object.to_world(corner);
            }
            const Box bounds = bounds_of(corners);
            if (!box.contains(bounds) &&
                !(box.intersects(bounds) &&
                  triangle_touches_box({corners[0].cast<double>(), corners[1].cast<double>(),
                                        corners[2].cast<double>()},
                                       box.intersection(padded(bounds))))) {
                continue;
            }
            if (mirrored) {
                std::swap(corners[1], corners[2]);
            }
            found.push_back({corners, part, triangle, object.material_of(*parts[part], triangle)});
        }
        return Visit::more;
    };
    const Box searched = box.intersection(padded_bounds(object));
    if (object.bounds.isEmpty() || searched.isEmpty()) {
        return;
    }
    geometry.visit_triangles(object, local_probe(object, Probe::around(searched)), keep_touching);

    const auto name = [](const WorldTriangle& each) { return std::pair(each.part, each.triangle); };
    std::ranges::sort(found.begin() + start, found.end(), {}, name);
    found.erase(std::ranges::unique(found.begin() + start, found.end(), {}, name).begin(),
                found.end());
}

} // namespace atrium::toolkit
