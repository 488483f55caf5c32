#pragma once

#include "console_pane.hpp"

namespace atrium::view {

struct ToolName {
    const char* title;
    const char* hint;
};

/// By Tool.
inline constexpr std::array<ToolName, 8> tool_names{{
    {"Select",
     "Click to select, drag to move, and Shift-drag to raise. R turns, and Delete deletes."},
    {"Wall", "Drag along the floor, or click to wall up the narrowest way."},
    {"Door", "Click in a doorway, or drag from the hinge. E opens and shuts it."},
    {"Crate", "Click on a floor. It blocks sound, and shapes no rooms."},
    {"Source", "Click where it should sound."},
    {"Dig", "Click on a voxel."},
    {"Place", "Click on the side of a voxel."},
    {"Paint", "Drag over the ground. Shift erases."},
}};

/// The toolbar, the status bar, and the cards that come up over the view.
class Bars {
public:
    Bars(Session& session, ConsolePane& console) : session_(session), console_(console) {}

    bool shows_help = false;

    void show_toolbar();
    void show_status();
    /// `middle` is the view's.
    void show_help(ImVec2 middle);
    /// Asks what to do with edits that are not saved. Returns whether to close now.
    [[nodiscard]] bool confirm_closing(ImVec2 middle);

private:
    Session& session_;
    ConsolePane& console_;
    std::size_t lines_seen_ = 0;
    /// The log's latest line is shown for a while. A note does not push out a fresh warning.
    Log::Line message_{};
    double message_until_ = 0;
    bool is_asking_ = false;
};

} // namespace atrium::view
