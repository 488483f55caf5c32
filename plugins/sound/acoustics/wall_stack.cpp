#include "wall_stack.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>
#include <sound/transmission.hpp>

namespace atrium::sound::acoustics {
namespace {

using toolkit::clearance;

/// Returns the thickness, along its normal, of the wall that a line enters at a point. Returns 0 if
/// it enters none there.
float thickness_behind(GeometryQueries& geometry, const Vec3& point, const Vec3& direction)
{
    // Metres. A thicker wall counts as this thick.
    constexpr float thickest = 1;
    const float margin = 2 * clearance(point);
    const auto face = geometry.rays.closest(point - direction * margin, direction, 2 * margin);
    if (!face) {
        return 0;
    }
    const auto layers = geometry.occlusion.layers(face->point + face->normal * margin,
                                                  face->point - face->normal * thickest);
    const auto own = std::ranges::find(layers, face->object, &Layer::object);
    return own != layers.end() ? own->thickness : 0;
}

} // namespace

void WallStack::find(OcclusionRay& occlusion, const Endpoint& a, const Endpoint& b)
{
    walls_.clear();
    const float length = (b.position - a.position).norm();
    const float touching = std::max(clearance(a.position), clearance(b.position));
    if (length <= touching) {
        return;
    }
    const bool forward = std::lexicographical_compare(a.position.begin(), a.position.end(),
                                                      b.position.begin(), b.position.end());
    for (const Layer& layer : forward ? occlusion.layers(a.position, b.position)
                                      : occlusion.layers(b.position, a.position)) {
        // An end that stands on a sheet is heard on both sides of it.
        const bool underfoot = layer.exit < touching || layer.enter > length - touching;
        if (!underfoot && layer.object != a.object && layer.object != b.object) {
            add(layer, touching);
        }
    }
}

void WallStack::find_along(GeometryQueries& geometry, const Route& route,
                           const std::array<ObjectId, 2>& ignored)
{
    walls_.clear();
    float travelled = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3& from = route.point(i);
        const Vec3 leg = route.point(i + 1) - from;
        const auto found = geometry.occlusion.layers(from, route.point(i + 1));
        for (Layer layer : std::vector(found.begin(), found.end())) {
            if (std::ranges::find(ignored, layer.object) == ignored.end()) {
                if (layer.enter > 0) {
                    layer.thickness =
                        std::max(layer.thickness,
                                 thickness_behind(geometry, from + leg.normalized() * layer.enter,
                                                  leg.normalized()));
                }
                layer.enter += travelled;
                layer.exit += travelled;
                add(layer, clearance(from));
            }
        }
        travelled += leg.norm();
    }
}

void WallStack::add(const Layer& layer, float touching)
{
    const std::array faces{std::min(layer.material, layer.exit_material),
                           std::max(layer.material, layer.exit_material)};
    const auto wall = std::find_if(walls_.rbegin(), walls_.rend(),
                                   [&](const Wall& other) { return other.faces == faces; });
    if (wall == walls_.rend() || layer.enter > wall->exit + touching) {
        walls_.push_back({faces, layer.enter, layer.exit, layer.thickness});
        return;
    }
    wall->exit = std::max(wall->exit, layer.exit);
    wall->thickness = std::max({wall->thickness, layer.thickness, wall->exit - wall->enter});
}

Spectrum WallStack::loss_db(const Frame& frame) const
{
    Spectrum total = Spectrum::Zero();
    for (const Wall& wall : walls_) {
        // Nothing says what lies between faces of two materials, so the wall takes the mean of
        // their losses.
        for (const MaterialId face : wall.faces) {
            const auto& material = frame.resource<Material>(face);
            for (int band = 0; band < band_count; ++band) {
                total[band] += wall_loss_db(material, band, wall.thickness) / 2;
            }
        }
    }
    return total;
}

} // namespace atrium::sound::acoustics
