#pragma once

#include <string>
#include <vector>

#include <atrium/error.hpp>

namespace atrium {

/// Numbers on a grid, row after row. Columns run along x, and rows along z.
struct Raster {
    int columns = 0;
    int rows = 0;
    std::vector<float> values{};

    [[nodiscard]] float at(int column, int row) const
    {
        return values[static_cast<std::size_t>(row) * columns + column];
    }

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
