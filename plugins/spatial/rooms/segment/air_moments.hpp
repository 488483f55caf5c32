#pragma once

#include "voxelize/brick.hpp"

namespace atrium::rooms {

/// The vector area of some links, in sides of a cell, and its first moment.
struct VectorArea {
    /// The sum of the links' directions. Its length is their projected area.
    Point sum = Point::Zero();
    /// The sum of the dot products of each link's direction and its position in lattice space.
    double moment = 0;

    void add(const VectorArea& other, double weight)
    {
        sum += other.sum * weight;
        moment += other.moment * weight;
    }

    /// Returns the volume of the cone from `apex` to the links, times the number of dimensions.
    /// Links on opposite sides of the apex that lead away from it add up here, and cancel in `sum`.
    [[nodiscard]] double moment_about(const Point& apex) const { return moment - sum.dot(apex); }
};

/// The size, centroid and second moments of a volume of air, in lattice space. Two are combined
/// with +=, which uses the parallel axis theorem.
struct AirMoments {
    /// In cells, corrected for where the faces around it really lie.
    double volume = 0;
    double cells = 0;
    Point middle = Point::Zero();
    /// The second moments of its cells about `middle`.
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    /// The bounds of its cells' centres.
    Extent bounds;
    BoundaryFlags borders;
    /// In sides of a cell: the area of the faces around it, and of the ground that lies over it.
    double walls = 0;
    double ground_above = 0;
    /// Its links to basins of the outside.
    VectorArea way_out{};

    AirMoments& operator+=(const AirMoments& other)
    {
        borders |= other.borders;
        walls += other.walls;
        ground_above += other.ground_above;
        way_out.add(other.way_out, 1);
        if (other.cells > 0) {
            const Point apart = other.middle - middle;
            const double share = other.cells / (cells + other.cells);
            scatter += other.scatter + (apart * (cells * share)) * apart.transpose();
            middle += apart * share;
            volume += other.volume;
            cells += other.cells;
            bounds.extend(other.bounds);
        }
        return *this;
    }

    /// The volume, kept positive. The correction can overshoot for a few cells that are wedged
    /// between faces.
    [[nodiscard]] double size() const { return std::max(volume, cells / 100); }

    /// Returns the length, along a unit vector, of a box with the same variance. A box of length L
    /// has a variance of L * L / 12.
    [[nodiscard]] double extent_along(const Point& way) const
    {
        return std::sqrt(12 * way.dot(scatter * way) / cells);
    }
};

} // namespace atrium::rooms
