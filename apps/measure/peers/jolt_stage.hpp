#pragma once

#include "benchmark.hpp"
#include "jolt.hpp"

namespace atrium::measure {

/// A stage's scene in Jolt, with its defaults and tuned.
struct JoltWorlds {
    explicit JoltWorlds(const Stage& stage)
        : worlds{JoltWorld(stage.scene), JoltWorld(stage.scene, {.tuned = true})}
    {
    }

    std::array<JoltWorld, 2> worlds;
};

/// Compares the distances that Jolt has found along rays with Atrium's.
void compare_jolt_rays(Benchmark& benchmark, const Stage& stage, RayShooting& shooting,
                       std::span<const Ray> rays, std::span<const float> peer);

} // namespace atrium::measure
