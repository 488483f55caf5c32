#pragma once

#include <atrium/ray_tracer.hpp>
#include <atrium/traversal.hpp>

#include "colours.hpp"

namespace atrium::tracer {

class Section;

/// All that one call's threads share, and only read.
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
    /// With its rows cut to the picture.
    RenderSettings settings;
    Box bounds{};
    /// At which half of a face is lost in the haze.
    float haze_metres = 0;
    /// By material.
    std::vector<Appearance> appearances{};
    /// By slot.
    std::vector<Mark> marks{};
    /// For Colouring::nodes.
    const Traversal* structure = nullptr;
    /// For a plan.
    const Section* section = nullptr;
};

} // namespace atrium::tracer
