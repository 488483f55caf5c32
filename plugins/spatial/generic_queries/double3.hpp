#pragma once

#include <cmath>

#include <atrium/math.hpp>

namespace atrium::generic {

/// A vector for the exact tests of shapes. Unlike Eigen's, which mixes pairs and single numbers by
/// way of memory, it stays in registers.
struct Double3 {
    [[nodiscard]] static Double3 of(const Vec3& v) { return {v.x(), v.y(), v.z()}; }

    /// Adding zero turns -0 into 0.
    [[nodiscard]] Vec3 rounded() const
    {
        return {static_cast<float>(x) + 0.0F, static_cast<float>(y) + 0.0F,
                static_cast<float>(z) + 0.0F};
    }

    friend Double3 operator+(Double3 a, Double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Double3 operator-(Double3 a, Double3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Double3 operator-(Double3 a) { return {-a.x, -a.y, -a.z}; }
    friend Double3 operator*(double k, Double3 a) { return {k * a.x, k * a.y, k * a.z}; }
    friend double dot(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend Double3 cross(Double3 a, Double3 b)
    {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    friend double length(Double3 a) { return std::sqrt(dot(a, a)); }
    /// The largest size of a coordinate.
    friend double magnitude(Double3 a)
    {
        return std::max(std::max(std::abs(a.x), std::abs(a.y)), std::abs(a.z));
    }
    /// Zero stays zero.
    friend Double3 normalized(Double3 a)
    {
        const double size = length(a);
        return size > 0 ? 1 / size * a : a;
    }

    double x = 0;
    double y = 0;
    double z = 0;
};

/// The values that a body covers along an axis.
struct Interval {
    void extend(double value)
    {
        low = std::min(low, value);
        high = std::max(high, value);
    }

    double low = infinity;
    double high = -infinity;
};

/// The interval of some points along an axis, in multiples of its length.
template <class Points>
[[nodiscard]] Interval projected(const Points& points, Double3 axis)
{
    Interval covered;
    for (const Double3& point : points) {
        covered.extend(dot(point, axis));
    }
    return covered;
}

} // namespace atrium::generic
