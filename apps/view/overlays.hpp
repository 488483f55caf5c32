#pragma once

#include "debug_draw.hpp"
#include "sound_worker.hpp"
#include "viewer_queries.hpp"
#include "walker.hpp"

// Each of these adds one overlay to a DebugDraw.

namespace atrium::view {

inline constexpr std::array path_names{"direct", "round edges", "through matter"};

/// Marks the listener, in the plan view.
void draw_listener(const Walker& walker, const Camera& camera, DebugDraw& debug);

void draw_rooms(ViewerQueries& queries, const Camera& camera, DebugDraw& debug);
/// Draws every aperture of the listener's room, and the open ones of other rooms.
void draw_apertures(ViewerQueries& queries, const Vec3& listener, const Camera& camera,
                    DebugDraw& debug);

/// Draws every path of the chosen source, with its loss, and the loudest path of each other source.
void draw_paths(const SoundWorker::Result& result, const Vec3& listener, const Camera& camera,
                DebugDraw& debug);
void draw_reverb(const SoundWorker::Result& result, const Camera& camera, DebugDraw& debug);
void draw_emitters(ViewerQueries& queries, const Vec3& listener, DebugDraw& debug);

} // namespace atrium::view
