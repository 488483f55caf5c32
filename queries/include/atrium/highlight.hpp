#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <atrium/object.hpp>

namespace atrium {

/// 0xRRGGBB, as a screen shows it.
using Rgb = std::uint32_t;

/// A message to whatever draws the world: show these objects in this colour. It takes the place of
/// the last from the same sender.
struct Highlight {
    static constexpr std::string_view id = "atrium.highlight/1";
    std::string_view sender;
    std::span<const ObjectId> objects;
    Rgb colour = 0;
};

} // namespace atrium
