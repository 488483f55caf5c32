#pragma once

#include <atrium/acoustics.hpp>
#include <atrium/terrain_path.hpp>

namespace atrium::sound::acoustics {

/// Blends the reverbs that fields paint at a place out of doors into the one that was traced there.
/// `terrain` must be pinned, and the fields are those of its frame.
[[nodiscard]] Reverb with_painted_reverbs(const Reverb& traced, const Vec3& place,
                                          TerrainPath& terrain);

} // namespace atrium::sound::acoustics
