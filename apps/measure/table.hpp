#pragma once

#include <string_view>

#include <fmt/format.h>

namespace atrium::peers {

/// One line of a list of figures.
inline void print_figure(std::string_view what, double value, int decimals = 0)
{
    fmt::print("  {:<56}{:>10.{}f}\n", what, value, decimals);
}

} // namespace atrium::peers
