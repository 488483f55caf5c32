#include <plan/loudness.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "floor_samples.hpp"

namespace atrium::plan {
namespace {

constexpr std::size_t middle_band = 1;

float distance_loss_db(const SourceSettings& source, float distance)
{
    const float beyond = std::max(distance, source.reference_distance);
    const float amplitude =
        source.distance_model == DistanceModel::inverse
            ? source.reference_distance / beyond
            : (source.max_distance - beyond) / (source.max_distance - source.reference_distance);
    return -20 * std::log10(std::max(amplitude, 1e-12F));
}

float cone_loss_db(const SourceSettings& source, const Vec3& departure)
{
    const Cone& cone = source.cone;
    const float across =
        std::atan2(source.facing.cross(departure).norm(), source.facing.dot(departure)) * 360 /
        std::numbers::pi_v<float>;
    const float share =
        (across - cone.inner_angle) / std::max(cone.outer_angle - cone.inner_angle, 1e-3F);
    return std::clamp(share, 0.0F, 1.0F) * cone.outer_loss_db[middle_band];
}

/// What the level would be with nothing in the way.
float open_air_level_db(const SourceSettings& source, const Vec3& ear)
{
    const Vec3 way = ear - source.position;
    return level_db(source, ear, {.departure = way, .length = way.norm()});
}

Vec3 ear_over(const Survey& survey, int index)
{
    constexpr float below_ceiling = 0.2F;
    const Cell& cell = survey.cells[index];
    const Point at = survey.grid.center(index);
    const float highest = std::max(cell.ceiling - below_ceiling, (cell.floor + cell.ceiling) / 2);
    return {at.x(), survey.plan_height.value_or(std::min(cell.floor + ear_above_floor, highest)),
            at.y()};
}

/// How far the world puts the level below that of the open air.
float shadow_db(Acoustics& acoustics, const SourceSettings& source, const Vec3& ear)
{
    // Deeper shadows all look alike, so their borders are not worth finding.
    const float lowest = source.gain_db - loudness_range_db - 6;
    const float open_air = open_air_level_db(source, ear);
    if (open_air <= lowest) {
        return 0;
    }
    // One search serves one listener, so the ends are swapped, which keeps the loss.
    Propagation heard = acoustics.propagate({ear}, {source.position, source.object});
    heard.departure = heard.direction;
    return open_air - std::max(level_db(source, ear, heard), lowest);
}

} // namespace

float level_db(const SourceSettings& source, const Vec3& ear, const Propagation& heard)
{
    return source.gain_db - distance_loss_db(source, (ear - source.position).norm()) -
           cone_loss_db(source, heard.departure) - heard.loss_db[middle_band] -
           air_db_per_metre[middle_band] * heard.length;
}

std::vector<float> loudness(Acoustics& acoustics, const SourceSettings& source,
                            const Survey& survey, std::span<const std::vector<Point>> walls,
                            const std::function<void(double)>& progress)
{
    constexpr int first_spacing = 24;
    constexpr std::array finer_spacings{11, 8, 5, 3};
    constexpr std::size_t most_in_a_round = 700;
    constexpr float tolerance_db = 2;

    FloorSamples samples(survey, walls, first_spacing);
    std::vector<float> shadows;
    const auto measure_new = [&](std::size_t round) {
        const std::span<const int> cells = samples.cells().subspan(shadows.size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            shadows.push_back(shadow_db(acoustics, source, ear_over(survey, cells[i])));
            progress((round + static_cast<double>(i) / cells.size()) / (finer_spacings.size() + 1));
        }
    };
    measure_new(0);
    for (std::size_t round = 0; round < finer_spacings.size(); ++round) {
        samples.refine(shadows, tolerance_db, finer_spacings[round], most_in_a_round);
        measure_new(round + 1);
    }

    std::vector<float> levels = samples.blend(shadows);
    for (int cell = 0; cell < survey.grid.size(); ++cell) {
        if (!std::isnan(levels[cell])) {
            levels[cell] = open_air_level_db(source, ear_over(survey, cell)) - levels[cell];
        }
    }
    return levels;
}

} // namespace atrium::plan
