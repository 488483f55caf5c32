#pragma once

#include "benchmark.hpp"
#include "jolt.hpp"

namespace atrium::measure {

/// A stage's scene in Jolt, which no row may change.
struct JoltStage {
    explicit JoltStage(const Stage& stage) : world(stage.scene) {}

    JoltWorld world;
};

/// Compares the distances that Jolt has found along rays with Atrium's.
void compare_jolt_rays(Benchmark& benchmark, const Stage& stage, RayShooting& shooting,
                       std::span<const Ray> rays, std::span<const float> peer);

} // namespace atrium::measure
