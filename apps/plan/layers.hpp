#pragma once

#include <plan/openings.hpp>
#include <plan/room_colours.hpp>
#include <scene/scene.hpp>

#include "labels.hpp"
#include "legend.hpp"

namespace atrium::plan {

/// What each layer of the plan draws on. One unit is one cell of the survey.
struct Sheet {
    Canvas canvas;
    Labels labels;
    Legend legend{};
    /// The part of the legend that lists the rooms.
    Legend rooms{};
};

/// In the colours of their rooms, which it names.
void draw_floors(Sheet& sheet, const Survey& survey, const RoomColours& colours);

/// Steps, walls and props.
void draw_walls(Sheet& sheet, const Frame& frame, const Survey& survey);

void draw_openings(Sheet& sheet, std::span<const Opening> openings, const Grid& grid);

/// Sources, the listener and their walk, and the objects that the timeline edits. What is on
/// another storey is faint or left out.
void draw_action(Sheet& sheet, const World& world, const scene::Scene& scene, const Survey& survey);

/// In world space, before the timeline.
[[nodiscard]] Vec3 source_position(const World& world, const scene::Source& source);

} // namespace atrium::plan
