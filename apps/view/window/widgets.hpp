#pragma once

#include <optional>
#include <span>
#include <string>

#include <atrium/material.hpp>

#include "../log.hpp"
#include "theme.hpp"

// Whatever a text holds, these show it as it is.

namespace atrium::view {

/// A window that stays where it is put. Call ImGui::End after it.
void begin_pane(const char* name, ImVec2 place, ImVec2 size, ImGuiWindowFlags flags = 0);

void heading(const std::string& text);
/// It wraps at the window's edge.
void note(const std::string& text, Rgb colour = theme::quiet);
/// Starts a row of a form, whose next widget fills the rest.
void row(const char* label);
void tip(const std::string& text);

/// A button that is lit while `is_on`.
bool toggle(const char* label, bool is_on, const std::string& hint);

/// A drop-down. Returns what has just been chosen.
std::optional<std::string> choose(const char* id, const std::string& shown,
                                  FunctionRef<std::vector<std::string>()> list);

/// A bar for each band, from 0 to `full`. `format` takes its value.
void band_bars(const Bands& values, float full, const char* format, Rgb colour);

[[nodiscard]] Rgb colour_of(Log::Kind kind);

} // namespace atrium::view
