#pragma once

#include <memory>
#include <span>

#include <atrium/traversal.hpp>

namespace atrium {

/// What became of one object between two builds, however many edits that took. Removals come first,
/// so a slot is free before it is used again.
struct Change {
    enum class Kind : std::uint8_t { add, update, rebuild, remove };

    Kind kind;
    /// Null for `add`. It lasts until the end of the build.
    const Object* before;
    /// Null for `remove`. It lasts as long as any frame that holds it, so a structure may keep it
    /// until that object's next change.
    const Object* after;
};

/// A spatial structure's working state, on the writer's side. Structures build in parallel, so a
/// call may come on any thread, but never two at once.
class Structure {
public:
    Structure() = default;
    Structure(const Structure&) = delete;
    Structure& operator=(const Structure&) = delete;
    virtual ~Structure() = default;

    /// Applies what changed since the last call; the first call adds every object. Readers go on
    /// using earlier results meanwhile, so those must not change. A structure that throws is
    /// discarded, and a new one starts afresh at the next build.
    [[nodiscard]] virtual std::shared_ptr<const Traversal>
    build(const std::shared_ptr<const Frame>& frame, std::span<const Change> changes, float dt) = 0;
};

} // namespace atrium
