#pragma once

// What the wide tests share on every instruction set. The tests themselves are in the -inl.hpp
// files of this folder.

#include <array>

#include <atrium/triangle_packet.hpp>

namespace atrium::wide {

inline constexpr std::size_t width = TrianglePacket::width;
/// One number for each lane.
using Row = std::array<float, width>;
/// Eight boxes: low x, high x, low y, and so on.
using Planes = std::array<Row, 6>;

} // namespace atrium::wide
