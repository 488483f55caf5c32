// The loudness map of a plan: one source's level at ear height, all over the floor.
//
// Asking Acoustics about every cell would take too long. The level is therefore split into the part
// that the open air gives, which is computed for each cell, and the shadow that the geometry casts,
// which is sampled adaptively and interpolated. It runs on the caller's thread.

#include <plan/loudness.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <sound/attenuation.hpp>
#include <sound/spectrum.hpp>

#include "floor_samples.hpp"

namespace atrium::plan {
namespace {

/// What the level would be with nothing in the way.
float open_air_level_db(const SourceSettings& source, const Vec3& ear)
{
    const Vec3 way = ear - source.position;
    return level_db(source, ear, {.departure = way, .length = way.norm()});
}

Vec3 ear_over(const FloorPlan& floor_plan, int index)
{
    // In metres. Under a low ceiling the ear is lowered, so that it stays in the air.
    constexpr float below_ceiling = 0.2F;
    const Cell& cell = floor_plan.cells[index];
    const Point at = floor_plan.grid.center(index);
    const float highest = std::max(cell.ceiling - below_ceiling, (cell.floor + cell.ceiling) / 2);
    return {at.x(),
            floor_plan.plan_height.value_or(std::min(cell.floor + ear_above_floor, highest)),
            at.y()};
}

/// How far the world puts the level below that of the open air.
float shadow_db(Acoustics& acoustics, const SourceSettings& source, const Vec3& ear)
{
    // Levels below the colour scale all look alike, so their borders are not worth finding. The
    // margin keeps interpolation from lifting such a level back onto the scale.
    constexpr float margin_db = 6;
    const float lowest = source.gain_db - loudness_range_db - margin_db;
    const float open_air = open_air_level_db(source, ear);
    if (open_air <= lowest) {
        return 0;
    }
    // Acoustics shares one search among all the sources of a listener. Swapping the two ends lets
    // every sample share a search, and the loss is about the same in both directions.
    Propagation heard = acoustics.propagate({ear}, {source.position, source.object});
    heard.departure = heard.direction;
    return open_air - std::max(level_db(source, ear, heard), lowest);
}

} // namespace

float level_db(const SourceSettings& source, const Vec3& ear, const Propagation& heard)
{
    // An amplitude that keeps the level finite where the linear model is silent.
    constexpr float faintest = 1e-12F;
    const sound::DistanceLaw law{source.distance_model, source.reference_distance,
                                 source.max_distance};
    const float distance_gain = std::max(law.gain((ear - source.position).norm()), faintest);
    // Neither vector need have a length of 1.
    const float off_axis =
        std::atan2(source.facing.cross(heard.departure).norm(), source.facing.dot(heard.departure));
    return source.gain_db + sound::db_from_amplitude(distance_gain) -
           sound::cone_loss_db(source.cone, off_axis)[sound::mid_band] -
           heard.loss_db[sound::mid_band] - air_db_per_metre[sound::mid_band] * heard.length;
}

std::vector<float> loudness(Acoustics& acoustics, const SourceSettings& source,
                            const FloorPlan& floor_plan, std::span<const std::vector<Point>> walls,
                            const std::function<void(double)>& progress)
{
    // Spacings are in cells. Each round adds samples where neighbours differ by more than the
    // tolerance. The figures trade the time that a map takes against how sharp its shadows are.
    constexpr int first_spacing = 24;
    constexpr std::array finer_spacings{11, 8, 5, 3};
    constexpr std::size_t most_in_a_round = 700;
    constexpr float tolerance_db = 2;

    FloorSamples samples(floor_plan, walls, first_spacing);
    std::vector<float> shadows;
    const auto measure_new = [&](std::size_t round) {
        const std::span<const int> cells = samples.cells().subspan(shadows.size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            shadows.push_back(shadow_db(acoustics, source, ear_over(floor_plan, cells[i])));
            progress((round + static_cast<double>(i) / cells.size()) / (finer_spacings.size() + 1));
        }
    };
    measure_new(0);
    for (std::size_t round = 0; round < finer_spacings.size(); ++round) {
        samples.refine(shadows, tolerance_db, finer_spacings[round], most_in_a_round);
        measure_new(round + 1);
    }

    std::vector<float> levels = samples.blend(shadows);
    for (int cell = 0; cell < floor_plan.grid.size(); ++cell) {
        if (!std::isnan(levels[cell])) {
            levels[cell] = open_air_level_db(source, ear_over(floor_plan, cell)) - levels[cell];
        }
    }
    return levels;
}

} // namespace atrium::plan
