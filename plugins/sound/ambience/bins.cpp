#include "bins.hpp"

#include <cmath>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::ambience {
namespace {

/// The least metres above the ground from which a field sounds, so that a small bump does not hide
/// it.
constexpr float min_emission_height = 0.5F;

/// The weighted mean and variance of some numbers.
struct WeightedMoments {
    /// It starts just above 0, so that an empty sector divides by no zero.
    float weight = 1e-30F;
    float sum = 0;
    float sum_of_squares = 0;

    void add(float value, float its_weight)
    {
        weight += its_weight;
        sum += its_weight * value;
        sum_of_squares += its_weight * (value * value);
    }
    [[nodiscard]] float mean() const { return sum / weight; }
    [[nodiscard]] float variance() const { return sum_of_squares / weight - mean() * mean(); }
};

} // namespace

std::span<const Bin> BinBuilder::bins_of(const FieldResource& field, const Vec3& listener)
{
    field_ = &field;
    listener_ = listener;
    bins_.assign(field.settings.voices, {});
    switch (field.settings.model) {
    case FieldModel::sector:
        bin_by_sector();
        break;
    case FieldModel::polar:
        bin_by_ring();
        break;
    case FieldModel::grid:
        bin_by_square();
        break;
    case FieldModel::gradient:
        bin_by_gradient();
        break;
    }
    return bins_;
}

void BinBuilder::bin_by_sector()
{
    const int rings = std::max(field_->settings.rings, 1);
    const int sectors = field_->settings.voices / rings;
    const std::size_t merged = gather_sectors(sectors);
    for (int sector = 0; sector < sectors; ++sector) {
        // The rings span three standard deviations of the logarithm of distance, so that they lie
        // where the sector's sound comes from.
        WeightedMoments moments;
        for (std::size_t cell = sector * merged; rings > 1 && cell < (sector + 1) * merged;
             ++cell) {
            for (const PixelSums& pixels : shells_.of_cell(cell)) {
                const float log = pixels.empty() ? 0 : pixels.log_distance();
                moments.add(log, pixels.sums[PixelSums::loudness]);
            }
        }
        const float mean = moments.mean();
        const float span = 3 * std::sqrt(std::max(moments.variance(), 0.1F));
        fill_rings(sector, merged, rings, [&](float log) { return 0.5F + (log - mean) / span; });
    }
}

void BinBuilder::bin_by_ring()
{
    const FieldSettings& settings = field_->settings;
    const int rings = settings.rings > 0
                          ? settings.rings
                          : std::max(1, static_cast<int>(std::sqrt(settings.voices / 2)));
    const std::size_t merged = gather_sectors(settings.voices / rings);
    // The rings grow by a constant factor, from 2 m outward.
    const float span = std::max(1.0F, std::log2(reach()) - 1);
    for (int sector = 0; sector < settings.voices / rings; ++sector) {
        fill_rings(sector, merged, rings, [&](float log) { return (log - 1) / span; });
    }
}

void BinBuilder::fill_rings(std::size_t sector, std::size_t merged, int rings,
                            FunctionRef<float(float)> ring_of)
{
    ATRIUM_ASSERT((sector + 1) * rings <= bins_.size() &&
                  (sector + 1) * merged <= shells_.cell_count());
    for (std::size_t cell = sector * merged; cell < (sector + 1) * merged; ++cell) {
        for (const PixelSums& pixels : shells_.of_cell(cell)) {
            if (pixels.empty()) {
                continue;
            }
            const Bin bin = attenuate_by_terrain(pixels);
            const float place = std::clamp(ring_of(pixels.log_distance()) * rings - 0.5F, 0.0F,
                                           static_cast<float>(rings - 1));
            const auto inner = static_cast<int>(place);
            // Sound cross-fades from one ring to the next over half the width of a ring.
            const float outer =
                std::clamp(2 * (place - static_cast<float>(inner)) - 0.5F, 0.0F, 1.0F);
            bins_[sector * rings + inner].sums += (1 - outer) * bin.sums;
            bins_[sector * rings + std::min(inner + 1, rings - 1)].sums += outer * bin.sums;
        }
    }
}

void BinBuilder::bin_by_square()
{
    const int voices = field_->settings.voices;
    const auto rows = static_cast<int>(std::sqrt(voices));
    shells_.gather(*field_, listener_, ground_, ShellGrid::Squares{voices / rows, rows, reach()});
    for (std::size_t cell = 0; cell < shells_.cell_count(); ++cell) {
        fill_rings(cell, 1, 1, [](float /*log*/) { return 0.0F; });
    }
}

void BinBuilder::bin_by_gradient()
{
    const std::size_t cells = gather_sectors(1);
    fill_rings(0, cells, 1, [](float /*log*/) { return 0.0F; });
    // The gradient of 1 / r² falls off by one more power of r.
    MapPoint gradient = MapPoint::Zero();
    for (std::size_t cell = 0; cell < cells; ++cell) {
        for (const PixelSums& pixels : shells_.of_cell(cell)) {
            if (!pixels.empty()) {
                gradient += to_map(pixels.sums.segment<3>(PixelSums::direction)) *
                            std::exp2(-pixels.log_distance());
            }
        }
    }
    for (const int part : {int{Bin::arrival}, int{Bin::pixels} + int{PixelSums::direction}}) {
        auto way = bins_[0].sums.segment<3>(part);
        const MapPoint turned = bearing_toward(gradient) * to_map(way).stableNorm();
        way = Vec3(turned.x(), way.y(), turned.y()).array();
    }
}

std::size_t BinBuilder::gather_sectors(int count)
{
    const int merged = (8 + count - 1) / count;
    shells_.gather(*field_, listener_, ground_, ShellGrid::Sectors{count * merged});
    return merged;
}

float BinBuilder::reach() const
{
    return std::min(field_->settings.range, field_->settings.area.sizes().maxCoeff());
}

Bin BinBuilder::attenuate_by_terrain(const PixelSums& pixels)
{
    Vec3 direction = pixels.mean_direction();
    Spectrum kept = Spectrum::Ones();
    if (!ground_.is_flat()) {
        const MapPoint level = to_map(direction);
        const MapPoint place =
            to_map(listener_) + bearing_toward(level) * std::exp2(pixels.log_distance()) *
                                    std::sqrt(std::max(0.0F, 1 - direction.y() * direction.y()));
        const Vec3 probe =
            ground_.above(place, std::max(field_->settings.height, min_emission_height));
        if (const auto path = ground_.taut(listener_, probe); path.points.size() > 2) {
            const Vec3 straight = probe - listener_;
            kept = diffracted_energy(path.length, straight.norm());
            direction += direction.norm() *
                         ((path.points[1] - listener_).normalized() - straight.normalized());
        }
    }
    const Spectrum heard = kept * pixels.sums[PixelSums::loudness];
    Bin bin;
    bin.sums << heard, heard[mid_band] * direction.array(), heard[mid_band] * pixels.log_distance(),
        pixels.sums.head<PixelSums::weighted_log_distance>();
    return bin;
}

} // namespace atrium::sound::ambience
