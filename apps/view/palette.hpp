#pragma once

#include <array>

#include <atrium/highlight.hpp>

namespace atrium::view::palette {

inline constexpr Rgb selection = 0x4DA6FF;
inline constexpr Rgb listener = 0x2F8CFF;
inline constexpr Rgb source = 0xFF7A59;
/// By PathKind.
inline constexpr std::array<Rgb, 3> paths{0x3DDC84, 0x35C4FF, 0xFF6EC7};
inline constexpr Rgb opening = 0x2EE6D6;
inline constexpr Rgb partition = 0xFFA040;
inline constexpr Rgb reverb = 0xFFC247;
inline constexpr Rgb object_cell = 0xFF5A8A;
inline constexpr Rgb mesh_cell = 0x38F0FF;
inline constexpr std::array<Rgb, 6> fields{0x2F9BFF, 0xC6F050, 0xFF6A2A,
                                           0xD070FF, 0xFFD84A, 0x40E8C8};

} // namespace atrium::view::palette
