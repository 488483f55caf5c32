#include "wall_probe.hpp"

namespace atrium::rooms {

RegionId WallProbe::look_through(RegionId from, const Point& surface, const Point& normal)
{
    layers_.clear();
    if (!passes_another_region(from, surface, normal)) {
        return no_region;
    }
    const Vec3 direction = normal.cast<float>();
    const Vec3 point = rooms_.lattice.to_world(surface);
    // Layers this close together touch, and a point this far from a face is clear of it.
    const float tolerance =
        0.0005F + 4 * std::numeric_limits<float>::epsilon() * point.cwiseAbs().maxCoeff();
    const Vec3 start = point - direction * tolerance;
    const float deepest = max_thickness_ + 2 * tolerance;
    const auto found = matter_.layers(
        *rooms_.geometry, {.from = start, .to = start + direction * (deepest + 2 * tolerance)},
        shapes_rooms);

    if (found.empty() || found[0].enter > 2 * tolerance) {
        return no_region; // It passed just beside the face's edge.
    }

    RegionId pocket = no_region;
    std::size_t layers_before_pocket = 0;
    float reached = 0;
    for (std::size_t i = 0; i < found.size() && found[i].exit <= deepest; ++i) {
        add_layer(found[i], reached, tolerance);
        reached = std::max(reached, found[i].exit);
        const float next = i + 1 < found.size() ? found[i + 1].enter : infinity;
        if (next <= reached + tolerance) {
            continue;
        }
        const float beyond = reached + std::min(tolerance, (next - reached) / 2);
        const auto [region, way] = locator_.locate(rooms_, start + direction * beyond);
        if (way > Locator::Way::pocket) {
            if (region != from) {
                return region;
            }
            break;
        }
        if (way == Locator::Way::pocket && pocket == no_region && region != from) {
            pocket = region;
            layers_before_pocket = layers_.size();
        }
    }
    layers_.resize(layers_before_pocket);
    return pocket;
}

// Most faces have only rock behind them, or the same room again, and cells tell that cheaply.
bool WallProbe::passes_another_region(RegionId from, const Point& surface, const Point& normal)
{
    const auto steps = static_cast<int>(max_thickness_ / rooms_.lattice.cell_size) + 2;
    for (int depth = 0; depth <= steps; ++depth) {
        const Cell cell = round_down((surface + normal * depth).array() + 0.5);
        const RegionId region = rooms_.region_of(cells_.piece_at(cell));
        if (region != no_region && region != from) {
            return true;
        }
    }
    return false;
}

void WallProbe::add_layer(const Layer& layer, float reached, float tolerance)
{
    float thickness = layer.thickness;
    if (layer.exit == layer.enter) {
        if (layer.enter < reached - tolerance) {
            return;
        }
    } else if (!layers_.empty()) {
        thickness = layer.exit - std::max(layer.enter, reached);
        if (layer.enter < reached && thickness < tolerance) {
            return;
        }
    }
    const bool touches = !layers_.empty() && layer.enter <= reached + tolerance;
    if (touches && layers_.back().material == layer.material) {
        layers_.back().thickness += thickness;
    } else {
        layers_.push_back({layer.material, thickness});
    }
}

} // namespace atrium::rooms
