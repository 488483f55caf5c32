#include "in_air_cache.hpp"

#include <atrium/toolkit/bounds.hpp>

namespace atrium::sound::air {
namespace {

/// A moving source adds an entry at every step, so the cache starts again when it holds this many.
constexpr std::size_t max_cached_ends = 4096;

} // namespace

void InAirCache::add(const Endpoint& end)
{
    if (ends_.size() == max_cached_ends) {
        ends_.clear();
    }
    ends_.insert(key_of(end));
}

void InAirCache::forget(const Box& bounds)
{
    if (bounds.isEmpty()) {
        return;
    }
    const float margin = toolkit::clearance(toolkit::magnitudes(bounds));
    const Box near = toolkit::grown(bounds, Vec3::Constant(margin));
    for (auto end = ends_.lower_bound({near.min().x(), -infinity, -infinity, {}});
         end != ends_.end() && std::get<0>(*end) <= near.max().x();) {
        const auto& [x, y, z, object] = *end;
        end = near.contains(Vec3(x, y, z)) ? ends_.erase(end) : std::next(end);
    }
}

} // namespace atrium::sound::air
