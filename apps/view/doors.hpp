#pragma once

#include <map>

#include "editor.hpp"

namespace atrium::view {

/// Whether it is an upright slab of a door's size.
[[nodiscard]] bool can_swing(const Object& object);

/// Swings objects about the upright edge that is nearer to their own origin. A swing is an edit
/// like any other.
class Doors {
public:
    /// Opens it away from `pusher`, or shuts it if this has opened it.
    void toggle(Editor& editor, const Object& object, const Vec3& pusher);
    void advance(Editor& editor, float dt);
    [[nodiscard]] bool is_swinging() const { return !swinging_.empty(); }

private:
    struct Door {
        Value shut;
        /// As this last left it.
        Value left;
        Vec3 hinge;
        float degrees;
        /// From 0 for shut to 1.
        float open = 0;
        bool opens = true;
    };

    void swing(Editor& editor, float by);

    std::map<std::string, Door> doors_;
    std::string swinging_;
    Gesture gesture_ = 0;
};

} // namespace atrium::view
