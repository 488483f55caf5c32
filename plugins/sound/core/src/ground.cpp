#include <sound/ground.hpp>

#include <bit>

#include <atrium/detail/platform.hpp>

namespace atrium::sound {
namespace {

/// The cache has 8,192 entries, which take 96 KiB. A query asks for the height of each cluster, and
/// most clusters stay the same as the listener walks.
constexpr unsigned cache_bits = 13;

} // namespace

bool Ground::pin(const Snapshot& snapshot)
{
    paths_.pin(snapshot);
    const bool changed = terrain_.catch_up(snapshot);
    if (changed) {
        height_cache_ =
            std::vector<Vec3>(is_flat() ? 0 : 1U << cache_bits, Vec3::Constant(infinity));
    }
    return changed;
}

float Ground::cached_height(const MapPoint& place)
{
    ATRIUM_ASSERT(height_cache_.size() == 1U << cache_bits);
    const std::uint64_t bits = std::uint64_t{std::bit_cast<std::uint32_t>(place.x())} << 29U ^
                               std::bit_cast<std::uint32_t>(place.y());
    // Fibonacci hashing: the multiplier is 2^64 over the golden ratio.
    Vec3& known = height_cache_[bits * 0x9E3779B97F4A7C15U >> (64 - cache_bits)];
    if (to_map(known) != place) {
        known = above(place, 0);
    }
    return known.y();
}

} // namespace atrium::sound
