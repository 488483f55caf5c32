#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The peer of frustum culling: a SIMD loop over the bounds of all objects.

namespace atrium::measure {

/// The arrays of the loop are padded to a multiple of this, which is four of the widest vectors.
inline constexpr std::size_t loop_padding = 64;

/// A point is inside if `normal` times it, plus `offset`, is not negative.
struct LoopPlane {
    std::array<float, 3> normal;
    float offset;
    /// For each axis, the array of the lower or the upper bounds, whichever lie farther inside.
    std::array<const float*, 3> corner;
};

struct FrustumLoop {
    /// Writes the numbers of the boxes that are outside no plane, and returns how many there are.
    using Cull = std::size_t (*)(const std::array<LoopPlane, 5>& planes, std::size_t count,
                                 std::uint32_t* numbers);

    /// Without a branch, and with one that skips a vector whose boxes are all outside.
    Cull branchless;
    Cull skipping;
    const char* instruction_set;

    /// For the best instruction set that is allowed, as Atrium's own SIMD code is chosen.
    [[nodiscard]] static FrustumLoop best();
};

/// Keeps all code that is dispatched by Highway, Atrium's too, from using more than AVX2.
void disable_avx512();

} // namespace atrium::measure
