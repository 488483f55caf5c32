#pragma once

#include "benchmark.hpp"

// What the rows share in which props move from frame to frame.

namespace atrium::measure {

/// Atrium, or one of a peer's methods, in such a row.
struct Side {
    std::string name;
    /// Does a frame's work, given its edits and its number.
    std::function<void(const Edits&, std::size_t)> frame;
};

/// One side's frames, in seconds.
struct FrameTimes {
    std::string name;
    double mean = 0;
    double worst = 0;
};

/// Takes each side through the same frames, in turns of 50.
[[nodiscard]] std::vector<FrameTimes> time_frames(const Motion& motion, std::size_t frames,
                                                  const std::vector<Side>& sides);

/// Adds a result for the first side, which is Atrium, against the fastest of the others.
void add_frames(Benchmark& benchmark, const std::vector<FrameTimes>& times);

/// The scene as it is after these frames.
[[nodiscard]] TestScene scene_after(TestScene scene, const Motion& motion, std::size_t frames);

} // namespace atrium::measure
