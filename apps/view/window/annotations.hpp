#pragma once

#include <SDL.h>

#include "../session.hpp"

namespace atrium::view {

/// Draws markers, labels, legends and notices over the picture, at the window's own resolution.
void annotate(Session& session, const SDL_Rect& view, bool has_crosshair);

} // namespace atrium::view
