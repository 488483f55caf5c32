#pragma once

#include <array>
#include <cstddef>

#include <sound/heeded.hpp>

namespace atrium::sound {

/// Keeps a box around all the objects that sound heeds, at about the cost of what has changed.
///
/// The box grows at once. To shrink it takes a look at every object, so each of its six faces
/// remembers the object that pushed it out, and the box is measured again only after such an object
/// has gone or has moved well inside.
class WorldBounds {
public:
    /// Call this for every change since the last frame. Either object may be null.
    void note_change(const Object* before, const Object* after);
    /// Call this after those changes, with the frame that they lead to.
    void finish(const Frame& frame, const Heeded& heeded);

    /// It always holds every heeded object. It may be too large by some metres, or for some frames.
    [[nodiscard]] const Box& box() const { return box_; }

private:
    void extend(const Object& object);
    /// How many metres an object stays within a face. Faces 0 to 2 are the low x, y and z.
    [[nodiscard]] float inset(const Object& object, int face) const;

    Box box_;
    std::array<ObjectId, 6> outermost_{};
    bool may_shrink_ = false;
    std::size_t frames_to_wait_ = 0;
};

} // namespace atrium::sound
