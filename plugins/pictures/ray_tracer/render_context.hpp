#pragma once

#include <atrium/ray_tracer.hpp>
#include <atrium/traversal.hpp>

#include "colours.hpp"

namespace atrium::tracer {

class Section;

/// What the threads of one call to `render` share. They only read it.
struct RenderContext {
    struct Mark {
        ObjectId object{};
        Radiance colour{};
    };

    [[nodiscard]] const Radiance* mark_of(ObjectId object) const
    {
        return object.slot < marks.size() && marks[object.slot].object == object
                   ? &marks[object.slot].colour
                   : nullptr;
    }

    Lens lens;
    /// The caller's settings, with the rows clamped to the picture.
    RenderSettings settings;
    Box bounds{};
    /// The distance at which the haze hides half of a face's colour.
    float haze_metres = 0;
    /// Indexed by material id.
    std::vector<Appearance> appearances{};
    /// The highlighted objects, indexed by slot.
    std::vector<Mark> marks{};
    /// The structure whose nodes Colouring::nodes counts.
    const Traversal* structure = nullptr;
    /// It is null unless the picture is a plan.
    const Section* section = nullptr;
};

} // namespace atrium::tracer
