#pragma once

/// @file
/// The interface that a spatial structure implements in order to follow a world's edits.

#include <cstdint>
#include <memory>
#include <span>

#include <atrium/traversal.hpp>

namespace atrium {

class Workers;

/// What became of one object between two builds, however many edits that took. Removals come first,
/// so a slot is free before it is used again.
struct Change {
    /// The net effect of the edits.
    enum class Kind : std::uint8_t {
        add,     ///< The object is new.
        update,  ///< It has the same mesh, and anything else may have changed.
        rebuild, ///< It has another mesh, and anything else may have changed too.
        remove,  ///< It is gone.
    };

    /// What happened to the object.
    Kind kind;
    /// The object as it was, or null for `add`. It lasts until the end of the build.
    const Object* before;
    /// The object as it is, or null for `remove`. It lasts as long as any frame that holds it, so a
    /// structure may keep the pointer until that object's next change.
    const Object* after;
};

/// A spatial structure's working state, on the writer's side. Structures build in parallel, so a
/// call may come on any thread, but never two at once unless its comment says so.
class Structure {
public:
    Structure() = default;
    Structure(const Structure&) = delete;
    Structure& operator=(const Structure&) = delete;
    virtual ~Structure() = default;

    /// Applies what changed since the last call, and returns an immutable view of `frame`. The
    /// first call adds every object. `dt` is the frame's length in seconds.
    ///
    /// Readers go on using earlier results meanwhile, so those must not change. A structure that
    /// throws is discarded, and a new one starts afresh at the next build.
    [[nodiscard]] virtual std::shared_ptr<const Traversal>
    build(const std::shared_ptr<const Frame>& frame, std::span<const Change> changes, float dt) = 0;

    /// Optional: makes whatever build() would make for this mesh, and returns something that keeps
    /// it alive. It serves World::prepare, so any number of threads may call it, even during
    /// build(). It should use no threads but those of `workers`.
    [[nodiscard]] virtual std::shared_ptr<const void> prepare(const Mesh& /*mesh*/,
                                                              Workers& /*workers*/)
    {
        return nullptr;
    }

    /// Optional: says whether only stores read the results of the builds that follow. If so, those
    /// may leave slow work to catch_up(), as long as their answers are right without it.
    virtual void allow_postponing(bool /*allowed*/) {}
    /// Optional: does the work that builds have postponed. A store's thread calls it before each
    /// update, so calls may come at once, and during build().
    virtual void catch_up(Workers& /*workers*/) {}
};

} // namespace atrium
