#pragma once

#include <array>

namespace atrium::plan {

/// Okabe and Ito's, which colour-blind readers can tell apart.
inline constexpr std::array series_colours{"#999999", "#0072b2", "#e69f00", "#009e73",
                                           "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"};

} // namespace atrium::plan
