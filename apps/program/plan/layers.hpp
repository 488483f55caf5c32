#pragma once

#include <plan/openings.hpp>
#include <plan/room_colours.hpp>

#include "labels.hpp"
#include "legend.hpp"
#include "moment.hpp"

namespace atrium::plan {

/// What each layer of the plan draws on. One unit is one cell of the survey.
struct Sheet {
    Canvas canvas;
    Labels labels;
    Legend legend{};
    /// The part of the legend that lists the rooms.
    Legend rooms{};
};

/// Bare ground, shaded and with contours.
void draw_relief(Sheet& sheet, const Survey& survey);

void draw_fields(Sheet& sheet, const Moment& moment, const Grid& grid);
/// Of each field, for the listener.
void draw_emitters(Sheet& sheet, const Moment& moment, const Grid& grid);

/// In the colours of their rooms, which it names.
void draw_floors(Sheet& sheet, const Survey& survey, const RoomColours& colours);

/// In colours for how loud a source is at the height of an ear.
void draw_loudness(Sheet& sheet, Acoustics& acoustics, const PlacedSource& source,
                   const Survey& survey, const Section& section,
                   const std::function<void(double)>& progress);

/// Steps, walls and props.
void draw_walls(Sheet& sheet, const Frame& frame, const Survey& survey, const Section& section);

void draw_openings(Sheet& sheet, std::span<const Opening> openings, const Grid& grid);

/// Sources, the listener and their walk, and the objects that the timeline has yet to edit. What is
/// on another storey is faint or left out.
void draw_action(Sheet& sheet, const Moment& moment, const Survey& survey);

/// False for what a floor or a ceiling hides from this storey.
[[nodiscard]] bool is_on_storey(const Survey& survey, const Vec3& point);

/// Such as "−12 dB".
[[nodiscard]] std::string signed_decibels(float level);

/// Such as "#ff8000".
[[nodiscard]] std::string css(const Colour& colour);

} // namespace atrium::plan
