#include "path_search.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>
#include <sound/diffraction.hpp>

// Finds candidate routes over the waypoint graph, from one listener to many sources.
//
// The method is Theta* (Nash, Daniel, Koenig and Felner, "Theta*: Any-Angle Path Planning on
// Grids", 2007). A label records one way of reaching a waypoint: its length so far, and its parent,
// which is the label before it. Theta* is A*, except that a new label takes its grandparent as its
// parent whenever a ray between them is free. So routes have few bends, and nearly their true
// lengths. There are four additions:
//
// - A waypoint keeps up to three labels, whose first legs point different ways. That lets a source
//   be heard through two doors at once.
// - One search serves every source. For each new source the open list is sorted again by the
//   distance to it, and all labels are kept. The search stops once no open label can lead to a
//   route that would be heard beside the best.
// - While no route is known, a flood fill spreads from the source. If it ends without meeting the
//   search, the source is sealed off. Without it, a source in a closed hut would make the search
//   cover all outdoors. Sealed regions are remembered until an edit touches them.
// - A waypoint that is under the open sky, and not near the listener, is not expanded. It becomes
//   an exit, from which a cheaper search goes on; see route_search.cpp.
//
// Invariants: label 0 is the listener. Every other label has an expanded parent with a lower index,
// and the leg between them was free when the label was made. A node fills its label slots in order.

namespace atrium::sound::air {
namespace {

/// The cosine of 30 degrees. Labels whose first legs are closer than that compete for one slot.
constexpr float same_direction_cosine = 0.866F;
/// In rays. After each such amount of search, the flood fill gets a quarter as much. Most sources
/// are reachable, so most of the work should go to the search.
constexpr std::uint64_t work_between_floods = 2000;
/// Looking at this many links costs about as much as one ray.
constexpr std::size_t links_per_ray = 10;
/// Pulling a candidate tight costs more than finding it, so only this many are returned for a
/// source.
constexpr std::size_t max_candidates = 8;
/// This keeps the routes through one door from crowding out those through another.
constexpr std::size_t max_candidates_per_direction = 3;
/// Metres. Two candidates whose last bends are this near, see each other and share a parent would
/// most likely pull tight onto the same route.
constexpr float same_bend_distance = 1.5F;
/// Each exit is joined to each of the other end's, so the cost grows as the square of this.
constexpr std::size_t max_exits = 3;

} // namespace

void PathSearch::reset()
{
    ++number_;
    origin_.reset();
    labels_.clear();
    nodes_.clear();
    open_.clear();
    exits_.clear();
    goals_.clear();
}

void PathSearch::forget(const Box& box)
{
    std::erase_if(sealed_regions_,
                  [&](const auto& region) { return region.second.intersects(box); });
}

void PathSearch::clear()
{
    reset();
    sealed_regions_.clear();
    flood_.clear();
    flood_.shrink_to_fit();
    labels_.shrink_to_fit();
    nodes_.shrink_to_fit();
    open_.shrink_to_fit();
    exits_.shrink_to_fit();
}

std::size_t PathSearch::bytes() const
{
    return labels_.capacity() * sizeof(Label) + nodes_.capacity() * sizeof(Node) +
           open_.capacity() * sizeof(OpenEntry) +
           (flood_.capacity() + exits_.capacity()) * sizeof(std::uint32_t);
}

bool PathSearch::begin(const Endpoint& listener)
{
    reset();
    if (!space_.graph().find_waypoints_around(listener.position, nearby_waypoints_)) {
        return false;
    }
    origin_ = listener;
    labels_.push_back({listener.position, Vec3::Zero(), 0, none, none, Label::State::expanded});
    for (Waypoint* waypoint : nearby_waypoints_) {
        if (sees(0, waypoint->position)) {
            sealed_regions_.erase(sealed_region_of(*waypoint));
            const Vec3 way = waypoint->position - listener.position;
            const std::uint32_t node = node_of(*waypoint);
            add_label(nodes_[node].labels[0],
                      {waypoint->position, way.normalized(), way.norm(), 0, node});
        }
    }
    return true;
}

bool PathSearch::aim_at(const Endpoint& source, Scope scope, bool trusts_seals)
{
    if (!space_.graph().find_waypoints_around(source.position, nearby_waypoints_)) {
        return false;
    }
    set_target(source);
    scope_ = scope;
    is_sealed_off_ = std::ranges::all_of(goals_, [&](std::uint32_t goal) {
        return nodes_[goal].sealed ||
               (trusts_seals && best_ == infinity &&
                sealed_regions_.contains(sealed_region_of(*nodes_[goal].waypoint)));
    });
    if (is_sealed_off_) {
        return true;
    }
    if (scope == Scope::everywhere) {
        for (const std::uint32_t label : std::exchange(exits_, {})) {
            labels_[label].state = Label::State::open;
            open_.push_back({0, label});
        }
    }
    best_exit_ = infinity;
    for (const std::uint32_t label : exits_) {
        best_exit_ = std::min(best_exit_, estimate_of(label));
    }
    std::erase_if(open_, [&](const OpenEntry& each) {
        return labels_[each.label].state != Label::State::open;
    });
    for (OpenEntry& each : open_) {
        each.estimate = estimate_of(each.label);
    }
    std::make_heap(open_.begin(), open_.end());
    space_.obstacles().add_work((open_.size() + exits_.size()) / links_per_ray);
    next_flood_ = space_.obstacles().work() + work_between_floods;
    return true;
}

// A route matters less beside a short detour than beside a long one. The extra half metre allows
// for candidates that are not yet tight.
float PathSearch::cutoff_for(float length) const
{
    const float detour = length - (target_ - origin_->position).norm();
    return length + std::min(sound::audible_excess, 0.5F + 3 * detour);
}

PathSearch::Outcome PathSearch::advance(float bound)
{
    const Obstacles& obstacles = space_.obstacles();
    while (!is_sealed_off_ && !open_.empty()) {
        const float best = std::min(best_, bound);
        const auto [estimate, label] = open_.front();
        if (estimate > cutoff_for(best < infinity ? best : best_exit_)) {
            break;
        }
        if (labels_.size() >= label_limit) {
            return Outcome::gave_up;
        }
        Label& next = labels_[label];
        const std::vector<Waypoint::Link>* links = nullptr;
        if (next.state == Label::State::open) {
            if (nodes_[next.node].goal_of == source_number_) {
                best_ = std::min(best_, estimate);
            }
            if (scope_ == Scope::near_or_covered &&
                (next.position - origin_->position).norm() > near_an_end &&
                !space_.is_covered(next.position)) {
                next.state = Label::State::exit;
                exits_.push_back(label);
                best_exit_ = std::min(best_exit_, estimate);
            } else if (links = space_.links_of(*nodes_[next.node].waypoint); links == nullptr) {
                return Outcome::paused;
            }
        }
        std::pop_heap(open_.begin(), open_.end());
        open_.pop_back();
        if (links != nullptr) {
            expand(label, *links);
        }
        if (best == infinity && best_ == infinity && obstacles.work() >= next_flood_) {
            is_sealed_off_ = is_sealed(work_between_floods / 4);
            next_flood_ = obstacles.work() + work_between_floods;
        }
        if (space_.graph().is_allowance_spent()) {
            return Outcome::paused;
        }
    }
    return Outcome::done;
}

std::uint32_t PathSearch::node_of(Waypoint& waypoint)
{
    Waypoint::Mark& mark = waypoint.marks[slot_];
    if (mark.search != number_) {
        mark.search = number_;
        mark.node = nodes_.size();
        nodes_.push_back({&waypoint});
    }
    ATRIUM_ASSERT(mark.node < nodes_.size() && nodes_[mark.node].waypoint == &waypoint);
    return mark.node;
}

void PathSearch::set_target(const Endpoint& source)
{
    ++source_number_;
    target_ = source.position;
    goals_.clear();
    best_ = infinity;
    for (Waypoint* waypoint : nearby_waypoints_) {
        if (!space_.is_free(waypoint->position, target_, {origin_->object, source.object})) {
            continue;
        }
        goals_.push_back(node_of(*waypoint));
        Node& node = nodes_[goals_.back()];
        node.goal_of = node.flood_of = source_number_;
        for (const std::uint32_t label : node.labels) {
            if (label != none) {
                best_ = std::min(best_, estimate_of(label));
            }
        }
    }
    flood_ = goals_;
    flooded_ = 0;
    flood_met_search_ = false;
}

void PathSearch::expand(std::uint32_t index, const std::vector<Waypoint::Link>& links)
{
    ATRIUM_ASSERT(labels_[index].state == Label::State::open);
    labels_[index].state = Label::State::expanded;
    const Label label = labels_[index];
    const Label parent = labels_[label.parent];
    space_.obstacles().add_work(1 + 2 * links.size() / links_per_ray);
    for (const auto& [next, link_length] : links) {
        const std::uint32_t node = node_of(*next);
        const Vec3 way = next->position - parent.position;
        const float distance = way.norm();
        const Vec3 first_leg =
            label.parent == 0 ? Vec3(way / std::max(distance, 1e-9F)) : parent.first_leg;
        std::uint32_t* place = slot_for(node, first_leg, parent.length + distance);
        if (place == nullptr) {
            continue;
        }
        // This is the step of Theta*: skip the label itself if its parent can see the next
        // waypoint.
        if (sees(label.parent, next->position)) {
            add_label(*place,
                      {next->position, first_leg, parent.length + distance, label.parent, node});
        } else if (place = slot_for(node, label.first_leg, label.length + link_length);
                   place != nullptr) {
            add_label(*place,
                      {next->position, label.first_leg, label.length + link_length, index, node});
        }
    }
}

std::uint32_t* PathSearch::slot_for(std::uint32_t node, const Vec3& first_leg, float length)
{
    std::uint32_t* worst = nullptr;
    float worst_length = length;
    for (std::uint32_t& place : nodes_[node].labels) {
        if (place == none) {
            return &place;
        }
        const Label& known = labels_[place];
        if (known.first_leg.dot(first_leg) > same_direction_cosine) {
            return known.state == Label::State::open && length < known.length - 1e-3F ? &place
                                                                                      : nullptr;
        }
        // A waypoint that the listener can see needs no other label, and nor does one that already
        // has a much shorter one.
        if (known.parent == 0 || length > known.length + sound::audible_excess) {
            return nullptr;
        }
        if (known.state == Label::State::open && known.length > worst_length) {
            worst = &place;
            worst_length = known.length;
        }
    }
    return worst;
}

void PathSearch::add_label(std::uint32_t& place, const Label& label)
{
    ATRIUM_ASSERT(label.parent < labels_.size() &&
                  labels_[label.parent].state == Label::State::expanded);
    if (place != none) {
        // An expanded label may be the parent of others, so only an open one is replaced.
        ATRIUM_ASSERT(labels_[place].state == Label::State::open);
        labels_[place].state = Label::State::superseded;
    }
    place = labels_.size();
    labels_.push_back(label);
    open_.push_back({label.length + (label.position - target_).norm(), place});
    std::push_heap(open_.begin(), open_.end());
}

bool PathSearch::is_sealed(std::uint64_t allowance)
{
    Obstacles& obstacles = space_.obstacles();
    const std::uint64_t deadline = obstacles.work() + allowance;
    while (obstacles.work() < deadline && !flood_met_search_ && flooded_ < flood_.size()) {
        const Node here = nodes_[flood_[flooded_]];
        const auto* links = space_.links_of(*here.waypoint);
        if (links == nullptr) {
            return false;
        }
        ++flooded_;
        flood_met_search_ = here.labels[0] != none;
        obstacles.add_work(1 + links->size() / links_per_ray);
        for (const Waypoint::Link& link : *links) {
            const std::uint32_t node = node_of(*link.to);
            if (std::exchange(nodes_[node].flood_of, source_number_) != source_number_) {
                flood_.push_back(node);
            }
        }
    }
    flood_met_search_ = flood_met_search_ || (flooded_ == flood_.size() &&
                                              std::ranges::any_of(flood_, [&](std::uint32_t node) {
                                                  return nodes_[node].labels[0] != none;
                                              }));
    if (flood_met_search_ || flooded_ < flood_.size()) {
        return false;
    }
    ++last_region_;
    for (const std::uint32_t node : flood_) {
        seal(*nodes_[node].waypoint);
    }
    return true;
}

void PathSearch::seal_all_reached_by(const PathSearch& other)
{
    if (!other.open_.empty() || !other.exits_.empty() || other.best_ < infinity) {
        return;
    }
    ++last_region_;
    for (const Node& node : other.nodes_) {
        if (node.labels[0] != none) {
            seal(*node.waypoint);
        }
    }
}

void PathSearch::seal(Waypoint& waypoint)
{
    nodes_[node_of(waypoint)].sealed = true;
    sealed_regions_.erase(std::exchange(sealed_region_of(waypoint), last_region_));
    Box& bounds = sealed_regions_[last_region_];
    for (const GraphCell* leaf : waypoint.leaf->neighbours) {
        bounds.extend(leaf->box);
    }
}

bool PathSearch::sees(std::uint32_t label, const Vec3& point, ObjectId ignored) const
{
    return space_.is_free(labels_[label].position, point,
                          {label == 0 ? origin_->object : ObjectId(), ignored});
}

std::vector<Route> PathSearch::candidates(const Endpoint& source)
{
    // For each label at a goal, walk back for as long as the source stays in sight. What is left is
    // that route's last bend.
    std::vector<std::pair<float, std::uint32_t>> ends;
    for (const std::uint32_t goal : goals_) {
        for (std::uint32_t label : nodes_[goal].labels) {
            if (label == none) {
                continue;
            }
            const auto is_known = [&](std::uint32_t each) {
                return std::ranges::any_of(ends,
                                           [&](const auto& end) { return end.second == each; });
            };
            while (labels_[label].parent != 0 &&
                   (is_known(labels_[label].parent) ||
                    sees(labels_[label].parent, target_, source.object))) {
                label = labels_[label].parent;
            }
            if (!is_known(label)) {
                ends.emplace_back(estimate_of(label), label);
            }
        }
    }
    std::ranges::sort(ends);

    std::vector<Route> routes;
    std::vector<const Label*> taken;
    for (const auto& [length, last] : ends) {
        const Label& label = labels_[last];
        const auto is_alike = [&](const Label* other) {
            return other->first_leg.dot(label.first_leg) > same_direction_cosine;
        };
        const auto is_the_same = [&](const Label* other) {
            return other->parent == label.parent &&
                   (other->position - label.position).norm() < same_bend_distance &&
                   space_.is_free(other->position, label.position);
        };
        if (routes.size() == max_candidates ||
            length > ends.front().first + sound::audible_excess + 1) {
            break;
        }
        if (std::ranges::count_if(taken, is_alike) >=
                std::ptrdiff_t{max_candidates_per_direction} ||
            std::ranges::any_of(taken, is_the_same)) {
            continue;
        }
        taken.push_back(&label);
        routes.push_back(route_through(last, target_, length));
    }
    return routes;
}

std::vector<Route> PathSearch::exits(float bound) const
{
    const float cutoff = is_sealed_off_ ? 0 : cutoff_for(std::min(best_, bound));
    std::vector<std::pair<float, std::uint32_t>> promising;
    for (const std::uint32_t label : exits_) {
        if (const float estimate = estimate_of(label); estimate <= cutoff) {
            promising.emplace_back(estimate, label);
        }
    }
    std::ranges::sort(promising);
    std::vector<Route> routes;
    for (auto next = promising.begin(); next != promising.end() && routes.size() < max_exits;
         ++next) {
        const Label& exit = labels_[next->second];
        if (std::ranges::none_of(routes, [&](const Route& route) {
                return (route.point(route.bends.size()) - labels_[exit.parent].position).norm() <
                       same_bend_distance;
            })) {
            routes.push_back(route_through(exit.parent, exit.position, exit.length));
        }
    }
    return routes;
}

Route PathSearch::route_through(std::uint32_t last_bend, const Vec3& end, float length) const
{
    Route route{.listener = origin_->position, .source = end, .length = length};
    for (std::uint32_t each = last_bend; each != 0; each = labels_[each].parent) {
        route.bends.push_back({labels_[each].position});
    }
    std::ranges::reverse(route.bends);
    return route;
}

} // namespace atrium::sound::air
