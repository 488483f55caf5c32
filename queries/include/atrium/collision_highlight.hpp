#pragma once

/// @file
/// The service that marks colliding objects in pictures.

#include <cstdint>
#include <string_view>

#include <atrium/highlight.hpp>

namespace atrium {

/// Sends a Highlight of the objects that collide, after each build. To turn it on, name its plugin
/// in a configuration, or get it from World::service and call mark(). Use it on the writer's
/// thread.
class CollisionHighlight {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "CollisionHighlight/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "collision_highlight";

    /// The colour of its highlights.
    static constexpr Rgb yellow = 0xFFE000;

    /// Which of the colliding objects are marked. Walls that merely meet collide too, so marking
    /// all of them can mark most of a level.
    enum class Marks : std::uint8_t {
        none,  ///< No object is marked.
        props, ///< Only objects of Role::prop are marked.
        all,   ///< Objects of every role are marked.
    };

    /// Chooses what is marked, from the next build on.
    virtual void mark(Marks marks) = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~CollisionHighlight() = default;
};

} // namespace atrium
