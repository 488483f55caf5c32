// Samples a world as a heightfield of spans, as navigation-mesh builders do. One OcclusionRay runs
// down through each cell of the grid. The matter that it crosses gives the solid spans, and the air
// above each floor gives the open spans.

#include "columns.hpp"

#include <atrium/occlusion_ray.hpp>

namespace atrium::plan {
namespace {

/// Metres. Air that is lower than this is a joint or a hollow, and makes no open span.
constexpr float least_headroom = 0.5F;

SolidSpan::Kind slab_kind(const Object& object)
{
    if (object.role == Role::prop) {
        return SolidSpan::Kind::prop;
    }
    return object.solid && object.mesh.faces_inward() ? SolidSpan::Kind::rock
                                                      : SolidSpan::Kind::built;
}

} // namespace

Columns::Columns(World& world, const Grid& grid, const std::function<void(double)>& progress)
{
    const Snapshot snapshot = world.snapshot();
    const Frame& frame = snapshot.frame();
    frame.for_each_object([&](const Object& object) { bounds_.extend(object.bounds); });
    const float sky = bounds_.isEmpty() ? 1 : bounds_.max().y() + 1;
    const float deep = bounds_.isEmpty() ? -1 : bounds_.min().y() - 1;

    auto occlusion = world.query<OcclusionRay>();
    for (int cell = 0; cell < grid.size(); ++cell) {
        const Point at = grid.center(cell);
        float ceiling = infinity;
        std::optional<float>& bare = bare_ground_.emplace_back();
        for (const Layer& layer : occlusion.layers({at.x(), sky, at.y()}, {at.x(), deep, at.y()})) {
            const Object& object = *frame.find(layer.object);
            const SolidSpan slab{sky - layer.exit, sky - layer.enter, layer.material,
                                 slab_kind(object)};
            if (ceiling == infinity && object.role == Role::terrain && !object.mesh.closed()) {
                bare = ceiling = slab.top;
                continue;
            }
            slabs_.push_back(slab);
            if (slab.kind == SolidSpan::Kind::prop) {
                continue;
            }
            // Rock ends at its mesh's bounds, but nobody walks there.
            const bool has_face =
                slab.kind != SolidSpan::Kind::rock || slab.top < object.bounds.max().y() - 0.01F;
            if (has_face && ceiling - slab.top >= least_headroom) {
                gaps_.push_back({slab.top, ceiling, cell});
            }
            ceiling = std::min(ceiling, slab.bottom);
        }
        slab_starts_.push_back(static_cast<int>(slabs_.size()));
        gap_starts_.push_back(static_cast<int>(gaps_.size()));
        if (cell % grid.columns == 0) {
            progress(static_cast<double>(cell) / grid.size());
        }
    }
}

} // namespace atrium::plan
