#include "listener_rooms.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "spare_capacity.hpp"
#include "sphere_sampling.hpp"

// Keeps the routes and the flow of reverb from the rooms to one listener up to date, at a cost that
// does not grow with the world.
//
// The outside borders on every building, so it is never searched as a room. Each building that
// holds a source gets a survey of its own instead: a search of its rooms, which begins at the
// listener if they are in it, and otherwise at its facade. Sources outdoors share the survey of
// the building that the listener is in, or stands before. Any other building without a source costs
// nothing, and what is found for one source does not depend on the others.
//
// `follow` works on one survey at a time, within a budget of counted work, and answers from the
// last finished one. A survey that is missing, or was made from another room, comes first. The
// others are renewed the sooner the nearer their building is, and wait for credit unless the rooms
// have changed.
//
// Invariant: the graph is not pinned again while a survey is unfinished.

namespace atrium::sound::acoustics {
namespace {

// In the units of RoomGraph::work: what routine surveys earn in a second, which is about 0.7% of a
// core, and the most that a call may do, which is about 0.25 ms.
constexpr double survey_income = 70'000;
constexpr double survey_work_per_call = 2500;
/// A call that comes later than this many seconds may do more, in proportion.
constexpr double survey_frame_s = 1.0 / 59;
/// The least seconds between routine surveys of the listener's building. Another building waits
/// this much longer for each 10 m of distance, up to a second.
constexpr double survey_interval = 0.05;
/// Seconds for which a survey is kept after its last source has gone, so that its rooms ring out.
constexpr double survey_lifetime = 20;
/// Metres within which a portal can count as wide. A doorway stops doing so at about 33 m anyway.
constexpr float wide_portal_reach = 40;
/// Metres that a listener outdoors may move before the rooms nearby are listed again.
constexpr float nearby_slack = 4;

} // namespace

void ListenerRooms::centre_on(const Endpoint& listener)
{
    surveying_ = no_region;
    unfinished_.reset();
    graph_.wait_for_rooms(true);
    if (pending_ || listener != listener_ || placed_in_ != graph_.rooms_version()) {
        surveys_.clear();
        release_spare_capacity(surveys_);
    }
    is_exact_ = true;
    move_to(listener, true);
}

void ListenerRooms::follow(const Endpoint& listener, double dt)
{
    is_exact_ = false;
    time_ += dt;
    const double allowed = survey_work_per_call * std::clamp(dt / survey_frame_s, 1.0, 100.0);
    credit_ = std::min(credit_ + dt * survey_income, 2 * allowed);
    deadline_ = graph_.work() + static_cast<std::uint64_t>(allowed);
    move_to(listener, surveying_ == no_region);
    release_spare_capacity(wanted_);
    wanted_.clear();
    want(room_);
    if (time_ - tidied_at_ > 1 || surveys_.size() > 4 * graph_.room_count() + 64) {
        tidied_at_ = time_;
        std::erase_if(surveys_, [&](const auto& entry) {
            return time_ - entry.second->wanted_at > survey_lifetime || !graph_.find(entry.first);
        });
    }
}

void ListenerRooms::move_to(const Endpoint& listener, bool may_pin)
{
    const bool pins = may_pin && pending_;
    if (pins) {
        graph_.pin(pending_->first, pending_->second);
        pending_.reset();
    } else if (listener == listener_ && placed_in_ == graph_.rooms_version()) {
        return;
    }
    placed_in_ = graph_.rooms_version();
    listener_ = listener;
    if (const RegionId room = graph_.room_near(listener.position); room != room_) {
        room_ = room;
        surveying_ = no_region;
        unfinished_.reset();
    }
    ++version_;
    reach_ = reverb_reach_of(graph_.find(room_));
    find_wide_portals();
}

void ListenerRooms::find_wide_portals()
{
    const Vec3& ear = listener_.position;
    wide_portals_.clear();
    const auto add_wide = [&](std::span<Portal> portals) {
        for (Portal& portal : portals) {
            if ((portal.center - ear).norm() < std::min(40 * portal.radius(), wide_portal_reach)) {
                wide_portals_.push_back(&portal);
            }
        }
    };
    if (!graph_.is_outside(room_)) {
        home_room_ = room_;
        add_wide(graph_.portals_of(room_));
        return;
    }
    if (!nearby_as_of_ || nearby_as_of_->second != graph_.rooms_version() ||
        (nearby_as_of_->first - ear).norm() > nearby_slack) {
        nearby_as_of_.emplace(ear, graph_.rooms_version());
        // A portal lies outside its room's bounds by the thickness of its wall.
        nearby_rooms_ = graph_.rooms_within(wide_portal_reach + nearby_slack + 2, ear);
    }
    for (const RegionId room : nearby_rooms_) {
        add_wide(graph_.facade_of(room));
    }
    home_room_ = no_region;
    float largest = 0;
    for (const Portal* portal : wide_portals_) {
        const float size = portal->area / (portal->area + (portal->center - ear).squaredNorm());
        if (portal->open && size > largest) {
            largest = size;
            home_room_ = portal->to;
        }
    }
}

/// The room whose building's survey tells about `room`.
RegionId ListenerRooms::surveyed_with(RegionId room) const
{
    const RegionId indoors = graph_.is_outside(room) ? home_room_ : room;
    return room_ != no_region ? indoors : no_region;
}

ListenerRooms::Survey* ListenerRooms::find_survey(RegionId room) const
{
    const auto found = surveys_.find(surveyed_with(room));
    return found != surveys_.end() ? found->second.get() : nullptr;
}

const ListenerRooms::Survey* ListenerRooms::survey_of(RegionId room)
{
    if (is_exact_) {
        for (const RegionId each : {room_, room}) {
            const Survey* survey = find_survey(each);
            if (surveyed_with(each) != no_region && (survey == nullptr || !is_current(*survey))) {
                surveying_ = surveyed_with(each);
                std::ignore = work_on_survey(std::numeric_limits<std::uint64_t>::max());
            }
        }
    }
    return find_survey(room);
}

bool ListenerRooms::is_current(const Survey& survey) const
{
    return survey.listener == listener_ && survey.graph_version == graph_.version();
}

void ListenerRooms::want(RegionId room)
{
    if (const RegionId indoors = surveyed_with(room); indoors != no_region) {
        wanted_.push_back(indoors);
    }
}

void ListenerRooms::catch_up()
{
    while (graph_.work() < deadline_) {
        const std::uint64_t start = graph_.work();
        surveying_ = surveying_ != no_region ? surveying_ : next_to_survey();
        const bool has_finished = surveying_ != no_region && work_on_survey(deadline_);
        credit_ =
            std::max(credit_ - static_cast<double>(graph_.work() - start), -survey_income / 4);
        if (!has_finished) {
            return;
        }
    }
}

RegionId ListenerRooms::next_to_survey()
{
    // Urgency first, then how overdue it is, and the id so that the sources' order does not count.
    std::tuple<int, double, RegionId> best(0, 0, no_region);
    const Survey* home = find_survey(room_);
    for (const RegionId room : wanted_) {
        Survey* survey = find_survey(room);
        if (survey != nullptr) {
            survey->wanted_at = time_;
        }
        if (survey == nullptr || survey->from != room_) {
            best = std::max(best, {room == room_ ? 3 : 2, 0, room});
        } else if (!is_current(*survey) &&
                   (credit_ > 0 || survey->rooms_version != graph_.rooms_version())) {
            const float distance = survey->building->bounds.exteriorDistance(listener_.position);
            const double interval =
                survey_interval * (survey == home ? 1 : std::min(1 + distance / 10, 20.0F));
            const double lateness = (time_ - survey->time) / interval;
            best = std::max(best, {lateness >= 1 ? 1 : -1, lateness, room});
        }
    }
    graph_.count_work(wanted_.size() / 8);
    return std::get<RegionId>(best);
}

/// Returns whether the survey has been finished and published.
bool ListenerRooms::work_on_survey(std::uint64_t deadline)
{
    while (graph_.work() < deadline) {
        if (!unfinished_) {
            if (graph_.explore_toward(surveying_)) {
                begin_survey(graph_.building_of(surveying_));
            }
        } else if (!unfinished_->routes.step(graph_) && !unfinished_->flow.step(graph_)) {
            publish_survey();
            return true;
        }
    }
    return false;
}

void ListenerRooms::begin_survey(std::shared_ptr<const Building> building)
{
    unfinished_ =
        std::make_shared<Survey>(Survey{std::move(building), nullptr, room_, listener_,
                                        graph_.version(), graph_.rooms_version(), time_, time_});
    Survey& survey = *unfinished_;
    if (graph_.is_outside(room_) || survey.building->rooms.contains(room_)) {
        survey.routes.begin(graph_, *survey.building, room_, listener_.position,
                            transmission_scale_);
        survey.flow.begin(graph_, *survey.building, room_, listener_, transmission_scale_);
    } else if (const Survey* home = find_survey(room_)) {
        // It is only as current as the way out. No reverb flows through the outside.
        survey.home = home->building;
        survey.listener = home->listener;
        survey.graph_version = home->graph_version;
        survey.rooms_version = home->rooms_version;
        survey.routes.begin_beyond(graph_, *survey.building, home->routes);
    }
}

void ListenerRooms::publish_survey()
{
    for (const auto& [id, room] : unfinished_->building->rooms) {
        surveys_[id] = unfinished_;
    }
    graph_.count_work(10 + unfinished_->building->rooms.size());
    surveying_ = no_region;
    unfinished_.reset();
    ++version_;
}

float ListenerRooms::least_db(RegionId room)
{
    const Survey* survey = survey_of(room);
    // The rooms of a plan say nothing about paths over and under their walls.
    if (survey == nullptr || room == room_ || graph_.is_a_plan() ||
        survey->building->has_barriers || (survey->home && survey->home->has_barriers)) {
        return 0;
    }
    return survey->routes.least_db(room);
}

void ListenerRooms::propose(RegionId room, const Vec3& listener, const Vec3& source,
                            const Spectrum& to_beat, std::vector<Route>& routes)
{
    routes.clear();
    if (const Survey* survey = room != room_ ? survey_of(room) : nullptr) {
        survey->routes.propose(room, listener, source, to_beat, routes);
        if (is_exact_) {
            propose_backward(room, listener, source, to_beat, routes);
        }
    }
}

// A search enters each room by one best way, which depends on the end that it begins at. With the
// routes from both ends, it does not matter which of them is the listener.
void ListenerRooms::propose_backward(RegionId room, const Vec3& listener, const Vec3& source,
                                     const Spectrum& to_beat, std::vector<Route>& routes)
{
    const auto first = graph_.building_of(graph_.is_outside(room) ? room_ : room);
    RoomRoutes backward;
    backward.begin(graph_, *first, room, source, transmission_scale_);
    while (backward.step(graph_)) {
    }
    if (!graph_.is_outside(room_) && !first->rooms.contains(room_)) {
        const RoomRoutes way_out = std::exchange(backward, {});
        backward.begin_beyond(graph_, *graph_.building_of(room_), way_out);
        while (backward.step(graph_)) {
        }
    }
    const std::size_t forward_count = routes.size();
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the ends are swapped on purpose.
    backward.propose(room_, source, listener, to_beat, routes);
    std::ranges::for_each(std::span(routes).subspan(forward_count), &Route::reverse);
    const auto is_known = [&](const Route& route) {
        return std::ranges::any_of(std::span(routes).first(forward_count), [&](const Route& known) {
            return std::abs(known.length - route.length) < 1e-3F;
        });
    };
    routes.erase(std::remove_if(routes.begin() + static_cast<std::ptrdiff_t>(forward_count),
                                routes.end(), is_known),
                 routes.end());
}

const ReverbFlow& ListenerRooms::flow_from(RegionId room)
{
    const Survey* survey = survey_of(room);
    return survey != nullptr ? survey->flow : no_flow_;
}

float ListenerRooms::width_along(const Route& route)
{
    // Metres. A tight route touches the door jamb, which may lie this far outside the portal's
    // outline.
    constexpr float slack = 0.3F;
    // Degrees. If it were wider, sound through a wall would have too little direction.
    constexpr float widest = 90;
    // Metres. Within this distance of the portal the width falls to zero, so that it does not jump
    // as the listener steps through.
    constexpr float threshold = 0.5F;

    float travelled = 0;
    for (std::size_t leg = 0; leg <= route.bends.size(); ++leg) {
        const Vec3& from = route.point(leg);
        const Vec3 way = route.point(leg + 1) - from;
        const Portal* crossed = nullptr;
        float distance = 0;
        for (const Portal* each : wide_portals_) {
            const Portal& portal = *each;
            const float ahead = portal.normal.dot(portal.center - from);
            const float pace = portal.normal.dot(way);
            // The outline of a wall may enclose a door, so the smallest portal that is crossed
            // counts.
            if (ahead < 0 || ahead >= pace ||
                (crossed != nullptr && portal.area >= crossed->area)) {
                continue;
            }
            const Vec3 point = from + way * ahead / pace;
            if (portal.clamped(point, -slack).isApprox(point)) {
                crossed = &portal;
                distance = travelled + (point - from).norm();
            }
        }
        if (crossed != nullptr) {
            return std::min(widest, std::atan2(crossed->radius(), distance) * 360 / pi) *
                   std::min(1.0F, distance / threshold);
        }
        travelled += way.norm();
    }
    return 0;
}

ReverbFlow::Send ListenerRooms::next_room_of(RegionId room, const Vec3& source)
{
    // The flow may still be that of the room that the listener has left.
    const ReverbFlow::Send send = flow_from(room).next_room_of(room, source);
    return send.room != room_ ? send : ReverbFlow::Send{};
}

} // namespace atrium::sound::acoustics
