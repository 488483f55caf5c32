#include "frustum_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frustum_loop.cpp"
#include <hwy/foreach_target.h> // IWYU pragma: keep

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace atrium::measure::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET > HWY_AVX3
/// For each mask of eight bits, the places of the bits that are set.
constexpr auto set_bits = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (unsigned mask = 0; mask < table.size(); ++mask) {
        std::size_t count = 0;
        for (std::uint8_t bit = 0; bit < 8; ++bit) {
            table[mask][count] = bit;
            count += mask >> bit & 1U;
        }
    }
    return table;
}();
#endif

/// Writes `first` plus the place of each lane that is set, and returns how many there are. Without
/// AVX-512, a table is several times as fast as Highway's CompressStore.
template <class Tag, class Mask>
HWY_INLINE std::size_t list_lanes(Tag tag, Mask mask, std::uint32_t first, std::uint32_t* numbers)
{
#if HWY_TARGET <= HWY_AVX3
    return hn::CompressStore(hn::Iota(tag, 0) + hn::Set(tag, first), mask, tag, numbers);
#else
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, mask, bits.data());
    const auto places = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), set_bits[bits[0]].data());
    hn::StoreU(hn::PromoteTo(tag, places) + hn::Set(tag, first), tag, numbers);
    return hn::CountTrue(tag, mask);
#endif
}

template <bool skips>
std::size_t cull(const std::array<LoopPlane, 5>& given, std::size_t count, std::uint32_t* numbers)
{
    // A copy, which the stores cannot alias.
    const std::array<LoopPlane, 5> planes = given;
    const hn::CappedTag<float, loop_padding / 4> floats;
    const hn::RebindToSigned<decltype(floats)> integers;
    const hn::RebindToUnsigned<decltype(floats)> ids;
    const std::size_t lanes = hn::Lanes(floats);
    std::size_t listed = 0;
    // Four vectors at a time share each of a plane's numbers, of which there are too many to keep
    // in registers.
    for (std::size_t first = 0; first < count; first += 4 * lanes) {
        // A sign bit is set for each box that is outside any plane.
        std::array<decltype(hn::Zero(floats)), 4> signs;
        signs.fill(hn::Zero(floats));
        for (const LoopPlane& plane : planes) {
            for (std::size_t i = 0; i < signs.size(); ++i) {
                auto height = hn::Set(floats, plane.offset);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    height = hn::MulAdd(hn::Set(floats, plane.normal[axis]),
                                        hn::Load(floats, plane.corner[axis] + first + i * lanes),
                                        height);
                }
                signs[i] = hn::Or(signs[i], height);
            }
        }
        for (std::size_t i = 0; i < signs.size(); ++i) {
            const auto inside = hn::BitCast(integers, signs[i]) > hn::Set(integers, -1);
            if (!skips || !hn::AllFalse(integers, inside)) {
                listed += list_lanes(ids, hn::RebindMask(ids, inside), first + i * lanes,
                                     numbers + listed);
            }
        }
    }
    return listed;
}

FrustumLoop frustum_loop()
{
    return {cull<false>, cull<true>, hwy::TargetName(HWY_TARGET)};
}

} // namespace atrium::measure::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::measure {

HWY_EXPORT(frustum_loop);

FrustumLoop FrustumLoop::best()
{
    return HWY_DYNAMIC_DISPATCH(frustum_loop)();
}

void disable_avx512()
{
    // A better target has a lower bit.
    hwy::DisableTargets(HWY_AVX2 - 1);
}

} // namespace atrium::measure
#endif
