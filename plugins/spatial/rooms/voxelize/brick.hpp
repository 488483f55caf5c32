#pragma once

#include <bit>
#include <bitset>
#include <memory>
#include <vector>

#include "labels.hpp"
#include "lattice.hpp"

namespace atrium::rooms {

using CellSet = std::bitset<brick_cells>;

/// Returns the cells that pass `test`. It is several times quicker than setting them one by one.
template <class Test>
[[nodiscard]] CellSet cells_where(const Test& test)
{
    std::array<std::uint64_t, brick_cells / 64> words{};
    for (int word = 0; word < std::ssize(words); ++word) {
        for (int bit = 0; bit < 64; ++bit) {
            words[word] |= std::uint64_t{test(word * 64 + bit)} << bit;
        }
    }
    return std::bit_cast<CellSet>(words);
}

/// Which kinds of surface a volume of air touches. They tell whether it is enclosed, and whether it
/// is inside an `air` object.
struct BoundaryFlags {
    /// The front of a face of architecture, and the back of one.
    bool front : 1 = false;
    bool back : 1 = false;
    /// Matter that begins at no face, as it can in an open mesh.
    bool faceless_matter : 1 = false;
    /// The inside of an `air` object.
    bool air_object : 1 = false;
    /// The back of a face of terrain, or of any surface that has one side, seen from below.
    bool underground : 1 = false;
    /// Space that has no brick and is outside, at full clearance.
    bool open_air : 1 = false;

    BoundaryFlags& operator|=(const BoundaryFlags& other)
    {
        front = front || other.front;
        back = back || other.back;
        faceless_matter = faceless_matter || other.faceless_matter;
        air_object = air_object || other.air_object;
        underground = underground || other.underground;
        open_air = open_air || other.open_air;
        return *this;
    }
    friend bool operator==(const BoundaryFlags&, const BoundaryFlags&) = default;
};

/// The place where a link that leaves a cell of air first meets a face. A brick may have thousands,
/// so the distance and the normal are stored in 16-bit fixed point.
class FaceCrossing {
public:
    /// `distance` is in cells. `normal` is a unit vector that points away from the cell.
    FaceCrossing(int cell, int direction, double distance, const Point& normal, bool open,
                 BoundaryFlags borders)
        : link_(cell * 8 + direction), distance_((static_cast<int>(distance * 2 * 65535) + 1) / 2),
          normal_{static_cast<std::int16_t>(normal.x() * 32767),
                  static_cast<std::int16_t>(normal.y() * 32767),
                  static_cast<std::int16_t>(normal.z() * 32767)},
          open_(open), borders_(borders)
    {
    }

    /// Numbers the link within its brick, by cell and then by direction.
    [[nodiscard]] int link() const { return link_; }
    [[nodiscard]] int cell() const { return link_ >> 3; }
    [[nodiscard]] int direction() const { return link_ & 7; }
    [[nodiscard]] double distance() const { return distance_ * (1.0 / 65535); }
    [[nodiscard]] Point normal() const
    {
        const double x = normal_[0];
        const double y = normal_[1];
        const double z = normal_[2];
        const double length = std::max(std::sqrt(x * x + y * y + z * z), 1.0);
        return {x / length, y / length, z / length};
    }
    [[nodiscard]] bool has_the_normal_of(const FaceCrossing& other) const
    {
        return normal_[0] == other.normal_[0] && normal_[1] == other.normal_[1] &&
               normal_[2] == other.normal_[2];
    }
    /// Whether its face runs along an axis, as nearly as the stored normal tells.
    [[nodiscard]] bool runs_along(int axis) const { return normal_[axis] == 0; }
    /// The size of the normal's component along the link. Links along all three axes cross a
    /// slanted face, and with this weight their crossings add up to its area.
    [[nodiscard]] double facing() const
    {
        return std::abs(normal_[direction() / 2]) * (1.0 / 32767);
    }
    [[nodiscard]] Point position(const Cell& brick) const
    {
        const auto along = [&](int axis) {
            const auto whole =
                static_cast<double>(brick[axis] * brick_side + coordinate_of(cell(), axis));
            return direction() / 2 == axis ? whole + (direction() % 2 * 2 - 1) * distance() : whole;
        };
        return {along(0), along(1), along(2)};
    }
    /// Whether only faces of `air` cut the link.
    [[nodiscard]] bool open() const { return open_; }
    [[nodiscard]] BoundaryFlags borders() const { return borders_; }

    friend bool operator==(const FaceCrossing&, const FaceCrossing&) = default;

private:
    std::uint16_t link_;
    std::uint16_t distance_;
    std::array<std::int16_t, 3> normal_;
    bool open_;
    BoundaryFlags borders_;
};

/// A coarse brick keeps one crossing for each square of this many cells a side.
inline constexpr int coarse_side = 8;

/// The air of a coarse brick, which is all large and lies in layers between plain walls.
struct CoarseCells {
    /// Each cell's layer, counted from 1. Every link between two layers is cut.
    PackedLabels labels;
    Label layers = 0;
    /// The cut links that lead from its air into other bricks, numbered as by FaceCrossing::link.
    std::vector<std::uint16_t> cut_exits;

    friend bool operator==(const CoarseCells&, const CoarseCells&) = default;
};

/// The voxels of one brick. They depend only on the geometry within its reach and `examined`, and
/// never on other bricks.
struct Brick {
    CellSet air;
    /// The cells that no face and no border of matter touches. Every point of such a cell is in the
    /// same region as its centre.
    CellSet homogeneous;
    /// Sorted by link().
    std::vector<FaceCrossing> crossings;
    /// Whether it has so many faces that fetching them again would cost more than searching them.
    bool detailed = false;
    /// Null unless the brick is coarse. See coarse_brick.cpp.
    std::unique_ptr<const CoarseCells> coarse;
    /// The space beyond its reach in which faces have decided whether it is coarse.
    Extent examined;

    /// Returns how many cut links a crossing stands for. A coarse brick has crossings along one
    /// axis only, so on a slanted face they also stand for those along the other two.
    [[nodiscard]] double weight(const FaceCrossing& crossing) const
    {
        return coarse ? coarse_side * coarse_side /
                            std::max(crossing.facing() * crossing.facing(), 0.1)
                      : 1;
    }

    /// Gives each cell a mask with a bit for each direction in which its link is cut. Links that
    /// only faces of `air` cut are included if `by_air_too` is set. A coarse brick marks only
    /// the links that leave it.
    void mark_cuts(PerCell<std::uint8_t>& cuts, bool by_air_too) const
    {
        cuts.fill(0);
        if (coarse) {
            for (const int link : coarse->cut_exits) {
                cuts[link >> 3] |= 1U << (link & 7);
            }
            return;
        }
        for (const FaceCrossing& crossing : crossings) {
            cuts[crossing.cell()] |= (by_air_too || !crossing.open() ? 1U : 0U)
                                     << crossing.direction();
        }
    }
};

} // namespace atrium::rooms
