#pragma once

#include <string>

#include <atrium/error.hpp>
#include <atrium/math.hpp>

// Checks on a caller's input. Atrium's own invariants use ATRIUM_ASSERT.

namespace atrium {

/// Throws an Error that says `problem`, unless the condition holds.
inline void require(bool holds, const char* problem)
{
    if (!holds) {
        throw Error(problem);
    }
}

/// Whether every coordinate is finite and no larger than max_coordinate.
template <class Point>
[[nodiscard]] bool is_in_range(const Eigen::MatrixBase<Point>& point)
{
    return (point.array().abs() <= max_coordinate).all();
}

/// `what` names the point in the error, as in "the listener's position".
inline void require_in_range(const Vec3& point, const char* what)
{
    if (!is_in_range(point)) {
        throw Error(std::string(what) + " must be finite, and within 1e9 m");
    }
}

} // namespace atrium
