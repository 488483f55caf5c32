#pragma once

#include <sound/diffraction.hpp>

#include "shell_grid.hpp"

namespace atrium::ambience {

/// What one emitter stands for. All of it is sums, so bins may be added and blended.
struct Bin {
    enum Part : std::uint8_t {
        /// Three: Patch::loudness in each band, less what the terrain takes.
        heard,
        /// Three: that at 1 kHz, times the unit vector from which it arrives.
        arrival = heard + 3,
        /// That, times the logarithm to base 2 of its distance.
        depth = arrival + 3,
        /// Seven: all of a Patch before its depth.
        patch,
    };
    using Sums = Eigen::Array<float, int{patch} + int{Patch::depth}, 1>;

    Sums sums = Sums::Zero();

    [[nodiscard]] float of(Patch::Part part) const { return sums[int{patch} + int{part}]; }
    [[nodiscard]] float heard_at_1_khz() const { return sums[heard + 1]; }
    [[nodiscard]] bool empty() const { return heard_at_1_khz() < 1e-30F; }
};

/// Shares a field out among bins, as its model has it.
class Binner {
public:
    explicit Binner(Ground& ground) : ground_(ground) {}

    /// As many as the field has voices. They last until the next call.
    [[nodiscard]] std::span<const Bin> bins_of(const Field& field, const Vec3& listener);

private:
    /// Each sector is `merged` cells, and `ring_of` places a logarithm of distance among its rings.
    void fill_rings(std::size_t sector, std::size_t merged, int rings,
                    FunctionRef<float(float)> ring_of);
    void bin_by_sector();
    void bin_by_ring();
    void bin_by_square();
    void bin_by_gradient();
    /// Gathers at least eight cells, so that the terrain is probed all round. Returns how many make
    /// a sector.
    std::size_t gather_sectors(int count);
    /// How far its models look, in metres.
    [[nodiscard]] float reach() const;
    [[nodiscard]] Bin over_the_ground(const Patch& patch);

    Ground& ground_;
    Patches patches_;
    std::vector<Bin> bins_;
    // Of the call in hand.
    const Field* field_ = nullptr;
    Vec3 listener_ = Vec3::Zero();
};

/// A unit vector, even for a way with no length.
[[nodiscard]] inline MapPoint bearing_toward(const MapPoint& way)
{
    return way.isZero(0) ? MapPoint(MapPoint::UnitX()) : MapPoint(way.stableNormalized());
}

} // namespace atrium::ambience
