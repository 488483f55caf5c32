// One ray against one triangle: the very arithmetic of toolkit::Contact::find, on the three axes at
// once. Whatever is out of the ordinary is left to that.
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

using PreciseAxes [[gnu::vector_size(32)]] = double;

HWY_INLINE PreciseAxes precise(Axes values)
{
    return PreciseAxes{values[0], values[1], values[2], values[3]};
}

HWY_INLINE Axes rounded(PreciseAxes values)
{
    return __builtin_convertvector(values, Axes);
}

HWY_INLINE PreciseAxes rolled(PreciseAxes values)
{
    return __builtin_shufflevector(values, values, 1, 2, 0, 3);
}
using bvh::rolled;

HWY_INLINE double sum_of(PreciseAxes values)
{
    return values[0] + values[1] + values[2];
}

HWY_INLINE bool holds_on_every_axis(AxisBits mask)
{
#ifdef __SSE__
    return (__builtin_ia32_movmskps(reinterpret_cast<Axes>(mask)) & 7) == 7;
#else
    return (mask[0] & mask[1] & mask[2]) != 0;
#endif
}

/// A ray in one object's space. It is set in place, since a copy of what was just written stalls.
class LocalRay {
public:
    HWY_INLINE void aim(const toolkit::WorldRay& world, const Object& object)
    {
        Axes from = axes_of(world.origin);
        Axes along = axes_of(world.direction);
        origin_ = precise(from) - precise(axes_of(object.position));
        direction_ = precise(along);
        if (object.only_moved) {
            from -= axes_of(object.position);
        } else {
            turn_into(object);
            from = rounded(origin_);
            along = rounded(direction_);
        }
        boxes.aim(from, along, Axes{}, world.length);
        shear.aim(from, along);
    }

    /// Offers a collector the triangle in one lane of a leaf, if the ray meets it. `which` lacks
    /// only the triangle.
    template <class Collector>
    HWY_INLINE Visit offer(const toolkit::WorldRay& world, const toolkit::TriangleRef& which,
                           const Leaf& leaf, std::size_t lane, Collector& collector) const
    {
        const std::array<std::size_t, 3> places = leaf.places(lane);
        const auto corner = [&](std::size_t i) HWY_ATTR {
            const auto& [x, y, z] = leaf.coordinates;
            return Axes{x[places[i]], y[places[i]], z[places[i]], 0};
        };
        const Axes a = corner(0);
        const Axes b = corner(1);
        const Axes c = corner(2);
        const PreciseAxes first = precise(a);
        const PreciseAxes ab = precise(b) - first;
        const PreciseAxes ac = precise(c) - first;
        const PreciseAxes normal = rolled(ab * rolled(ac) - rolled(ab) * ac);
        const double steps = sum_of(normal * (first - origin_)) / sum_of(normal * direction_);
        const PreciseAxes sides = sides_of(leaf, places);

        const Axes low = lesser(lesser(a, b), c);
        const Axes high = greater(greater(a, b), c);
        const Axes point = rounded(origin_ + steps * direction_);
        const Axes signs = rounded(sides);
        if (!holds_on_every_axis((greater(low - point, point - high) <=
                                  greatest(high - low) * (toolkit::size_margin / 2)) &
                                 (signs * rolled(signs) > 0))) [[unlikely]] {
            return offer_slowly(world, which, leaf, lane, collector);
        }

        const PreciseAxes along = precise(axes_of(world.direction));
        const float distance = static_cast<float>(steps * std::sqrt(sum_of(along * along))) + 0.0F;
        if (std::min(distance, collector.limit - distance) < 0) {
            return Visit::more;
        }
        const std::uint32_t triangle = triangle_of(leaf.triangles[lane]);
        const MaterialId material = which.object->material_of(*which.mesh, triangle);
        if (material == air_material) {
            return Visit::more;
        }
        return collector.take(distance, which.object, which.part, triangle,
                              [&](toolkit::Contact& contact) HWY_ATTR {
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
    /// As toolkit::Line::in.
    HWY_INLINE void turn_into(const Object& object)
    {
        const auto turned = [&](PreciseAxes vector) ATRIUM_INLINED {
            const auto column = [&](int i) HWY_ATTR {
                const auto entries = object.inverse_linear.col(i);
                return PreciseAxes{entries[0], entries[1], entries[2], 0} * vector[i];
            };
            return column(0) + column(1) + column(2);
        };
        direction_ = turned(direction_);
        origin_ = turned(origin_);
        const PreciseAxes nearest = precise(rounded(origin_));
        const Axes off = rounded(origin_ - nearest);
        const Axes about = rounded(origin_) * 1e-14F;
        if (!holds_on_every_axis(greater(off, -off) > greater(about, -about))) [[unlikely]] {
            origin_ = PreciseAxes{toolkit::snapped(origin_[0]), toolkit::snapped(origin_[1]),
                                  toolkit::snapped(origin_[2]), 0};
        }
    }

    /// Of the edge from each corner to the next, as toolkit::Projection::side.
    [[nodiscard]] HWY_INLINE PreciseAxes sides_of(const Leaf& leaf,
                                                  const std::array<std::size_t, 3>& places) const
    {
        const auto offsets = [&](int axis) HWY_ATTR {
            const auto& row = leaf.coordinates[shear.axes[axis]];
            return Axes{row[places[0]], row[places[1]], row[places[2]], 0} - shear.origin[axis];
        };
        const Axes depths = offsets(2);
        const Axes x = offsets(0) - shear.slopes[0] * depths;
        const Axes y = offsets(1) - shear.slopes[1] * depths;
        return precise(rolled(x)) * precise(y) - precise(rolled(y)) * precise(x);
    }

    template <class Collector>
    ATRIUM_COLD static HWY_NOINLINE Visit offer_slowly(const toolkit::WorldRay& world,
                                                       toolkit::TriangleRef which, const Leaf& leaf,
                                                       std::size_t lane, Collector& collector)
    {
        which.triangle = triangle_of(leaf.triangles[lane]);
        const auto contact = toolkit::Contact::find(world, world.in(*which.object), which,
                                                    leaf.corners(lane), collector.limit);
        return contact ? toolkit::take(*contact, collector) : Visit::more;
    }

    PreciseAxes origin_;
    PreciseAxes direction_;
};

HWY_INLINE void aim_in_world(BoxTest& boxes, const toolkit::WorldRay& ray)
{
    boxes.aim(axes_of(ray.origin), axes_of(ray.direction), Axes{}, ray.length);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
