#pragma once

#include <span>
#include <vector>

#include <sound/field.hpp>
#include <sound/ground.hpp>

namespace atrium::sound::ambience {

/// Sums over some of a field's pixels, as seen from a listener. A pixel's strength is its value
/// times its area in square metres, and its energy is that over the square of its distance. Every
/// part is a plain sum, so two of these can be added.
struct PixelSums {
    enum Part : std::uint8_t {
        strength,
        /// The strength, times the height above the listener.
        rise,
        energy,
        /// The energy, after the fade toward the end of the field's range.
        loudness,
        /// Three numbers: the loudness, times the unit vector toward the pixel.
        direction,
        /// The loudness, times the base-2 logarithm of the distance.
        weighted_log_distance = direction + 3,
    };
    using Sums = Eigen::Array<float, 8, 1>;

    Sums sums = Sums::Zero();

    [[nodiscard]] bool empty() const { return sums[loudness] <= 0; }
    [[nodiscard]] float log_distance() const
    {
        return sums[weighted_log_distance] / sums[loudness];
    }
    [[nodiscard]] Vec3 mean_direction() const
    {
        return sums.segment<3>(direction) / sums[loudness];
    }
};

/// Divides the ground around a listener into cells, and each cell into shells by distance, and sums
/// a field's pixels in each. See shell_grid.cpp.
class ShellGrid {
public:
    /// The shells are centred at 2 m, and then each four times as far as the last, up to 33 km.
    static constexpr std::size_t shells = 8;

    /// Cells by compass bearing. The first is centred on +x.
    struct Sectors {
        int count;
    };
    /// Cells by x and z, over `reach` metres each way. The outermost have no outer edge.
    struct Squares {
        int columns;
        int rows;
        float reach;
    };

    /// Replaces the sums with those of this field.
    void gather(const FieldResource& field, const Vec3& listener, Ground& ground,
                const Sectors& cells);
    void gather(const FieldResource& field, const Vec3& listener, Ground& ground,
                const Squares& cells);

    [[nodiscard]] std::size_t cell_count() const { return shells_.size() / shells; }
    [[nodiscard]] std::span<const PixelSums> of_cell(std::size_t cell) const
    {
        return std::span(shells_).subspan(cell * shells, shells);
    }

private:
    std::vector<PixelSums> shells_;
};

} // namespace atrium::sound::ambience
