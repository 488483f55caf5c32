#include "shape_search.hpp"

#include <bit>

#include <atrium/detail/platform.hpp>

namespace atrium::generic {
namespace {

Double3 column_of(const Object& object, int index)
{
    return {object.linear(0, index), object.linear(1, index), object.linear(2, index)};
}

using simd::Float4;

Float4 lanes_of(Double3 v)
{
    return Float4{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
}

Float4 sizes_of(Float4 v)
{
    return simd::max(v, -v);
}

/// A matrix, given by its columns, times a vector.
template <class Columns>
Float4 times(const Columns& columns, Float4 v)
{
    return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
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
    : geometry_(geometry), shape_(shape), direction_(lanes_of(motion.direction)),
      probe_{shape.centre.rounded(), motion.direction.rounded(), static_cast<float>(motion.length),
             shape.half_size}
{
    local_.limit = probe_.limit;
    const auto& [x, y, z] = shape.half_axes;
    input_.half_axis = half_axes_[0] = lanes_of(x);
    input_.radius = static_cast<float>(shape.radius);
    if (shape.is_round()) {
        filter_ = shape.kind == ConvexShape::Kind::sphere ? filters.sphere : filters.capsule;
        input_.direction = direction_;
        input_.half_size = simd::to_float4(shape.half_size);
    } else {
        filter_ = filters.box;
        half_axes_ = {lanes_of(x), lanes_of(y), lanes_of(z)};
        const Double3 size{length(x), length(y), length(z)};
        const auto rows = simd::transposed({lanes_of(1 / size.x * x), lanes_of(1 / size.y * y),
                                            lanes_of(1 / size.z * z), Float4{}});
        to_frame_ = {rows[0], rows[1], rows[2]};
        input_.direction = times(to_frame_, direction_);
        input_.half_size = lanes_of(size);
    }
    const Float4 least = Float4{} + toolkit::least_speed;
    input_.pace = 1 / (sizes_of(input_.direction) < least ? least : input_.direction);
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

ATRIUM_FLATTEN bool ShapeSearch::enter(const Object& object)
{
    const Float4 origin = lanes_of(Double3::of(object.position) - shape_.centre);
    const auto column = [&](int i) {
        return Float4{object.linear(0, i), object.linear(1, i), object.linear(2, i), 0};
    };
    const std::array columns{column(0), column(1), column(2), Float4{}};
    const auto rows = simd::transposed(columns);

    // The matrix's columns are at right angles, so its inverse is its transpose over their squared
    // lengths. That holds to the rounding of a float, over the way to the object's far side.
    const Box& bounds = object.mesh.bounds();
    const Float4 low = simd::to_float4(bounds.min());
    const Float4 high = simd::to_float4(bounds.max());
    const Float4 scale = sizes_of(simd::to_float4(object.scale)) + Float4{0, 0, 0, 1};
    const Float4 inverse = 1 / (scale * scale);
    const float reach = simd::max_xyz(sizes_of(origin) + simd::to_float4(shape_.half_size))[0];
    const float rounding =
        2 * toolkit::position_margin * (reach + simd::max_xyz(simd::max(-low, high) * scale)[0]);
    const Float4 start = -times(rows, origin) * inverse;
    const Float4 direction = times(rows, direction_) * inverse;
    Float4 span = sizes_of(times(rows, half_axes_[0]));
    if (!shape_.is_round()) {
        span += sizes_of(times(rows, half_axes_[1])) + sizes_of(times(rows, half_axes_[2]));
    }
    const Float4 half_size =
        simd::min((span + (input_.radius + rounding) * scale) * inverse, Float4{} + 1e19F);

    const Float4 end = start + direction * probe_.limit;
    const Float4 gap = simd::max(low - simd::max(start, end), simd::min(start, end) - high);
    if ((simd::lane_bits(gap > half_size) & 7U) != 0) {
        return false;
    }
    bounds_hold_centre_ =
        simd::all_xyz(simd::max(low - start, start - high) * scale <=
                      rounding + toolkit::position_margin * probe_.origin.cwiseAbs().maxCoeff());
    object_ = &object;
    local_.origin = {start[0], start[1], start[2]};
    local_.direction = {direction[0], direction[1], direction[2]};
    local_.half_size = {half_size[0], half_size[1], half_size[2]};
    const auto in_frame = [&](Float4 v) { return shape_.is_round() ? v : times(to_frame_, v); };
    input_.columns = {in_frame(columns[0]), in_frame(columns[1]), in_frame(columns[2])};
    input_.origin = in_frame(origin);
    input_.reach = reach;
    return true;
}

Visit ShapeSearch::visit_faces(FaceVisitor visit)
{
    const Object& object = *object_;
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
