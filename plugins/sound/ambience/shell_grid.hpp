#pragma once

#include <span>
#include <vector>

#include "field.hpp"
#include "ground.hpp"

namespace atrium::ambience {

/// Sums over some of a field's pixels, as seen from a listener. A pixel's strength is in square
/// metres, and its energy is that over the square of its distance.
struct Patch {
    enum Part : std::uint8_t {
        strength,
        /// Its strength, times how far it lies above the listener.
        rise,
        energy,
        /// Its energy, as it fades toward the end of the range.
        loudness,
        /// Three: that, times the unit vector toward it.
        pull,
        /// That, times the logarithm to base 2 of its distance.
        depth = pull + 3,
    };
    using Sums = Eigen::Array<float, 8, 1>;

    Sums sums = Sums::Zero();

    [[nodiscard]] bool empty() const { return sums[loudness] <= 0; }
    [[nodiscard]] float log_distance() const { return sums[depth] / sums[loudness]; }
    [[nodiscard]] Vec3 mean_direction() const { return sums.segment<3>(pull) / sums[loudness]; }
};

/// A listener's surroundings, divided into cells, and each cell into shells by distance.
class Patches {
public:
    /// At 2 m, and then each four times as far.
    static constexpr std::size_t shells = 8;

    /// Cells by bearing, the first toward +x.
    struct Sectors {
        int count;
    };
    /// Cells by x and z, over `reach` metres each way. The outer ones go on for ever.
    struct Squares {
        int columns;
        int rows;
        float reach;
    };

    /// Sums the field up. Pixels are taken together in squares that look small from the listener,
    /// each with the correction that its covariance gives.
    void gather(const Field& field, const Vec3& listener, Ground& ground, const Sectors& cells);
    void gather(const Field& field, const Vec3& listener, Ground& ground, const Squares& cells);

    [[nodiscard]] std::size_t cell_count() const { return patches_.size() / shells; }
    [[nodiscard]] std::span<const Patch> of_cell(std::size_t cell) const
    {
        return std::span(patches_).subspan(cell * shells, shells);
    }

private:
    std::vector<Patch> patches_;
};

} // namespace atrium::ambience
