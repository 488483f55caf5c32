#include "shape_search.hpp"

#include <bit>

#include <atrium/detail/platform.hpp>

namespace atrium::generic {
namespace {

Double3 column_of(const Object& object, int index)
{
    return {object.linear(0, index), object.linear(1, index), object.linear(2, index)};
}

FilterInput::Triple triple_of(Double3 v)
{
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

Double3 in_frame(const std::array<Double3, 3>& axes, Double3 v)
{
    return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
}

} // namespace

ATRIUM_FLATTEN std::optional<ExactTriangle> placed(const Object& object,
                                                   const toolkit::Corners& own, Double3 centre)
{
    const Double3 origin = Double3::of(object.position) - centre;
    const auto place = [&](const Vec3& corner) {
        return origin + (object.only_moved ? Double3::of(corner)
                                           : corner.x() * column_of(object, 0) +
                                                 corner.y() * column_of(object, 1) +
                                                 corner.z() * column_of(object, 2));
    };
    const bool mirrored = !object.only_moved && object.mirrored();
    const Double3 a = place(own[0]);
    const Double3 b = place(own[mirrored ? 2 : 1]);
    const Double3 c = place(own[mirrored ? 1 : 2]);
    const Double3 normal = cross(b - a, c - a);
    const double squared = dot(normal, normal);
    if (squared == 0) {
        return {};
    }
    return ExactTriangle{{a, b, c}, 1 / std::sqrt(squared) * normal};
}

ATRIUM_FLATTEN std::optional<ShapeFace> ShapeFace::of(const toolkit::TriangleRef& which,
                                                      const toolkit::Corners& own, Double3 centre)
{
    const Eigen::Vector3d area = toolkit::area_normal(own);
    if (toolkit::dot(area, area) == 0 ||
        which.object->material_of(*which.mesh, which.triangle) == air_material) {
        return {};
    }
    const auto triangle = placed(*which.object, own, centre);
    return triangle ? std::optional(ShapeFace{which, *triangle}) : std::nullopt;
}

ATRIUM_FLATTEN ShapeSearch::ShapeSearch(const Traversal& geometry, const ConvexShape& shape,
                                        const ShapeFilters& filters, const Motion& motion)
    : geometry_(geometry), shape_(shape), direction_(motion.direction),
      probe_{shape.centre.rounded(), motion.direction.rounded(), static_cast<float>(motion.length),
             shape.half_size}
{
    local_.limit = probe_.limit;
    const auto& [x, y, z] = shape.half_axes;
    if (shape.is_round()) {
        filter_ = shape.kind == ConvexShape::Kind::sphere ? filters.sphere : filters.capsule;
        input_.direction = triple_of(direction_);
        input_.half_size = triple_of(Double3::of(shape.half_size));
    } else {
        filter_ = filters.box;
        axes_ = {normalized(x), normalized(y), normalized(z)};
        input_.direction = triple_of(in_frame(axes_, direction_));
        input_.half_size = triple_of({dot(axes_[0], x), dot(axes_[1], y), dot(axes_[2], z)});
    }
    input_.half_axis = triple_of(x);
    input_.radius = static_cast<float>(shape.radius);
}

void ShapeSearch::find_objects(std::vector<const Object*>& found)
{
    found.clear();
    visit_objects([&](const Object& object) {
        found.push_back(&object);
        return Visit::more;
    });
    std::ranges::sort(found, {}, &Object::order);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

/// Sets `input_` and `local_` for an object.
ATRIUM_FLATTEN void ShapeSearch::enter(const Object& object)
{
    const Double3 origin = Double3::of(object.position) - shape_.centre;
    const double reach = magnitude(origin) + magnitude(Double3::of(shape_.half_size));
    const auto for_filter = [&](Double3 v) {
        return triple_of(shape_.is_round() ? v : in_frame(axes_, v));
    };
    input_.origin = for_filter(origin);
    input_.reach = static_cast<float>(reach);

    // The matrix's columns are at right angles, so each row of its inverse is a column over its
    // squared length. That holds to the rounding of a float, over the way to the object.
    const double way =
        reach + std::max(magnitude(Double3::of(object.bounds.min()) - shape_.centre),
                         magnitude(Double3::of(object.bounds.max()) - shape_.centre));
    const double radius = shape_.radius + toolkit::position_margin * way;
    ATRIUM_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
        const Double3 column = column_of(object, axis);
        input_.columns[axis] = for_filter(column);
        const double scale = std::abs(object.scale[axis]);
        const double inverse = 1 / (scale * scale);
        local_.origin[axis] = static_cast<float>(-dot(column, origin) * inverse);
        local_.direction[axis] = static_cast<float>(dot(column, direction_) * inverse);
        local_.half_size[axis] = static_cast<float>(
            std::min((shape_.span_along(column) + radius * scale) * inverse, 1e19));
    }
}

Visit ShapeSearch::visit_faces(const Object& object, FaceVisitor visit)
{
    enter(object);
    const auto test = [&](std::uint32_t part, const TrianglePacket& packet) {
        wide::Row travels;
        std::uint32_t lanes = filter_(input_, packet, probe_.limit, travels);
        while (lanes != 0) {
            int first = std::countr_zero(lanes);
            for (std::uint32_t others = lanes & (lanes - 1); others != 0; others &= others - 1) {
                const int lane = std::countr_zero(others);
                first = travels[lane] < travels[first] ? lane : first;
            }
            if (travels[first] > probe_.limit) {
                break;
            }
            lanes ^= 1U << first;
            const auto face = ShapeFace::of({&object, object.mesh.parts()[part].get(), part,
                                             TrianglePacket::triangle_of(packet.triangles[first])},
                                            packet.corners(first), shape_.centre);
            if (face && visit(*face) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    };
    return geometry_.visit_packets(object, local_, test);
}

} // namespace atrium::generic
