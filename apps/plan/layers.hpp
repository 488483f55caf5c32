#pragma once

#include <scene/scene.hpp>

#include "labels.hpp"
#include "legend.hpp"

namespace atrium::plan {

/// What each layer of the plan draws on. One unit is one cell of the survey.
struct Sheet {
    Canvas canvas;
    Labels labels;
    Legend legend;
};

/// Floors in the colours of their rooms, then walls and props.
void draw_building(Sheet& sheet, const Frame& frame, const Survey& survey);

/// Sources, the listener and their walk, and the objects that the timeline edits.
void draw_action(Sheet& sheet, const World& world, const scene::Scene& scene, const Grid& grid);

/// In world space, before the timeline.
[[nodiscard]] Vec3 source_position(const World& world, const scene::Source& source);

} // namespace atrium::plan
