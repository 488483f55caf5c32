// One ray in one object's space, and its two tests against the triangles of a leaf.
//
// The wide test bounds the distances to all eight in single precision. The exact test takes one
// triangle, on the three axes at once. It repeats the arithmetic of toolkit::RayContact::find
// operation for operation, so its hits are the same bit for bit. A ray that is not well inside the
// triangle, as toolkit::inside_margin defines that, goes to that function itself.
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

/// The sum of one vector's lanes over that of another's. Their fourth lanes must be zero.
HWY_INLINE double ratio_of_sums(Double4 above, Double4 below)
{
    const Double4 pairs =
        ATRIUM_SHUFFLE(above, below, 0, 4, 2, 6) + ATRIUM_SHUFFLE(above, below, 1, 5, 3, 7);
    const auto sums = ATRIUM_SHUFFLE(pairs, pairs, 0, 1) + ATRIUM_SHUFFLE(pairs, pairs, 2, 3);
    return sums[0] / sums[1];
}

/// TrianglePacket::corner_indices, from a table.
HWY_INLINE std::array<std::size_t, 3> corner_indices(const TrianglePacket& leaf, std::size_t lane)
{
    static constexpr auto around = [] {
        std::array<std::array<std::uint8_t, 8>, width> table{};
        for (std::size_t own = 0; own < width; ++own) {
            const std::array three{own, TrianglePacket::tips + own, own ^ TrianglePacket::pairs};
            for (std::size_t i = 0; i < table[own].size(); ++i) {
                table[own][i] = static_cast<std::uint8_t>(three[i % 3]);
            }
        }
        return table;
    }();
    const std::uint8_t* const first =
        &around[lane][3] - (leaf.triangles[lane] >> TrianglePacket::rotation_shift);
    return {first[0], first[1], first[2]};
}

/// What edge functions must exceed; see toolkit::inside_margin. `rise` bounds the differences in
/// depth, and `reach` is the size of any one depth plus that of the origin.
HWY_INLINE Float4 inside_margins(Float4 widths, Float4 rise, Float4 reach)
{
    const Float4 wide_enough = widths + rise * toolkit::least_width;
    return wide_enough * toolkit::inside_margin * (wide_enough + (reach + rise));
}

/// Where a ray meets a triangle that it is well inside of. The members are toolkit::RayContact's.
struct PlaneHit {
    std::array<double, 3> normal;
    std::array<double, 3> weights;
    double steps;
};

/// One part of an object's mesh.
struct PartRef {
    [[nodiscard]] HWY_INLINE MaterialId material_of(const TrianglePacket& leaf,
                                                    std::size_t lane) const
    {
        return object->material_of(*mesh, TrianglePacket::triangle_of(leaf.triangles[lane]));
    }

    /// Gives the collector the contact with the triangle in one lane of a leaf, if it is within the
    /// collector's limit.
    template <class Collector>
    HWY_INLINE Visit offer(const toolkit::WorldRay& world, const TrianglePacket& leaf,
                           std::size_t lane, const PlaneHit& hit, Collector& collector) const
    {
        const float distance = world.metres(hit.steps);
        const MaterialId material = material_of(leaf, lane);
        if (std::min(distance, collector.limit - distance) < 0 || material == air_material) {
            return Visit::more;
        }
        const std::uint32_t triangle = TrianglePacket::triangle_of(leaf.triangles[lane]);
        return collector.take(
            distance, object, index, triangle, [&](toolkit::RayContact& contact) HWY_ATTR {
                contact.which = {object, mesh, index, triangle};
                contact.normal = {hit.normal[0], hit.normal[1], hit.normal[2]};
                contact.weights = {hit.weights[0], hit.weights[1], hit.weights[2]};
                contact.steps = hit.steps;
                contact.distance = distance;
                contact.material = material;
            });
    }

    const Object* object;
    const MeshPart* mesh;
    std::uint32_t index;
};

/// What single precision can tell of a ray and the triangles of a leaf.
struct Crossings {
    /// A lower bound on the distance of each hit, in metres. It may be a NaN.
    Row near;
    /// An upper bound, if the ray is certain to cross the triangle ahead of its origin. Otherwise
    /// it is infinite or a NaN.
    Row far;
    /// The triangles that the ray may hit within its limit.
    LaneMask possible;
};

/// A ray in one object's space. It is set in place, since copying values that were just written
/// stalls the processor.
class LocalRay {
public:
    HWY_INLINE void set(const toolkit::WorldRay& world, const Object& object)
    {
        Float4 from = to_float4(world.origin);
        Float4 along = to_float4(world.direction);
        origin = precise(from) - precise(to_float4(object.position));
        direction = precise(along);
        if (object.only_moved) {
            from -= to_float4(object.position);
        } else {
            turn_into(object);
            from = rounded(origin);
            along = rounded(direction);
        }
        boxes.set_ray(from, along, world.length);
        // The origin's rounding counts a third as much as a depth's, in units of 2^-24. The floor
        // keeps the margins from underflowing.
        const Float4 origin_size = max_magnitude(rounded(origin - precise(from))) * 6e6F + 1e-12F;
        shear.set(ATRIUM_SHUFFLE(from, origin_size, 0, 1, 2, 4),
                  Float4{along[0], along[1], along[2], world.length});
    }

    /// The wide test. A hit's depth is the mean of the corners' depths, weighted by the edge
    /// functions. Each of those is off by less than `margin` (see toolkit::inside_margin), which
    /// moves the mean by less than 6 * margin * rise over their total. Four times `blur` covers the
    /// rounding of the depths, and how far off its triangle a hit may lie.
    HWY_INLINE void cross(const TrianglePacket& leaf, float limit, Crossings& crossings) const
    {
        const Triangle8 seen = project_leaf(leaf, shear);
        const auto& [a, b, c] = seen;
        const auto [u, v, w] = edge_functions(seen);
        const Float8 inside = max(min(u, v, w), Float8(0) - max(u, v, w));
        const Float8 to_b = b.z - a.z;
        const Float8 to_c = c.z - a.z;
        const Float8 rise = abs(to_b) + abs(to_c);
        const Float8 of_bases = max(abs(a.x), abs(a.y));
        const Float8 widths =
            mul_add(rise, toolkit::least_width,
                    max(max(abs(b.x), abs(b.y)), of_bases, halves_swapped(of_bases)));
        const Float8 blur = (abs(a.z) + origin_size() + rise + widths) * toolkit::inside_margin;
        const Float8 margin = widths * blur;
        // Little is left to do after the division, since the traversal waits for the result.
        const Float8 metres = metres_per_depth();
        const Float8 share = metres / (u + v + w);
        const Float8 depth = mul_add(mul_add(v, to_b, w * to_c), share, a.z * metres);
        const Float8 error = mul_add(margin * (rise * 6), abs(share), blur * (abs(metres) * 4));
        const Float8 near = depth - error;
        const Float8 far = depth + error;
        near.store(crossings.near.data());
        where_less(0, min(inside - margin, near), far, infinity).store(crossings.far.data());
        // The tests of distance are negated, so that a NaN rules nothing out.
        crossings.possible =
            (Float8(0) <= inside) & used_lanes(leaf) & ~((Float8(limit) <= near) | (far <= 0));
    }

    /// Tests the triangle in one lane of a leaf, and gives the collector any contact. The triangle
    /// must be one of candidate_triangles.
    template <class Collector>
    HWY_INLINE Visit intersect(const toolkit::WorldRay& world, const PartRef& part,
                               const TrianglePacket& leaf, std::size_t lane,
                               Collector& collector) const
    {
        PlaneHit hit;
        if (!meet(leaf, lane, hit)) [[unlikely]] {
            return intersect_scalar(world, part, leaf, lane, collector);
        }
        return part.offer(world, leaf, lane, hit, collector);
    }

    /// Returns whether the ray is well inside one of candidate_triangles. If not, `hit` means
    /// nothing.
    HWY_INLINE bool meet(const TrianglePacket& leaf, std::size_t lane, PlaneHit& hit) const
    {
        const std::array<std::size_t, 3> indices = corner_indices(leaf, lane);
        const auto corner = [&](std::size_t i) HWY_ATTR {
            const auto& [x, y, z] = leaf.coordinates;
            return precise(Float4{x[indices[i]], y[indices[i]], z[indices[i]], 0});
        };
        const Double4 first = corner(0);
        const Double4 ab = corner(1) - first;
        const Double4 ac = corner(2) - first;
        const Double4 normal = yzx(ab * yzx(ac) - yzx(ab) * ac);
        const double steps = ratio_of_sums(normal * (first - origin), normal * direction);

        const auto offsets = [&](int axis) HWY_ATTR {
            const auto& row = leaf.coordinates[shear.axes[axis]];
            return Float4{row[indices[0]], row[indices[1]], row[indices[2]], 0} -
                   shear.origin[axis];
        };
        const Float4 depths = offsets(2);
        const Float4 x = offsets(0) - shear.slopes[0] * depths;
        const Float4 y = offsets(1) - shear.slopes[1] * depths;
        // These are the edge functions from each corner to the next.
        const Double4 sides = precise(yzx(x)) * precise(y) - precise(yzx(y)) * precise(x);
        hit = {{normal[0], normal[1], normal[2]}, {sides[1], sides[2], sides[0]}, steps};
        const Float4 sizes = simd::max(magnitude(x), magnitude(y));
        return simd::all_xyz(magnitude(rounded(sides)) >
                             inside_margins(simd::max(sizes, yzx(sizes)),
                                            magnitude(depths - yzx(depths)),
                                            magnitude(depths) + origin_size()));
    }

    template <class Collector>
    ATRIUM_COLD static HWY_NOINLINE Visit intersect_scalar(const toolkit::WorldRay& world,
                                                           const PartRef& part,
                                                           const TrianglePacket& leaf,
                                                           std::size_t lane, Collector& collector)
    {
        const toolkit::TriangleRef which{part.object, part.mesh, part.index,
                                         TrianglePacket::triangle_of(leaf.triangles[lane])};
        const auto contact = toolkit::RayContact::find(world, world.in(*which.object), which,
                                                       leaf.corners(lane), collector.limit);
        return contact ? toolkit::take(*contact, collector) : Visit::more;
    }

    BoxTest boxes;
    Shear shear;
    Double4 origin;
    Double4 direction;

private:
    // These two ride in the shear's spare lanes.
    [[nodiscard]] HWY_INLINE float origin_size() const { return shear.origin[3]; }
    [[nodiscard]] HWY_INLINE float metres_per_depth() const { return shear.slopes[3]; }

    /// Transforms the ray into the object's space, as toolkit::Line::in does.
    HWY_INLINE void turn_into(const Object& object)
    {
        const auto row = [&](int i) HWY_ATTR {
            return Float4{object.linear(i, 1), object.linear(i, 2), object.linear(i, 0), 0};
        };
        const auto cofactors = [&](int one, int other) ATRIUM_HWY_LAMBDA {
            return precise(row(one)) * precise(yzx(row(other))) -
                   precise(yzx(row(one))) * precise(row(other));
        };
        const Double4 x = cofactors(1, 2);
        const Double4 y = cofactors(2, 0);
        const Double4 z = cofactors(0, 1);
        const double scale = 1 / (x[0] * object.linear(0, 0) + y[0] * object.linear(1, 0) +
                                  z[0] * object.linear(2, 0));
        direction = (x * direction[0] + y * direction[1] + z * direction[2]) * scale;
        origin = (x * origin[0] + y * origin[1] + z * origin[2]) * scale;
        const Double4 nearest = precise(rounded(origin));
        const Float4 off = rounded(origin - nearest);
        const Float4 about = rounded(origin) * 1e-14F;
        if (!simd::all_xyz(magnitude(off) > magnitude(about))) [[unlikely]] {
            origin = Double4{toolkit::snapped(origin[0]), toolkit::snapped(origin[1]),
                             toolkit::snapped(origin[2]), 0};
        }
    }
};

HWY_INLINE void set_in_world(BoxTest& boxes, const toolkit::WorldRay& ray)
{
    boxes.set_ray(to_float4(ray.origin), to_float4(ray.direction), ray.length);
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
