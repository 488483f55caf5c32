#include "path_search.hpp"

#include <algorithm>
#include <utility>

namespace atrium::air {
namespace {

/// First legs within 30 degrees are the same way.
constexpr float same_heading = 0.866F;
constexpr std::uint64_t work_between_floods = 2000;
/// Looking over so many links costs about as much as a ray.
constexpr std::size_t links_per_ray = 10;
constexpr std::size_t most_proposals = 8;
constexpr std::size_t most_of_one_heading = 3;

} // namespace

void Search::reset()
{
    ++number_;
    origin_.reset();
    labels_.clear();
    stops_.clear();
    open_.clear();
    goals_.clear();
}

void Search::forget(const Box& box)
{
    std::erase_if(pockets_, [&](const auto& pocket) { return pocket.second.intersects(box); });
}

void Search::clear()
{
    reset();
    pockets_.clear();
    flood_.clear();
    flood_.shrink_to_fit();
    labels_.shrink_to_fit();
    stops_.shrink_to_fit();
    open_.shrink_to_fit();
}

std::size_t Search::bytes() const
{
    return labels_.capacity() * sizeof(Label) + stops_.capacity() * sizeof(Stop) +
           open_.capacity() * sizeof(Open) + flood_.capacity() * sizeof(std::uint32_t);
}

void Search::begin(const Endpoint& listener)
{
    reset();
    origin_ = listener;
    labels_.push_back({listener.position, Vec3::Zero(), 0, none, none, Label::State::expanded});
    nearby_waypoints_.clear();
    medium_.cells().find_waypoints_around(listener.position, nearby_waypoints_);
    for (Waypoint* waypoint : nearby_waypoints_) {
        if (sees(0, waypoint->position)) {
            pockets_.erase(pocket_of(*waypoint));
            const Vec3 way = waypoint->position - listener.position;
            const std::uint32_t stop = stop_of(*waypoint);
            add_label(stops_[stop].labels[0],
                      {waypoint->position, way.normalized(), way.norm(), 0, stop});
        }
    }
}

Search::Outcome Search::reach(const Endpoint& source, std::optional<std::uint64_t> deadline)
{
    float best = aim_at(source);
    const auto is_sealed_off = [&](std::uint32_t goal) {
        return stops_[goal].sealed || (deadline && best == infinity &&
                                       pockets_.contains(pocket_of(*stops_[goal].waypoint)));
    };
    if (std::ranges::all_of(goals_, is_sealed_off)) {
        return Outcome::done;
    }
    const float straight = (target_ - origin_->position).norm();
    const auto horizon = [&] {
        return best + std::min(sound::audible_excess, 0.5F + 3 * (best - straight));
    };
    for (Open& each : open_) {
        each.estimate =
            labels_[each.label].length + (labels_[each.label].position - target_).norm();
    }
    std::erase_if(
        open_, [&](const Open& each) { return labels_[each.label].state != Label::State::open; });
    std::make_heap(open_.begin(), open_.end());

    const Space& space = medium_.space();
    std::uint64_t next_flood = space.work() + work_between_floods;
    while (!open_.empty() && open_.front().estimate <= horizon()) {
        if ((deadline && space.work() >= *deadline) || labels_.size() >= label_limit) {
            return Outcome::paused;
        }
        std::pop_heap(open_.begin(), open_.end());
        const auto [estimate, label] = open_.back();
        open_.pop_back();
        if (labels_[label].state != Label::State::open) {
            continue;
        }
        if (stops_[labels_[label].stop].goal_of == source_number_) {
            best = std::min(best, estimate);
        }
        expand(label);
        if (best == infinity && space.work() >= next_flood) {
            if (is_sealed(work_between_floods / 4)) {
                break;
            }
            next_flood = space.work() + work_between_floods;
        }
    }
    return Outcome::done;
}

std::uint32_t Search::stop_of(Waypoint& waypoint)
{
    Waypoint::Mark& mark = waypoint.marks[medium_.slot()];
    if (mark.search != number_) {
        mark.search = number_;
        mark.stop = stops_.size();
        stops_.push_back({&waypoint});
    }
    return mark.stop;
}

float Search::aim_at(const Endpoint& source)
{
    ++source_number_;
    target_ = source.position;
    goals_.clear();
    nearby_waypoints_.clear();
    medium_.cells().find_waypoints_around(target_, nearby_waypoints_);
    float best = infinity;
    for (Waypoint* waypoint : nearby_waypoints_) {
        if (!medium_.is_free(waypoint->position, target_, {origin_->object, source.object})) {
            continue;
        }
        goals_.push_back(stop_of(*waypoint));
        Stop& stop = stops_[goals_.back()];
        stop.goal_of = stop.flood_of = source_number_;
        for (const std::uint32_t label : stop.labels) {
            if (label != none) {
                best =
                    std::min(best, labels_[label].length + (waypoint->position - target_).norm());
            }
        }
    }
    flood_ = goals_;
    flooded_ = 0;
    floods_met_ = false;
    return best;
}

void Search::expand(std::uint32_t index)
{
    labels_[index].state = Label::State::expanded;
    const Label label = labels_[index];
    const Label parent = labels_[label.parent];
    const auto& links = medium_.links_of(*stops_[label.stop].waypoint);
    medium_.space().add_work(1 + 2 * links.size() / links_per_ray);
    for (const auto& [next, link_length] : links) {
        const std::uint32_t stop = stop_of(*next);
        const Vec3 way = next->position - parent.position;
        const float distance = way.norm();
        const Vec3 heading =
            label.parent == 0 ? Vec3(way / std::max(distance, 1e-9F)) : parent.heading;
        std::uint32_t* place = place_for(stop, heading, parent.length + distance);
        if (place == nullptr) {
            continue;
        }
        if (sees(label.parent, next->position)) {
            add_label(*place,
                      {next->position, heading, parent.length + distance, label.parent, stop});
        } else if (place = place_for(stop, label.heading, label.length + link_length);
                   place != nullptr) {
            add_label(*place,
                      {next->position, label.heading, label.length + link_length, index, stop});
        }
    }
}

std::uint32_t* Search::place_for(std::uint32_t stop, const Vec3& heading, float length)
{
    std::uint32_t* worst = nullptr;
    float worst_length = length;
    for (std::uint32_t& place : stops_[stop].labels) {
        if (place == none) {
            return &place;
        }
        const Label& known = labels_[place];
        if (known.heading.dot(heading) > same_heading) {
            return known.state == Label::State::open && length < known.length - 1e-3F ? &place
                                                                                      : nullptr;
        }
        // A waypoint that is in the listener's sight is reached no other way.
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

void Search::add_label(std::uint32_t& place, const Label& label)
{
    if (place != none) {
        labels_[place].state = Label::State::superseded;
    }
    place = labels_.size();
    labels_.push_back(label);
    open_.push_back({label.length + (label.position - target_).norm(), place});
    std::push_heap(open_.begin(), open_.end());
}

bool Search::is_sealed(std::uint64_t allowance)
{
    Space& space = medium_.space();
    const std::uint64_t deadline = space.work() + allowance;
    while (space.work() < deadline && !floods_met_ && flooded_ < flood_.size()) {
        const Stop here = stops_[flood_[flooded_++]];
        floods_met_ = here.labels[0] != none;
        const auto& links = medium_.links_of(*here.waypoint);
        space.add_work(1 + links.size() / links_per_ray);
        for (const Waypoint::Link& link : links) {
            const std::uint32_t stop = stop_of(*link.to);
            if (std::exchange(stops_[stop].flood_of, source_number_) != source_number_) {
                flood_.push_back(stop);
            }
        }
    }
    floods_met_ = floods_met_ || (flooded_ == flood_.size() &&
                                  std::ranges::any_of(flood_, [&](std::uint32_t stop) {
                                      return stops_[stop].labels[0] != none;
                                  }));
    if (floods_met_ || flooded_ < flood_.size()) {
        return false;
    }
    Box& bounds = pockets_[++last_pocket_];
    for (const std::uint32_t stop : flood_) {
        Waypoint& waypoint = *stops_[stop].waypoint;
        stops_[stop].sealed = true;
        pockets_.erase(std::exchange(pocket_of(waypoint), last_pocket_));
        for (const Leaf* leaf : waypoint.leaf->neighbours) {
            bounds.extend(leaf->box);
        }
    }
    return true;
}

bool Search::sees(std::uint32_t label, const Vec3& point, ObjectId ignored) const
{
    return medium_.is_free(labels_[label].position, point,
                           {label == 0 ? origin_->object : ObjectId(), ignored});
}

std::vector<Route> Search::proposals(const Endpoint& source)
{
    std::vector<std::pair<float, std::uint32_t>> ends;
    for (const std::uint32_t goal : goals_) {
        for (std::uint32_t label : stops_[goal].labels) {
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
                ends.emplace_back(
                    labels_[label].length + (labels_[label].position - target_).norm(), label);
            }
        }
    }
    std::ranges::sort(ends);

    std::vector<Route> routes;
    std::vector<const Label*> taken;
    for (const auto& [length, last] : ends) {
        const Label& label = labels_[last];
        const auto is_alike = [&](const Label* other) {
            return other->heading.dot(label.heading) > same_heading;
        };
        const auto is_the_same = [&](const Label* other) {
            return other->parent == label.parent &&
                   (other->position - label.position).norm() < 1.5F &&
                   medium_.is_free(other->position, label.position);
        };
        if (routes.size() == most_proposals ||
            length > ends.front().first + sound::audible_excess + 1) {
            break;
        }
        if (std::ranges::count_if(taken, is_alike) >= std::ptrdiff_t{most_of_one_heading} ||
            std::ranges::any_of(taken, is_the_same)) {
            continue;
        }
        taken.push_back(&label);
        Route& route = routes.emplace_back(
            Route{.listener = origin_->position, .source = target_, .length = length});
        for (std::uint32_t each = last; each != 0; each = labels_[each].parent) {
            route.bends.push_back({labels_[each].position});
        }
        std::ranges::reverse(route.bends);
    }
    return routes;
}

} // namespace atrium::air
