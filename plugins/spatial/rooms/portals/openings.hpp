#pragma once

#include "border_patches.hpp"

namespace atrium::rooms {

/// Divides an open patch where a post or a mullion stands in it, since cells on both sides of one
/// may touch. Scraps go with the nearest opening.
[[nodiscard]] std::vector<BorderPatch> separate_openings(const Rooms& rooms,
                                                         const BorderPatch& patch);

} // namespace atrium::rooms
