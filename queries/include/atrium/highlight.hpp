#pragma once

/// @file
/// The message that asks for objects to be drawn in a colour.

#include <cstdint>
#include <span>
#include <string_view>

#include <atrium/object.hpp>

namespace atrium {

/// A colour as 0xRRGGBB, in the values that a screen shows.
using Rgb = std::uint32_t;

/// A message to whatever draws the world: show these objects in this colour. It replaces the last
/// one from the same sender. Its views last only for the call, so a subscriber copies them.
struct Highlight {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.highlight/1";
    /// Any name that no other sender uses.
    std::string_view sender;
    /// The objects to colour. An empty list clears this sender's highlight.
    std::span<const ObjectId> objects;
    /// The colour for all of them.
    Rgb colour = 0;
};

} // namespace atrium
