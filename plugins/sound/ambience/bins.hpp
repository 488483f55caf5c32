#pragma once

#include <sound/diffraction.hpp>

#include "shell_grid.hpp"

namespace atrium::sound::ambience {

/// The part of a field that one emitter stands for. Every part is a plain sum, so bins can be added
/// and blended. A bake stores these numbers in this order, so they must not change.
struct Bin {
    enum Part : std::uint8_t {
        /// One number for each band: PixelSums::loudness, less what the terrain takes.
        heard,
        /// Three numbers: what is heard in the mid band, times the unit vector from which it
        /// arrives.
        arrival = heard + band_count,
        /// What is heard in the mid band, times the base-2 logarithm of its distance.
        weighted_log_distance = arrival + 3,
        /// Seven numbers: all of PixelSums before its weighted_log_distance.
        pixels,
    };
    using Sums = Eigen::Array<float, int{pixels} + int{PixelSums::weighted_log_distance}, 1>;

    Sums sums = Sums::Zero();

    [[nodiscard]] float of(PixelSums::Part part) const { return sums[int{pixels} + int{part}]; }
    [[nodiscard]] float heard_at_1_khz() const { return sums[heard + mid_band]; }
    [[nodiscard]] bool empty() const { return heard_at_1_khz() < 1e-30F; }
};

/// Shares a field among its voices, in the way that its FieldModel says.
class BinBuilder {
public:
    explicit BinBuilder(Ground& ground) : ground_(ground) {}

    /// Returns one bin for each of the field's voices. They last until the next call.
    [[nodiscard]] std::span<const Bin> bins_of(const FieldResource& field, const Vec3& listener);

private:
    /// Adds one sector, which is `merged` cells wide, to its rings. `ring_of` maps the logarithm of
    /// a distance to a place among the rings, from 0 to 1.
    void fill_rings(std::size_t sector, std::size_t merged, int rings,
                    FunctionRef<float(float)> ring_of);
    void bin_by_sector();
    void bin_by_ring();
    void bin_by_square();
    void bin_by_gradient();
    /// Sums the field into at least eight cells, so that the terrain is probed in all directions.
    /// Returns how many cells make one of the `count` sectors.
    std::size_t gather_sectors(int count);
    /// How far the grid and the rings extend, in metres.
    [[nodiscard]] float reach() const;
    /// Applies the diffraction loss of one terrain path to a shell, and turns its direction toward
    /// the crest.
    [[nodiscard]] Bin attenuate_by_terrain(const PixelSums& pixels);

    Ground& ground_;
    ShellGrid shells_;
    std::vector<Bin> bins_;
    // The arguments of the current call.
    const FieldResource* field_ = nullptr;
    Vec3 listener_ = Vec3::Zero();
};

/// Normalizes a vector. A zero vector gives +x.
[[nodiscard]] inline MapPoint bearing_toward(const MapPoint& way)
{
    return way.isZero(0) ? MapPoint(MapPoint::UnitX()) : MapPoint(way.stableNormalized());
}

} // namespace atrium::sound::ambience
