#pragma once

#include <imgui.h>

#include <atrium/highlight.hpp>

namespace atrium::view {

namespace theme {

inline constexpr Rgb panel = 0x1B1E25;
inline constexpr Rgb well = 0x2A2F3A;
inline constexpr Rgb accent = 0x2F7FE0;
inline constexpr Rgb text = 0xE4E7EC;
inline constexpr Rgb quiet = 0x929BAB;
inline constexpr Rgb warning = 0xFFC247;
inline constexpr Rgb error = 0xFF7B72;

inline constexpr float toolbar_height = 44;
inline constexpr float status_height = 30;
inline constexpr float panel_width = 330;

} // namespace theme

[[nodiscard]] inline ImColor ink(Rgb colour, int opacity = 255)
{
    return {static_cast<int>(colour >> 16U), static_cast<int>(colour >> 8U & 255U),
            static_cast<int>(colour & 255U), opacity};
}

/// Sets the current context's colours, sizes and fonts.
void apply_theme();

[[nodiscard]] ImFont* bold_font();
[[nodiscard]] ImFont* fixed_font();

} // namespace atrium::view
