// Eight floats at once, in as many Highway vectors as that takes. Highway includes each -inl file
// once for each instruction set, which is why its guard toggles.
#if defined(ATRIUM_WIDE_FLOAT8) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_WIDE_FLOAT8
#undef ATRIUM_WIDE_FLOAT8
#else
#define ATRIUM_WIDE_FLOAT8
#endif

#include <bit>

#include <hwy/highway.h>

#include <atrium/toolkit/detail/simd.hpp>
#include <atrium/toolkit/internal/wide.hpp>

/// For a lambda that is called more than once, which the compiler would rather not inline.
#define ATRIUM_HWY_LAMBDA HWY_ATTR ATRIUM_INLINE_LAMBDA

HWY_BEFORE_NAMESPACE();
namespace atrium::wide::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, width>;
using WordTag = hn::RebindToSigned<Tag>;
inline constexpr std::size_t lanes = hn::MaxLanes(Tag());
inline constexpr std::size_t chunks = width / lanes;

/// One bit for each lane.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = (1U << width) - 1;

/// Removes the lowest lane from a mask that is not empty, and returns it.
template <class Set>
HWY_INLINE std::size_t take_first(Set& set)
{
    const auto lane = static_cast<std::size_t>(std::countr_zero(set));
    set &= set - 1;
    return lane;
}

/// Removes from a mask the lane that has the least value, and returns it.
HWY_INLINE std::size_t take_least(LaneMask& set, const Row& values)
{
    LaneMask others = set;
    std::size_t least = take_first(others);
    while (others != 0) {
        const std::size_t lane = take_first(others);
        least = values[lane] < values[least] ? lane : least;
    }
    set ^= 1U << least;
    return least;
}

/// Turns a Highway mask of up to 16 lanes into bits.
template <class AnyTag>
HWY_INLINE std::uint64_t bits_of(AnyTag tag, hn::Mask<AnyTag> mask)
{
#if HWY_TARGET == HWY_AVX3 && HWY_COMPILER_GCC && !HWY_COMPILER_CLANG
    // g++ 12 merges a comparison with the widening of its mask, and may then spill one byte and
    // load four. This keeps the two apart, and is no instruction.
    asm("" : "+k"(mask.raw));
#endif
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, mask, bits.data());
    return hn::MaxLanes(tag) > 8 ? bits[0] | bits[1] << 8U : bits[0];
}

template <class AnyTag>
HWY_INLINE hn::Mask<AnyTag> mask_of(AnyTag tag, std::uint64_t bits)
{
    return hn::LoadMaskBits(tag, std::bit_cast<std::array<std::uint8_t, 8>>(bits).data());
}

struct Float8 {
    Float8() = default;
    HWY_INLINE Float8(float each) { parts.fill(hn::Set(Tag(), each)); }

    [[nodiscard]] static HWY_INLINE Float8 load(const float* from)
    {
        Float8 loaded;
        for (std::size_t i = 0; i < chunks; ++i) {
            loaded.parts[i] = hn::LoadU(Tag(), from + i * lanes);
        }
        return loaded;
    }

    HWY_INLINE void store(float* to) const
    {
        for (std::size_t i = 0; i < chunks; ++i) {
            hn::StoreU(parts[i], Tag(), to + i * lanes);
        }
    }

    [[nodiscard]] HWY_INLINE Row row() const
    {
        Row values;
        store(values.data());
        return values;
    }

    std::array<hn::Vec<Tag>, chunks> parts;
};

template <class Operation, class... Operands>
HWY_INLINE Float8 lanewise(const Operation& operation, const Operands&... operands)
{
    Float8 result;
    for (std::size_t i = 0; i < chunks; ++i) {
        result.parts[i] = operation(operands.parts[i]...);
    }
    return result;
}

HWY_INLINE Float8 operator+(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Add(x, y); }, a, b);
}

HWY_INLINE Float8 operator-(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Sub(x, y); }, a, b);
}

HWY_INLINE Float8 operator*(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Mul(x, y); }, a, b);
}

HWY_INLINE Float8 operator/(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Div(x, y); }, a, b);
}

HWY_INLINE Float8 min(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Min(x, y); }, a, b);
}

HWY_INLINE Float8 max(Float8 a, Float8 b)
{
    return lanewise([](auto x, auto y) HWY_ATTR { return hn::Max(x, y); }, a, b);
}

HWY_INLINE Float8 min(Float8 a, Float8 b, Float8 c)
{
    return min(min(a, b), c);
}

HWY_INLINE Float8 max(Float8 a, Float8 b, Float8 c)
{
    return max(max(a, b), c);
}

HWY_INLINE Float8 abs(Float8 a)
{
    return lanewise([](auto x) HWY_ATTR { return hn::Abs(x); }, a);
}

HWY_INLINE Float8 sqrt(Float8 a)
{
    return lanewise([](auto x) HWY_ATTR { return hn::Sqrt(x); }, a);
}

HWY_INLINE float least_lane(Float8 a)
{
    for (std::size_t i = 1; i < chunks; ++i) {
        a.parts[0] = hn::Min(a.parts[0], a.parts[i]);
    }
    return hn::GetLane(hn::MinOfLanes(Tag(), a.parts[0]));
}

/// It is fused only on some processors, so use it only where a margin covers the difference.
HWY_INLINE Float8 mul_add(Float8 a, Float8 b, Float8 c)
{
    return lanewise([](auto x, auto y, auto z) HWY_ATTR { return hn::MulAdd(x, y, z); }, a, b, c);
}

HWY_INLINE Float8 mul_sub(Float8 a, Float8 b, Float8 c)
{
    return lanewise([](auto x, auto y, auto z) HWY_ATTR { return hn::MulSub(x, y, z); }, a, b, c);
}

HWY_INLINE Float8 where_less(Float8 a, Float8 b, Float8 then, Float8 otherwise)
{
    return lanewise([](auto x, auto y, auto yes, auto no)
                        HWY_ATTR { return hn::IfThenElse(hn::Lt(x, y), yes, no); },
                    a, b, then, otherwise);
}

HWY_INLINE LaneMask operator<=(Float8 a, Float8 b)
{
    LaneMask set = 0;
    for (std::size_t i = 0; i < chunks; ++i) {
        set |= bits_of(Tag(), hn::Le(a.parts[i], b.parts[i])) << i * lanes;
    }
    return set;
}

/// Each lane gets the value of the one four away.
HWY_INLINE Float8 halves_swapped(Float8 a)
{
    return [](auto tag, const auto& parts) HWY_ATTR {
        Float8 swapped;
        for (std::size_t i = 0; i < chunks; ++i) {
            if constexpr (hn::MaxLanes(tag) == width) {
                swapped.parts[i] = hn::SwapAdjacentBlocks(parts[i]);
            } else {
                swapped.parts[i] = parts[i ^ chunks / 2];
            }
        }
        return swapped;
    }(Tag(), a.parts);
}

/// The lanes of eight words whose top bit is set or, given `below`, the bit so many below the top.
template <int below = 0>
HWY_INLINE LaneMask top_bits(const std::uint32_t* words)
{
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    // This avoids a comparison and a mask register, which the compiler spills in a way that stalls.
    const auto all = hn::LoadU(WordTag(), reinterpret_cast<const std::int32_t*>(words));
    return _mm256_movemask_ps(hn::BitCast(Tag(), hn::ShiftLeft<below>(all)).raw);
#else
    LaneMask set = 0;
    for (std::size_t first = 0; first < width; first += lanes) {
        const auto some =
            hn::LoadU(WordTag(), reinterpret_cast<const std::int32_t*>(words + first));
        set |= bits_of(WordTag(), hn::Lt(hn::ShiftLeft<below>(some), hn::Zero(WordTag()))) << first;
    }
    return set;
#endif
}

/// Eight points or directions.
struct Vec3x8 {
    [[nodiscard]] static HWY_INLINE Vec3x8 all(const Vec3& each)
    {
        return {each.x(), each.y(), each.z()};
    }

    Float8 x;
    Float8 y;
    Float8 z;
};

HWY_INLINE Vec3x8 operator-(const Vec3x8& a, const Vec3x8& b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Vec3x8 halves_swapped(const Vec3x8& a)
{
    return {halves_swapped(a.x), halves_swapped(a.y), halves_swapped(a.z)};
}

HWY_INLINE Vec3x8 abs(const Vec3x8& a)
{
    return {abs(a.x), abs(a.y), abs(a.z)};
}

HWY_INLINE Float8 dot(const Vec3x8& a, const Vec3x8& b)
{
    return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

HWY_INLINE Vec3x8 cross(const Vec3x8& a, const Vec3x8& b)
{
    return {mul_sub(a.y, b.z, a.z * b.y), mul_sub(a.z, b.x, a.x * b.z),
            mul_sub(a.x, b.y, a.y * b.x)};
}

} // namespace atrium::wide::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
