#pragma once

#include <atrium/acoustics.hpp>
#include <atrium/terrain_path.hpp>

namespace atrium::sound::acoustics {

/// Blends the reverbs that fields paint at a place into the one that was traced there, unless that
/// place is indoors. `room` is the region that holds it, if that is known. `terrain` must be
/// pinned, and the fields are those of its frame.
[[nodiscard]] Reverb with_painted_reverbs(const Reverb& traced, const Vec3& place,
                                          const std::optional<Region>& room, TerrainPath& terrain);

} // namespace atrium::sound::acoustics
