#include "ground.hpp"

#include <bit>

namespace atrium::ambience {
namespace {

constexpr unsigned known_bits = 13;

} // namespace

bool Ground::pin(const Snapshot& snapshot)
{
    paths_.pin(snapshot);
    const bool changed = watch_.catch_up(snapshot);
    if (changed) {
        known_.assign(is_flat() ? 0 : 1U << known_bits, Vec3::Constant(infinity));
    }
    return changed;
}

float Ground::remembered_height(const MapPoint& place)
{
    const std::uint64_t bits = std::uint64_t{std::bit_cast<std::uint32_t>(place.x())} << 29U ^
                               std::bit_cast<std::uint32_t>(place.y());
    Vec3& known = known_[bits * 0x9E3779B97F4A7C15U >> (64 - known_bits)];
    if (from_above(known) != place) {
        known = above(place, 0);
    }
    return known.y();
}

} // namespace atrium::ambience
