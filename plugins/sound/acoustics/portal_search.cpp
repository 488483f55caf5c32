#include "portal_search.hpp"

#include <algorithm>
#include <functional>

// Finds by which doorways, or doors and walls, sound gets from one point to others.
//
// It is Dijkstra's algorithm over the ways into rooms. A room accepts its few cheapest entries, and
// not only one, because the nearest door of a hall is not the best for all of that hall. The search
// goes only as far as each target needs, and resumes for the next. The rooms know nothing of props,
// so a ray inspects each opening when the search gets to it. From the outside, it enters only the
// buildings of the origin and of the targets.
//
// Invariants: entries are accepted in order of cost, so an answer does not depend on which targets
// came before. An entry's parent has a lower index.

namespace atrium::sound::acoustics {
namespace {

/// How many entries a room accepts. Each one costs a pass over the room's portals.
constexpr std::size_t entries_per_room = 8;
/// The detour that is worth a decibel of wall. A door of 25 dB then counts as a long corridor.
constexpr float metres_per_db = 1;
/// Metres. A chain through walls that costs this much more than the best is still offered, because
/// the first metre of a detour loses 20 dB, and so a straighter chain may be the louder.
constexpr float slack_through_walls = 20;
/// An opening is shut if it passes less than this share of the energy at 1 kHz. That is less than
/// one of the rays of RoomGraph::transmittance_of stands for.
constexpr float shut_share = 0.1F;

/// Returns a point of a portal that is near `from`.
Vec3 nearest_point(const Portal& portal, const Vec3& from)
{
    Box bounds(portal.center);
    for (const Vec3& corner : portal.outline) {
        bounds.extend(corner);
    }
    return from.cwiseMax(bounds.min()).cwiseMin(bounds.max());
}

} // namespace

void PortalSearch::begin(RegionId room, const Vec3& origin)
{
    home_ = room;
    entries_.assign(1, {nullptr, none, origin, 0});
    queue_.clear();
    accepted_.clear();
    buildings_.clear();
}

void PortalSearch::reach(RegionId room, const Vec3& target, FunctionRef<void(Chain)> visit)
{
    if (room == home_) {
        visit({});
        return;
    }
    target_ = room;
    if (accepted_.empty()) {
        accept(home_, 0);
    }
    open_building_of(room);
    const std::vector<int>& ways = accepted_[room];
    const float slack = through_ == Through::walls_too ? slack_through_walls : 0;
    float limit = infinity;
    for (std::size_t seen = 0; seen < entries_per_room;) {
        if (seen < ways.size() && entries_[ways[seen]].cost < limit) {
            const Entry& last = entries_[ways[seen]];
            limit = std::min(limit, last.cost + (target - last.point).norm() + slack);
            chain_.clear();
            for (int index = ways[seen++]; index != 0; index = entries_[index].parent) {
                chain_.push_back({entries_[index].portal, entries_[index].shut_db});
            }
            std::ranges::reverse(chain_);
            visit(chain_);
        } else if (!queue_.empty() && queue_.front().first < limit) {
            step();
        } else {
            return;
        }
    }
}

void PortalSearch::step()
{
    std::ranges::pop_heap(queue_, std::greater());
    const int index = queue_.back().second;
    queue_.pop_back();
    Entry& entry = entries_[index];
    const std::vector<int>& rivals = accepted_[entry.portal->to];
    const auto is_the_same = [&](int rival) { return entries_[rival].portal == entry.portal; };
    if (rivals.size() == entries_per_room || std::ranges::any_of(rivals, is_the_same)) {
        return;
    }
    if (!entry.shut_db && finds_a_door(entry)) {
        if (through_ == Through::walls_too) {
            enqueue(index);
        }
        return;
    }
    accept(entry.portal->to, index);
}

bool PortalSearch::finds_a_door(Entry& entry)
{
    Portal& portal = *entry.portal;
    const Vec3 before = portal.center - doorway_depth * portal.normal;
    if (!geometry_.rays.any({before, portal.normal, 2 * doorway_depth})) {
        return false;
    }
    const float share = graph_.transmittance_of(portal, transmission_scale_)[mid_band];
    if (share >= shut_share) {
        return false;
    }
    entry.shut_db = std::min(silence_db, -db_from_energy(share));
    entry.cost += metres_per_db * *entry.shut_db;
    return true;
}

void PortalSearch::accept(RegionId room, int index)
{
    accepted_[room].push_back(index);
    if (!graph_.is_outside(room)) {
        for (Portal& portal : graph_.portals_of(room)) {
            extend(index, portal);
        }
        return;
    }
    entries_[index].has_been_outside = true;
    for (const auto& building : buildings_) {
        for (Portal* portal : building->facade) {
            extend(index, *portal);
        }
    }
    open_building_of(home_);
    open_building_of(target_);
}

void PortalSearch::open_building_of(RegionId room)
{
    const auto ways_out = accepted_.find(graph_.outside());
    if (graph_.is_outside(room) || ways_out == accepted_.end() || ways_out->second.empty()) {
        return;
    }
    auto building = graph_.building_of(room);
    if (std::ranges::find(buildings_, building) != buildings_.end()) {
        return;
    }
    for (const int index : ways_out->second) {
        for (Portal* portal : building->facade) {
            extend(index, *portal);
        }
    }
    buildings_.push_back(std::move(building));
}

void PortalSearch::extend(int index, Portal& portal)
{
    const Entry from = entries_[index];
    const Portal* before = from.parent == none ? nullptr : entries_[from.parent].portal;
    const RegionId behind = before == nullptr ? home_ : before->to;
    const bool is_sliver =
        portal.area < least_wall_area || portal.is_a_pool || portal.wall_db.isZero(0);
    if (portal.to == home_ || portal.to == behind ||
        (!portal.open && (is_sliver || through_ == Through::openings)) ||
        (from.has_been_outside && graph_.is_outside(portal.to))) {
        return;
    }
    const float wall_db = portal.wall_db[mid_band] * transmission_scale_;
    const Vec3 point = nearest_point(portal, from.point);
    entries_.push_back({.portal = &portal,
                        .parent = index,
                        .point = point,
                        .cost = from.cost + (point - from.point).norm() + metres_per_db * wall_db,
                        .shut_db = portal.open ? std::nullopt : std::optional(wall_db),
                        .has_been_outside = from.has_been_outside});
    enqueue(static_cast<int>(entries_.size()) - 1);
}

void PortalSearch::enqueue(int index)
{
    queue_.emplace_back(entries_[index].cost, index);
    std::ranges::push_heap(queue_, std::greater());
}

} // namespace atrium::sound::acoustics
