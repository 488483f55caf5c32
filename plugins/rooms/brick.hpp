#pragma once

#include <span>
#include <vector>

#include "lattice.hpp"

namespace atrium::rooms {

/// Numbers a brick's components of air from 1.
using Label = std::uint16_t;
inline constexpr Label no_air = 0;

/// A label for each cell of a brick, in as few bits as they need: none, if they are all alike.
class Labels {
public:
    Labels() = default;
    explicit Labels(std::span<const Label, brick_cells> labels);

    [[nodiscard]] Label operator[](int cell) const
    {
        if (bits_ == 0) {
            return lowest_;
        }
        const auto bit = static_cast<unsigned>(cell) * bits_;
        return lowest_ + ((words_[bit / 64] >> (bit % 64)) & ((1U << bits_) - 1));
    }

private:
    std::vector<std::uint64_t> words_;
    Label lowest_ = no_air;
    unsigned bits_ = 0;
};

/// Where a link that leaves a cell of air first meets a face.
class Crossing {
public:
    /// `distance` is in cells. `normal` is a unit vector that points away from the cell.
    Crossing(int cell, int direction, double distance, const Point& normal);

    [[nodiscard]] int cell() const { return link_ / direction_count; }
    [[nodiscard]] int direction() const { return link_ % direction_count; }
    [[nodiscard]] Point normal() const { return normal_.cast<double>().normalized(); }
    [[nodiscard]] Point position(const Cell& brick) const
    {
        return centre(cell_of(brick, cell())) + centre(step(direction())) * (distance_ / 65535.0);
    }

private:
    std::uint16_t link_;
    std::uint16_t distance_;
    Eigen::Matrix<std::int16_t, 3, 1> normal_;
};

/// What a body of air borders on.
struct Borders {
    /// The front of a face of architecture, and the back of one.
    bool front = false;
    bool back = false;
    /// Matter with no face before it, as open meshes have.
    bool bare_matter = false;
    /// The inside of an `air` object.
    bool air_object = false;

    Borders& operator|=(const Borders& other)
    {
        front = front || other.front;
        back = back || other.back;
        bare_matter = bare_matter || other.bare_matter;
        air_object = air_object || other.air_object;
        return *this;
    }
};

/// The sums over a body of air, in lattice space.
struct Summary {
    /// In cells, corrected by where the faces around it really lie.
    double volume = 0;
    double cells = 0;
    Point centre_sum = Point::Zero();
    /// Of its cells' centres.
    Extent bounds;
    Borders borders;

    Summary& operator+=(const Summary& other)
    {
        volume += other.volume;
        cells += other.cells;
        centre_sum += other.centre_sum;
        bounds.extend(other.bounds);
        borders |= other.borders;
        return *this;
    }
    [[nodiscard]] Point middle() const { return centre_sum / cells; }
};

/// Cells of air that links join within one brick.
struct Component {
    Summary summary;
    /// A cell near its middle, and whether that cell is a whole link away from any face.
    std::uint16_t heart = 0;
    bool roomy = false;
};

/// Consecutive links out of one side of a brick that start in one component. Those that are
/// blocked, or start in matter, have no_air.
struct SideRun {
    /// Of the side's 256 links, the one after this run.
    std::uint16_t end;
    Label label;
};

/// A cube of cells. It depends only on the geometry in its reach, never on other bricks, and it
/// never changes, so versions share it.
struct Brick {
    Labels labels;
    /// Label 1 comes first.
    std::vector<Component> components;
    /// Links that are blocked, and links that only faces of `air` cut.
    std::vector<Crossing> walls;
    std::vector<Crossing> openings;
    /// By direction.
    std::array<std::vector<SideRun>, direction_count> sides;
};

} // namespace atrium::rooms
