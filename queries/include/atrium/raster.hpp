#pragma once

/// @file
/// A grid of numbers, for height maps and the maps of sound fields.

#include <string>
#include <vector>

#include <atrium/error.hpp>

namespace atrium {

/// Numbers on a grid. Columns are counted along x, and rows along z.
struct Raster {
    /// The number of values in each row.
    int columns = 0;
    /// The number of rows.
    int rows = 0;
    /// The `columns * rows` values, row after row.
    std::vector<float> values{};

    /// Returns one value. The indices are not checked.
    [[nodiscard]] float at(int column, int row) const
    {
        return values[static_cast<std::size_t>(row) * columns + column];
    }

    /// Throws unless there is exactly one value for each place, and at least one place.
    void validate() const
    {
        if (columns < 1 || rows < 1 || values.size() != static_cast<std::size_t>(columns) * rows) {
            throw Error("a raster of " + std::to_string(columns) + " by " + std::to_string(rows) +
                        " was given " + std::to_string(values.size()) +
                        " values; it needs one for each place, and at least one");
        }
    }
};

} // namespace atrium
