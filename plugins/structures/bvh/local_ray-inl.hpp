// The exact test of one ray against one triangle, on the three axes at once.
//
// It repeats the arithmetic of toolkit::RayContact::find operation for operation, so its hits are
// the same bit for bit. Rare cases, such as a ray on an edge or almost in the plane, go to that
// function itself.
#if defined(ATRIUM_BVH_LOCAL_RAY) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_LOCAL_RAY
#undef ATRIUM_BVH_LOCAL_RAY
#else
#define ATRIUM_BVH_LOCAL_RAY
#endif

#include <atrium/toolkit/internal/ray_hits.hpp>

#include "intersect-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

using simd::Double4;

HWY_INLINE Double4 precise(Float4 values)
{
    return Double4{values[0], values[1], values[2], values[3]};
}

HWY_INLINE Float4 rounded(Double4 values)
{
    return ATRIUM_CONVERT(values, Float4);
}

HWY_INLINE Double4 yzx(Double4 values)
{
    return ATRIUM_SHUFFLE(values, values, 1, 2, 0, 3);
}
using simd::yzx;

HWY_INLINE double sum_of(Double4 values)
{
    return values[0] + values[1] + values[2];
}

/// A ray in one object's space. It is set in place, since copying values that were just written
/// stalls the processor.
class LocalRay {
public:
    HWY_INLINE void set(const toolkit::WorldRay& world, const Object& object)
    {
        Float4 from = to_float4(world.origin);
        Float4 along = to_float4(world.direction);
        origin_ = precise(from) - precise(to_float4(object.position));
        direction_ = precise(along);
        if (object.only_moved) {
            from -= to_float4(object.position);
        } else {
            turn_into(object);
            from = rounded(origin_);
            along = rounded(direction_);
        }
        boxes.set(from, along, Float4{}, world.length);
        shear.set(from, along);
    }

    /// Tests the triangle in one lane of a leaf, and gives the collector any contact. `which` names
    /// the object and the part.
    template <class Collector>
    HWY_INLINE Visit intersect(const toolkit::WorldRay& world, const toolkit::TriangleRef& which,
                               const TrianglePacket& leaf, std::size_t lane,
                               Collector& collector) const
    {
        const std::array<std::size_t, 3> indices = leaf.corner_indices(lane);
        const auto corner = [&](std::size_t i) HWY_ATTR {
            const auto& [x, y, z] = leaf.coordinates;
            return Float4{x[indices[i]], y[indices[i]], z[indices[i]], 0};
        };
        const Float4 a = corner(0);
        const Float4 b = corner(1);
        const Float4 c = corner(2);
        const Double4 first = precise(a);
        const Double4 ab = precise(b) - first;
        const Double4 ac = precise(c) - first;
        const Double4 normal = yzx(ab * yzx(ac) - yzx(ab) * ac);
        const double steps = sum_of(normal * (first - origin_)) / sum_of(normal * direction_);
        const Double4 sides = sides_of(leaf, indices);

        const Float4 low = simd::min(simd::min(a, b), c);
        const Float4 high = simd::max(simd::max(a, b), c);
        const Float4 point = rounded(origin_ + steps * direction_);
        const Float4 signs = rounded(sides);
        if (!simd::all_xyz((simd::max(low - point, point - high) <=
                            simd::max_xyz(high - low) * (toolkit::size_margin / 2)) &
                           (signs * yzx(signs) > 0))) [[unlikely]] {
            return intersect_scalar(world, which, leaf, lane, collector);
        }

        const Double4 along = precise(to_float4(world.direction));
        const float distance = static_cast<float>(steps * std::sqrt(sum_of(along * along))) + 0.0F;
        if (std::min(distance, collector.limit - distance) < 0) {
            return Visit::more;
        }
        const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[lane]);
        const MaterialId material = which.object->material_of(*which.mesh, triangle);
        if (material == air_material) {
            return Visit::more;
        }
        return collector.take(distance, which.object, which.part, triangle,
                              [&](toolkit::RayContact& contact) HWY_ATTR {
                                  contact.which.object = which.object;
                                  contact.which.mesh = which.mesh;
                                  contact.which.part = which.part;
                                  contact.which.triangle = triangle;
                                  contact.normal = {normal[0], normal[1], normal[2]};
                                  contact.weights = {sides[1], sides[2], sides[0]};
                                  contact.steps = steps;
                                  contact.distance = distance;
                                  contact.material = material;
                              });
    }

    BoxTest boxes;
    Shear shear;

private:
    /// Transforms the ray into the object's space, as toolkit::Line::in does.
    HWY_INLINE void turn_into(const Object& object)
    {
        const auto turned = [&](Double4 vector) ATRIUM_HWY_LAMBDA {
            const auto column = [&](int i) HWY_ATTR {
                const Eigen::Vector3d entries = object.inverse_linear().col(i);
                return Double4{entries[0], entries[1], entries[2], 0} * vector[i];
            };
            return column(0) + column(1) + column(2);
        };
        direction_ = turned(direction_);
        origin_ = turned(origin_);
        const Double4 nearest = precise(rounded(origin_));
        const Float4 off = rounded(origin_ - nearest);
        const Float4 about = rounded(origin_) * 1e-14F;
        if (!simd::all_xyz(simd::max(off, -off) > simd::max(about, -about))) [[unlikely]] {
            origin_ = Double4{toolkit::snapped(origin_[0]), toolkit::snapped(origin_[1]),
                              toolkit::snapped(origin_[2]), 0};
        }
    }

    /// The edge functions from each corner to the next, as in toolkit::Projection::side.
    [[nodiscard]] HWY_INLINE Double4 sides_of(const TrianglePacket& leaf,
                                              const std::array<std::size_t, 3>& indices) const
    {
        const auto offsets = [&](int axis) HWY_ATTR {
            const auto& row = leaf.coordinates[shear.axes[axis]];
            return Float4{row[indices[0]], row[indices[1]], row[indices[2]], 0} -
                   shear.origin[axis];
        };
        const Float4 depths = offsets(2);
        const Float4 x = offsets(0) - shear.slopes[0] * depths;
        const Float4 y = offsets(1) - shear.slopes[1] * depths;
        return precise(yzx(x)) * precise(y) - precise(yzx(y)) * precise(x);
    }

    template <class Collector>
    ATRIUM_COLD static HWY_NOINLINE Visit intersect_scalar(const toolkit::WorldRay& world,
                                                           toolkit::TriangleRef which,
                                                           const TrianglePacket& leaf,
                                                           std::size_t lane, Collector& collector)
    {
        which.triangle = TrianglePacket::triangle_of(leaf.triangles[lane]);
        const auto contact = toolkit::RayContact::find(world, world.in(*which.object), which,
                                                       leaf.corners(lane), collector.limit);
        return contact ? toolkit::take(*contact, collector) : Visit::more;
    }

    Double4 origin_;
    Double4 direction_;
};

HWY_INLINE void set_in_world(BoxTest& boxes, const toolkit::WorldRay& ray)
{
    boxes.set(to_float4(ray.origin), to_float4(ray.direction), Float4{}, ray.length);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
