#pragma once

// Small SIMD vectors of a fixed size. A port to another compiler rewrites this file and
// <atrium/detail/platform.hpp>.
//
// They are the vector types of GCC and Clang. Arithmetic and bitwise operators work lane by lane, a
// scalar operand is copied to every lane, a comparison gives -1 or 0 in each lane, `mask ? a : b`
// selects by lane, and `vector[i]` is one lane. Neither of our libraries can do this job: Highway's
// fallback has only one lane, and Eigen fills its vectors through memory, which stalls.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <atrium/detail/platform.hpp>
#include <atrium/math.hpp>

// These are macros because the BVH is compiled once for each instruction set. A function here would
// be compiled for the baseline alone, and Clang refuses to pass a 32-byte vector between the two.

/// ATRIUM_SHUFFLE(a, b, indices...) picks lanes by constant indices. Those of `b` follow `a`'s.
#define ATRIUM_SHUFFLE(...) __builtin_shufflevector(__VA_ARGS__)
/// Converts each lane as static_cast would, to a vector type with as many lanes.
#define ATRIUM_CONVERT(vector, Type) __builtin_convertvector(vector, Type)
/// Goes after a lambda's parameters and forces it inline, which keeps its vectors in registers.
#define ATRIUM_INLINE_LAMBDA __attribute__((always_inline))

namespace atrium::simd {

template <class Lane, std::size_t count>
struct VectorOf {
    using Type [[gnu::vector_size(count * sizeof(Lane))]] = Lane;
};

template <class Lane, std::size_t count>
using Vector = typename VectorOf<Lane, count>::Type;

/// Most often x, y, z and a spare lane.
using Float4 = Vector<float, 4>;
using Int4 = Vector<std::int32_t, 4>;
using Double4 = Vector<double, 4>;

[[nodiscard]] inline Float4 to_float4(const Vec3& vector)
{
    return Float4{vector.x(), vector.y(), vector.z(), 0};
}

/// Gives `b` in a lane where either is a NaN, as the processor's own instruction does.
[[nodiscard]] inline Float4 min(Float4 a, Float4 b)
{
    return a < b ? a : b;
}

/// Gives `b` in a lane where either is a NaN.
[[nodiscard]] inline Float4 max(Float4 a, Float4 b)
{
    return a > b ? a : b;
}

/// Rotates the first three lanes, so that x, y, z becomes y, z, x.
[[nodiscard]] inline Float4 yzx(Float4 values)
{
    return ATRIUM_SHUFFLE(values, values, 1, 2, 0, 3);
}

/// Puts the greatest of the first three lanes in each of them.
[[nodiscard]] inline Float4 max_xyz(Float4 values)
{
    return max(values, yzx(max(values, yzx(values))));
}

/// One bit for each lane in which a comparison held.
[[nodiscard]] ATRIUM_ALWAYS_INLINE inline unsigned lane_bits(Int4 mask)
{
#ifdef __SSE__
    return __builtin_ia32_movmskps(reinterpret_cast<Float4>(mask));
#else
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

/// Whether a comparison held in all of the first three lanes.
[[nodiscard]] ATRIUM_ALWAYS_INLINE inline bool all_xyz(Int4 mask)
{
    return (lane_bits(mask) & 7U) == 7U;
}

[[nodiscard]] inline std::array<Float4, 4> transposed(const std::array<Float4, 4>& rows)
{
    const auto low = [](Float4 a, Float4 b) { return ATRIUM_SHUFFLE(a, b, 0, 4, 1, 5); };
    const auto high = [](Float4 a, Float4 b) { return ATRIUM_SHUFFLE(a, b, 2, 6, 3, 7); };
    const std::array mixed{low(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[0], rows[2]),
                           high(rows[1], rows[3])};
    return {low(mixed[0], mixed[1]), high(mixed[0], mixed[1]), low(mixed[2], mixed[3]),
            high(mixed[2], mixed[3])};
}

/// The address need not be aligned.
template <class Lanes>
[[nodiscard]] Lanes load(const void* from)
{
    Lanes lanes;
    std::memcpy(&lanes, from, sizeof(lanes));
    return lanes;
}

/// The address need not be aligned.
template <class Lanes>
void store(void* to, const Lanes& lanes)
{
    std::memcpy(to, &lanes, sizeof(lanes));
}

} // namespace atrium::simd
