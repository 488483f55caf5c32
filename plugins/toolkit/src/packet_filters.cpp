#include <atrium/toolkit/internal/packet_filters.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/packet_filters.cpp"
#include <hwy/foreach_target.h>

#include <atrium/toolkit/internal/triangle8-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::toolkit::HWY_NAMESPACE {

using namespace wide::HWY_NAMESPACE;

HWY_FLATTEN std::uint32_t ray_lanes(const TrianglePacket& packet, const ShearedRay& ray)
{
    const Shear shear{
        Float4{ray.origin[ray.x], ray.origin[ray.y], ray.origin[ray.z], 0},
        Float4{ray.shear_x, ray.shear_y, 1, 0},
        Int4{static_cast<int>(ray.x), static_cast<int>(ray.y), static_cast<int>(ray.z), 0}};
    return candidate_triangles(packet, shear);
}

HWY_FLATTEN Visit nearest_lanes(const TrianglePacket& packet, std::uint32_t part, const Vec3& point,
                                const float& radius, Traversal::TriangleVisitor visit)
{
    const auto from = Vec3x8::all(point);
    const Triangle8 triangles = triangles_of(packet);
    const wide::Row gaps = least_distances({triangles.a - from, triangles.b - from}).row();
    const float margin =
        point.cwiseAbs().maxCoeff() * position_margin + std::numeric_limits<float>::min();
    LaneMask left = used_lanes(packet);
    // Lanes are struck off, not kept, so that a NaN from an overflow rules nothing out.
    while ((left &= ~(Float8(radius + margin) <= Float8::load(gaps.data()))) != 0) {
        const std::uint32_t triangle =
            TrianglePacket::triangle_of(packet.triangles[take_least(left, gaps)]);
        if (visit(part, {&triangle, 1}) == Visit::stop) {
            return Visit::stop;
        }
    }
    return Visit::more;
}

} // namespace atrium::toolkit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::toolkit {

HWY_EXPORT(ray_lanes);
HWY_EXPORT(nearest_lanes);

std::uint32_t lanes_on_ray(const TrianglePacket& packet, const ShearedRay& ray)
{
    return HWY_DYNAMIC_DISPATCH(ray_lanes)(packet, ray);
}

Visit visit_nearest_lanes(const TrianglePacket& packet, std::uint32_t part, const Vec3& point,
                          const float& radius, Traversal::TriangleVisitor visit)
{
    return HWY_DYNAMIC_DISPATCH(nearest_lanes)(packet, part, point, radius, visit);
}

} // namespace atrium::toolkit
#endif
