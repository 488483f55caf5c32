#pragma once

#include "viewer_queries.hpp"
#include "debug_draw.hpp"
#include "sound_worker.hpp"
#include "walker.hpp"

// Each adds one overlay to a sketch.

namespace atrium::view {

inline constexpr std::array path_names{"direct", "round edges", "through matter"};

/// For a plan.
void sketch_listener(const Walker& walker, const Camera& camera, Sketch& sketch);

void sketch_rooms(Senses& senses, const Camera& camera, Sketch& sketch);
/// All of the listener's room's, and the open ones of the others.
void sketch_apertures(Senses& senses, const Vec3& listener, const Camera& camera, Sketch& sketch);

/// All of the chosen source's, with their losses, and the loudest of each other's.
void sketch_paths(const SoundSurvey::Findings& findings, const Vec3& listener, const Camera& camera,
                  Sketch& sketch);
void sketch_reverb(const SoundSurvey::Findings& findings, const Camera& camera, Sketch& sketch);
void sketch_emitters(Senses& senses, const Vec3& listener, Sketch& sketch);

} // namespace atrium::view
