#pragma once

#include <functional>
#include <span>
#include <vector>

#include <atrium/audio.hpp>
#include <plan/floor_plan.hpp>

namespace atrium::plan {

inline constexpr float ear_above_floor = 1.6F;
/// How far below a source's gain the levels are told apart.
inline constexpr float loudness_range_db = 72;

/// The level at 1 kHz and without reverb, against the sound at its reference distance with no gain.
/// `source` is in world space.
[[nodiscard]] float level_db(const SourceSettings& source, const Vec3& ear,
                             const Propagation& heard);

/// That level in each cell of a plan's floor, and NaN in the others. It asks for the loss at a
/// few thousand places, most densely where it changes, and blends those, though never across
/// `walls`, which are lines in cells.
[[nodiscard]] std::vector<float> loudness(Acoustics& acoustics, const SourceSettings& source,
                                          const FloorPlan& floor_plan,
                                          std::span<const std::vector<Point>> walls,
                                          const std::function<void(double)>& progress);

} // namespace atrium::plan
