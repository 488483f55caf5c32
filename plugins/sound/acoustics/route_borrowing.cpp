#include <algorithm>
#include <iterator>
#include <utility>

#include "source_scheduler.hpp"

// In a maze, the search for one far source takes as long as a hundred ordinary ones, and an
// estimate can only guess at its detour. But sources that stand together are heard along the same
// way. So a source that has only an estimate takes the routes of a neighbour in sight of it, as if
// that neighbour had walked over, and may then lend them on. One search thus serves a whole wing.
//
// The larger a detour, the less a step changes it in decibels. So the distance over which routes
// are lent grows with their detour. Behind a small obstacle it is nearly nothing, but there the
// estimate is good. A source that has borrowed still gets a search of its own, though with less
// haste.
//
// Invariant: borrowed routes are followed like any others, so they are free in the current
// snapshot.

namespace atrium::sound::acoustics {
namespace {

/// Routes are lent over at most this many times their detour.
constexpr float lending_reach = 2;
/// How many of the nearest neighbours a source looks at, with one ray each.
constexpr std::size_t max_lenders = 8;

bool is_within_lending_reach(const SourcePaths& lender, const Vec3& point)
{
    if (lender.through_air.empty()) {
        return false;
    }
    const Route& route = lender.through_air.front();
    return (route.source - point).norm() < lending_reach * route.detour();
}

} // namespace

void SourceScheduler::offer_routes(const SourceState& lender)
{
    for (SourceState* state : by_id_) {
        if (state->is_estimated &&
            is_within_lending_reach(lender.paths, state->now.source.position)) {
            state->may_borrow = true;
        }
    }
}

const SourcePaths* SourceScheduler::find_lender(const Endpoint& source)
{
    std::vector<std::pair<float, const SourceState*>> near;
    for (const SourceState* other : by_id_) {
        if (!other->is_estimated && is_within_lending_reach(other->paths, source.position)) {
            near.emplace_back((other->now.source.position - source.position).norm(), other);
        }
    }
    std::ranges::stable_sort(near, {}, &decltype(near)::value_type::first);
    near.resize(std::min(near.size(), max_lenders));
    for (const auto& [distance, other] : near) {
        const Vec3 way = other->paths.through_air.front().source - source.position;
        if (!geometry_.rays.any({source.position, way, way.norm(), all_layers, source.object})) {
            return &other->paths;
        }
    }
    return nullptr;
}

void SourceScheduler::borrow_routes(SourceState& state)
{
    const Endpoint& source = state.now.source;
    const SourcePaths* lender = find_lender(source);
    if (lender == nullptr) {
        return;
    }
    // The estimate's own route stays, in case it is the shorter.
    SourcePaths borrowed;
    borrowed.through_air = lender->through_air;
    borrowed.through_light = lender->through_light;
    std::ranges::copy(state.paths.through_air, std::back_inserter(borrowed.through_air));
    solver_.update(borrowed, source, state.now.listener, RouteEffort::follow);
    if (!borrowed.through_air.empty()) {
        state.paths = std::move(borrowed);
        state.end_estimate();
        offer_routes(state);
    }
}

} // namespace atrium::sound::acoustics
