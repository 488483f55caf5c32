#pragma once

#include <cstdint>
#include <string_view>

#include <atrium/highlight.hpp>

namespace atrium {

/// Sends a Highlight of the objects that collide, after each build. Name the plugin in a
/// configuration, or get this from World::service and call mark(). For the writer's thread.
class CollisionHighlight {
public:
    static constexpr std::string_view id = "CollisionHighlight/1";
    static constexpr std::string_view plugin = "collision_highlight";

    static constexpr Rgb yellow = 0xFFE000;

    /// Which of the colliding objects are marked. Walls that merely meet collide too.
    enum class Marks : std::uint8_t { none, props, all };

    /// From the next build on.
    virtual void mark(Marks marks) = 0;

protected:
    ~CollisionHighlight() = default;
};

} // namespace atrium
