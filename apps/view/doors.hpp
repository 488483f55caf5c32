#pragma once

#include <map>

#include <atrium/ray_shooting.hpp>

#include "editor.hpp"

namespace atrium::view {

/// Whether it is an upright slab of a door's size.
[[nodiscard]] bool can_swing(const Object& object);

/// Swings objects about the upright edge that is nearer to their own origin. A swing is an edit
/// like any other.
class Doors {
public:
    /// Swings a door back, if this class has swung it before. Otherwise the door shuts into a
    /// doorway, or opens away from `pusher`.
    void toggle(Editor& editor, RayShooting& rays, const Object& object, const Vec3& pusher);
    void advance(Editor& editor, float dt);
    [[nodiscard]] bool is_swinging() const { return !swinging_.empty(); }

private:
    struct Door {
        Value start;
        /// Its entry after the last swing, which shows whether something else has edited it since.
        Value left;
        Vec3 hinge;
        float degrees;
        bool began_open;
        /// The share of `degrees`, and whether that is growing.
        float turned = 0;
        bool turns_on = true;
    };

    void swing(Editor& editor, float by);

    std::map<std::string, Door> doors_;
    std::string swinging_;
    Gesture gesture_ = 0;
};

} // namespace atrium::view
