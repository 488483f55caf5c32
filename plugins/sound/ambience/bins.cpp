#include "bins.hpp"

#include <cmath>

namespace atrium::ambience {
namespace {

/// Sound leaves a field from this far above it, so that the least bump does not hide it.
constexpr float sounding_height = 0.5F;

} // namespace

std::span<const Bin> Binner::bins_of(const Field& field, const Vec3& listener)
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

void Binner::bin_by_sector()
{
    const int rings = std::max(field_->settings.rings, 1);
    const int sectors = field_->settings.voices / rings;
    const std::size_t merged = gather_sectors(sectors);
    for (int sector = 0; sector < sectors; ++sector) {
        // The rings divide the distances from which most of the sector's sound comes.
        Eigen::Array3f moments(1e-30F, 0, 0);
        for (std::size_t cell = sector * merged; rings > 1 && cell < (sector + 1) * merged;
             ++cell) {
            for (const Patch& patch : patches_.of_cell(cell)) {
                const float log = patch.empty() ? 0 : patch.log_distance();
                moments += patch.sums[Patch::loudness] * Eigen::Array3f(1, log, log * log);
            }
        }
        const float mean = moments[1] / moments[0];
        const float span = 3 * std::sqrt(std::max(moments[2] / moments[0] - mean * mean, 0.1F));
        fill_rings(sector, merged, rings, [&](float log) { return 0.5F + (log - mean) / span; });
    }
}

void Binner::bin_by_ring()
{
    const FieldSettings& settings = field_->settings;
    const int rings = settings.rings > 0
                          ? settings.rings
                          : std::max(1, static_cast<int>(std::sqrt(settings.voices / 2)));
    const std::size_t merged = gather_sectors(settings.voices / rings);
    // Each is as many times wider than the last, from 2 m out.
    const float span = std::max(1.0F, std::log2(reach()) - 1);
    for (int sector = 0; sector < settings.voices / rings; ++sector) {
        fill_rings(sector, merged, rings, [&](float log) { return (log - 1) / span; });
    }
}

void Binner::fill_rings(std::size_t sector, std::size_t merged, int rings,
                        FunctionRef<float(float)> ring_of)
{
    for (std::size_t cell = sector * merged; cell < (sector + 1) * merged; ++cell) {
        for (const Patch& patch : patches_.of_cell(cell)) {
            if (patch.empty()) {
                continue;
            }
            const Bin bin = over_the_ground(patch);
            const float place = std::clamp(ring_of(patch.log_distance()) * rings - 0.5F, 0.0F,
                                           static_cast<float>(rings - 1));
            const auto inner = static_cast<int>(place);
            // It passes from ring to ring over half the width of one.
            const float outer =
                std::clamp(2 * (place - static_cast<float>(inner)) - 0.5F, 0.0F, 1.0F);
            bins_[sector * rings + inner].sums += (1 - outer) * bin.sums;
            bins_[sector * rings + std::min(inner + 1, rings - 1)].sums += outer * bin.sums;
        }
    }
}

void Binner::bin_by_square()
{
    const int voices = field_->settings.voices;
    const auto rows = static_cast<int>(std::sqrt(voices));
    patches_.gather(*field_, listener_, ground_, Patches::Squares{voices / rows, rows, reach()});
    for (std::size_t cell = 0; cell < patches_.cell_count(); ++cell) {
        fill_rings(cell, 1, 1, [](float /*log*/) { return 0.0F; });
    }
}

void Binner::bin_by_gradient()
{
    const std::size_t cells = gather_sectors(1);
    fill_rings(0, cells, 1, [](float /*log*/) { return 0.0F; });
    // The gradient of 1 / r² falls off by one more power of r.
    MapPoint gradient = MapPoint::Zero();
    for (std::size_t cell = 0; cell < cells; ++cell) {
        for (const Patch& patch : patches_.of_cell(cell)) {
            if (!patch.empty()) {
                gradient += from_above(patch.sums.segment<3>(Patch::pull)) *
                            std::exp2(-patch.log_distance());
            }
        }
    }
    for (const int part : {int{Bin::arrival}, int{Bin::patch} + int{Patch::pull}}) {
        auto way = bins_[0].sums.segment<3>(part);
        const MapPoint turned = bearing_toward(gradient) * from_above(way).stableNorm();
        way = Eigen::Array3f(turned.x(), way.y(), turned.y());
    }
}

std::size_t Binner::gather_sectors(int count)
{
    const int merged = (8 + count - 1) / count;
    patches_.gather(*field_, listener_, ground_, Patches::Sectors{count * merged});
    return merged;
}

float Binner::reach() const
{
    return std::min(field_->settings.range, field_->settings.area.sizes().maxCoeff());
}

Bin Binner::over_the_ground(const Patch& patch)
{
    Vec3 direction = patch.mean_direction();
    sound::Spectrum kept = sound::Spectrum::Ones();
    if (!ground_.is_flat()) {
        const MapPoint level = from_above(direction);
        const MapPoint place = from_above(listener_) +
                               bearing_toward(level) * std::exp2(patch.log_distance()) *
                                   std::sqrt(std::max(0.0F, 1 - direction.y() * direction.y()));
        const Vec3 probe = ground_.above(place, std::max(field_->settings.height, sounding_height));
        if (const auto path = ground_.taut(listener_, probe); path.points.size() > 2) {
            const Vec3 straight = probe - listener_;
            kept = sound::diffracted_energy(path.length, straight.norm());
            direction += direction.norm() *
                         ((path.points[1] - listener_).normalized() - straight.normalized());
        }
    }
    const sound::Spectrum heard = kept * patch.sums[Patch::loudness];
    Bin bin;
    bin.sums << heard, heard[1] * direction.array(), heard[1] * patch.log_distance(),
        patch.sums.head<Patch::depth>();
    return bin;
}

} // namespace atrium::ambience
