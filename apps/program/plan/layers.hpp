#pragma once

#include <plan/openings.hpp>
#include <plan/room_colours.hpp>

#include "labels.hpp"
#include "legend.hpp"
#include "scene_state.hpp"

namespace atrium::plan {

/// What each layer of the plan draws on. One unit is one cell of the plan.
struct Drawing {
    Canvas canvas;
    Labels labels;
    Legend legend{};
    /// The part of the legend that lists the rooms.
    Legend rooms{};
};

/// Bare ground, shaded and with contours.
void draw_relief(Drawing& drawing, const FloorPlan& floor_plan);

void draw_fields(Drawing& drawing, const SceneState& scene_state, const Grid& grid);
/// Each field's emitters, as the listener hears them.
void draw_emitters(Drawing& drawing, const SceneState& scene_state, const Grid& grid);

/// Fills the floors with the colours of their rooms, and labels those.
void draw_floors(Drawing& drawing, const FloorPlan& floor_plan, const RoomColours& colours);

/// Colours the floors by how loud a source is at ear height.
void draw_loudness(Drawing& drawing, Acoustics& acoustics, const PlacedSource& source,
                   const FloorPlan& floor_plan, const Section& section,
                   const std::function<void(double)>& progress);

/// Steps, walls and props.
void draw_walls(Drawing& drawing, const Frame& frame, const FloorPlan& floor_plan,
                const Section& section);

void draw_openings(Drawing& drawing, std::span<const Opening> openings, const Grid& grid);

/// Sources, the listener and their walk, and the objects that the timeline has yet to edit. What is
/// on another storey is faint or left out.
void draw_action(Drawing& drawing, const SceneState& scene_state, const FloorPlan& floor_plan);

/// False for what a floor or a ceiling hides from this storey.
[[nodiscard]] bool is_on_storey(const FloorPlan& floor_plan, const Vec3& point);

/// Such as "−12 dB".
[[nodiscard]] std::string signed_decibels(float level);

/// Such as "#ff8000".
[[nodiscard]] std::string css(const Colour& colour);

} // namespace atrium::plan
