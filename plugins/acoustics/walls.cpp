#include "walls.hpp"

#include <algorithm>
#include <cmath>

#include "nearest_air.hpp"

namespace atrium::acoustics {
namespace {

float wall_loss_db(const Material& material, std::size_t band, float thickness)
{
    const float loss_db = material.loss_db[band];
    const float ratio = thickness / material.thickness;
    if (material.falloff == Falloff::mass_law) {
        return std::max(0.0F, loss_db + 20 * std::log10(ratio));
    }
    const float amplitude = 1 - (1 - std::pow(10.0F, -loss_db / 20)) * ratio;
    return amplitude > 0 ? -20 * std::log10(amplitude) : silence_db;
}

} // namespace

void Walls::find(OcclusionRay& occlusion, const Endpoint& a, const Endpoint& b)
{
    walls_.clear();
    reach_an_end_ = false;
    const float length = (b.position - a.position).norm();
    const float touching = std::max(clearance(a.position), clearance(b.position));
    if (length <= touching) {
        return;
    }
    const bool forward = std::lexicographical_compare(a.position.begin(), a.position.end(),
                                                      b.position.begin(), b.position.end());
    for (const Layer& layer : forward ? occlusion.layers(a.position, b.position)
                                      : occlusion.layers(b.position, a.position)) {
        // What stands on a sheet is heard on both sides of it.
        const bool underfoot = layer.exit < touching || layer.enter > length - touching;
        if (!underfoot && layer.object != a.object && layer.object != b.object) {
            add(layer, touching);
            reach_an_end_ =
                reach_an_end_ || layer.enter < touching || layer.exit > length - touching;
        }
    }
}

void Walls::add(const Layer& layer, float touching)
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

Bands Walls::loss_db(const Frame& frame) const
{
    Bands total{};
    for (const Wall& wall : walls_) {
        // Nothing says what lies between faces of two materials, so it takes their mean.
        for (const MaterialId face : wall.faces) {
            const auto& material = frame.resource<Material>(face);
            for (std::size_t band = 0; band < total.size(); ++band) {
                total[band] += wall_loss_db(material, band, wall.thickness) / 2;
            }
        }
    }
    return total;
}

} // namespace atrium::acoustics
