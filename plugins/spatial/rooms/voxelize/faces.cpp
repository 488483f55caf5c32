#include "faces.hpp"

#include <algorithm>
#include <optional>

#include <atrium/toolkit/internal/ray_triangle.hpp>

#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

/// Returns nothing for a triangle without area.
ATRIUM_FLATTEN std::optional<LatticeFace> face_of(const Lattice& lattice, const Object& object,
                                                  const std::array<Vec3, 3>& corners,
                                                  MaterialId material)
{
    const Point a = lattice.from_world(corners[0]);
    const Point b = lattice.from_world(corners[1]);
    const Point c = lattice.from_world(corners[2]);
    const Point normal = (b - a).cross(c - a);
    if (normal.squaredNorm() == 0) {
        return std::nullopt;
    }
    const Extent bounds = Extent(a).extend(b).extend(c);
    const double farthest = bounds.max().cwiseMax(-bounds.min()).maxCoeff();
    const double rounding = 2 * std::numeric_limits<float>::epsilon() * (farthest + 1);
    return LatticeFace{.corners = {a, b, c},
                       .normal = normal.normalized(),
                       .bounds = bounds,
                       .slack = std::min(rounding, (brick_margin - 1) / 2),
                       .object = &object,
                       .air = material == air_material,
                       .material = material};
}

ATRIUM_FLATTEN std::array<Vec3, 3> placed_corners(const Object& object, const MeshPart& part,
                                                  std::uint32_t triangle)
{
    std::array<Vec3, 3> corners = part.corners(triangle);
    for (Vec3& corner : corners) {
        corner = object.to_world(corner);
    }
    if (object.mirrored()) {
        std::swap(corners[1], corners[2]);
    }
    return corners;
}

/// Whether a probe whose limit is 1 stays on one side of a triangle's plane. That is true of most
/// candidates, and this test costs far less than converting them to faces.
bool stays_clear(const Probe& probe, const std::array<Vec3, 3>& corners)
{
    const Eigen::Vector3d normal = toolkit::area_normal(corners);
    const double travel = normal.dot(probe.direction.cast<double>()) / 2;
    const double middle =
        normal.dot(probe.origin.cast<double>() - corners[0].cast<double>()) + travel;
    return std::abs(middle) >
           std::abs(travel) + normal.cwiseAbs().dot(probe.half_size.cast<double>());
}

} // namespace

std::pair<double, double> LatticeFace::range_within(const Extent& window, int axis) const
{
    const double low = bounds.min()[axis];
    const double high = bounds.max()[axis];
    if (std::abs(normal[axis]) < 1e-6 || window.contains(bounds)) {
        return {low, high};
    }
    const Extent part = bounds.intersection(window);
    Point middle = part.center();
    Point half = part.sizes().cwiseMax(0) / 2;
    middle[axis] = half[axis] = 0;
    const double depth = -height_of(middle) / normal[axis];
    const double spread = normal.cwiseAbs().dot(half) / std::abs(normal[axis]);
    return {std::clamp(depth - spread, low, high), std::clamp(depth + spread, low, high)};
}

ATRIUM_FLATTEN bool LatticeFace::cuts(const Point& from, const Point& to) const
{
    const double start = height_of(from);
    const double end = height_of(to);
    if ((start < 0) == (end < 0)) {
        return false;
    }
    const Point point = from + (to - from) * (start / (start - end));
    for (int i = 0; i < 3; ++i) {
        const Point edge = corners[(i + 1) % 3] - corners[i];
        if (const double inside = edge.cross(point - corners[i]).dot(normal);
            inside < 0 && inside * inside > slack * slack * edge.squaredNorm()) {
            return false;
        }
    }
    // At a sharp corner, the slack of the two edges would reach far beyond the triangle.
    return bounds.squaredExteriorDistance(point) <= 4 * slack * slack;
}

std::vector<LatticeFace> faces_of_bounds(const Lattice& lattice, const Object& object)
{
    static const Mesh cube = box(Vec3::Zero(), Vec3::Ones());
    const MeshPart& part = *cube.parts().front();
    const Box& bounds = object.mesh.bounds();
    std::vector<LatticeFace> faces;
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        std::array<Vec3, 3> corners = part.corners(triangle);
        for (Vec3& corner : corners) {
            corner = object.to_world((corner.array() > 0).select(bounds.max(), bounds.min()));
        }
        if (const auto face = face_of(lattice, object, corners, object.material)) {
            faces.push_back(*face);
        }
    }
    return faces;
}

void visit_faces_across(const Traversal& geometry, const Lattice& lattice, const Point& from,
                        const Point& to, FunctionRef<Visit(const LatticeFace&)> visit)
{
    const Vec3 start = lattice.to_world(from);
    const Vec3 way = lattice.to_world(to) - start;
    const float rounding =
        8 * std::numeric_limits<float>::epsilon() * (start.cwiseAbs().maxCoeff() + way.norm());
    const Probe probe{start, way, 1, Vec3::Constant(rounding)};
    geometry.visit_objects(probe, [&](const Object& object) {
        if (!shapes_rooms(object)) {
            return Visit::more;
        }
        const Probe local = toolkit::local_probe(object, probe);
        const auto visit_cutting = [&](std::uint32_t index, std::span<const std::uint32_t> found) {
            const MeshPart& part = *object.mesh.parts()[index];
            for (const std::uint32_t triangle : found) {
                if (stays_clear(local, part.corners(triangle))) {
                    continue;
                }
                const auto face = face_of(lattice, object, placed_corners(object, part, triangle),
                                          object.material_of(part, triangle));
                if (face && face->cuts(from, to) && visit(*face) == Visit::stop) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return geometry.visit_triangles(object, local, visit_cutting);
    });
}

void visit_faces_in_columns(const Traversal& geometry, const Lattice& lattice, const Extent& reach,
                            FunctionRef<bool(const Object&)> counts,
                            FunctionRef<Visit(const LatticeFace&)> visit)
{
    const Box box = lattice.to_world(at_all_heights(lattice, reach));
    geometry.visit_objects(Probe::around(box), [&](const Object& object) {
        if (!object.bounds.intersects(box) || !counts(object)) {
            return Visit::more;
        }
        const auto visit_each = [&](std::uint32_t index, std::span<const std::uint32_t> found) {
            const MeshPart& part = *object.mesh.parts()[index];
            for (const std::uint32_t triangle : found) {
                const auto face = face_of(lattice, object, placed_corners(object, part, triangle),
                                          object.material_of(part, triangle));
                if (face && touches_columns(*face, reach) && visit(*face) == Visit::stop) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        const Probe within = Probe::around(box.intersection(object.bounds));
        return geometry.visit_triangles(object, toolkit::local_probe(object, within), visit_each);
    });
}

std::span<const LatticeFace> FaceFinder::find(const Traversal& geometry, const Lattice& lattice,
                                              const Extent& extent, ObjectFilter counts)
{
    const Box box = lattice.to_world(extent);
    toolkit::find_objects(geometry, Probe::around(box), objects_);
    std::erase_if(objects_, [&](const Object* object) {
        return !counts(*object) || !object->bounds.intersects(box);
    });

    faces_.clear();
    for (const Object* object : objects_) {
        triangles_.clear();
        toolkit::find_triangles(geometry, *object, box, triangles_);
        for (const auto& triangle : triangles_) {
            if (const auto face = face_of(lattice, *object, triangle.corners, triangle.material)) {
                faces_.push_back(*face);
            }
        }
    }
    return faces_;
}

} // namespace atrium::rooms
