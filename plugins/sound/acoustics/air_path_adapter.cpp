#include "air_path_adapter.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/require.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <sound/nearest_air.hpp>

namespace atrium::sound::acoustics {

void AirPathAdapter::attach(const QueryInputs& inputs)
{
    const Snapshot& snapshot = inputs.snapshot;
    if (!handles_) {
        handles_.emplace(Handles{snapshot.query<AirPath>(), snapshot.query<SoundRays>(),
                                 snapshot.query<SoundOcclusion>()});
    }
    handles_->paths.pin(snapshot);
    handles_->rays.pin(snapshot);
    handles_->occlusion.pin(snapshot);
    heeded_.read(snapshot.frame());
    has_new_snapshot_ = true;
}

void AirPathAdapter::update_routes(const Endpoint& listener, const Endpoint& source,
                                   Passage passage, RouteEffort effort, std::vector<Route>& routes)
{
    if (passage != Passage::air) {
        routes.clear();
        return;
    }
    if (Route straight; move_to(listener, source, straight)) {
        routes = {straight};
        return;
    }
    if (effort == RouteEffort::settle) {
        search(listener.position, source.position, routes);
        return;
    }
    std::vector<Route> moved;
    for (Route& route : routes) {
        if (move_to(listener, source, route)) {
            moved.push_back(std::move(route));
        }
    }
    std::ranges::stable_sort(moved, {}, &Route::length);
    moved.resize(std::min<std::size_t>(moved.size(), 1));
    routes = std::move(moved);
}

bool AirPathAdapter::go_round(Route& route, const std::array<ObjectId, 2>& ignored,
                              std::uint64_t /*work*/)
{
    return move_to({route.listener, ignored[0]}, {route.source, ignored[1]}, route);
}

void AirPathAdapter::begin_search(const Endpoint& listener, const Endpoint& source, Passage passage,
                                  std::span<const Route> /*known*/)
{
    // A search that passes AirPath's limit must not hold up the other sources, so the source keeps
    // its last path.
    try {
        update_routes(listener, source, passage, RouteEffort::settle, found_.emplace());
    } catch (const Error&) {
        found_.reset();
    }
}

SearchState AirPathAdapter::continue_search(std::vector<Route>& found)
{
    found = found_.value_or(std::vector<Route>());
    return found_ ? SearchState::ended : SearchState::abandoned;
}

bool AirPathAdapter::restart(const Endpoint& /*listener*/, double /*time*/)
{
    return std::exchange(has_new_snapshot_, false);
}

Vec3 AirPathAdapter::nearest_air(const Endpoint& end)
{
    return in_matter(handles_->occlusion, end.position, end.object)
               ? sound::nearest_air(handles_->rays, handles_->occlusion, end)
               : end.position;
}

bool AirPathAdapter::move_to(const Endpoint& listener, const Endpoint& source, Route& route)
{
    route.listener = listener.position;
    route.source = source.position;
    route.measure_length();
    const auto blocks = [&](const Hit& hit) {
        return hit.object != listener.object && hit.object != source.object;
    };
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        // A bend may lie right on an edge, so each leg is tested a little short of its ends.
        const Vec3 leg = route.point(i + 1) - route.point(i);
        const float margin = toolkit::clearance(route.point(i));
        const Ray ray{route.point(i) + margin * leg.normalized(), leg, leg.norm() - 2 * margin};
        if (ray.max_distance > 0 && std::ranges::any_of(handles_->rays.all(ray), blocks)) {
            return false;
        }
    }
    return true;
}

void AirPathAdapter::search(const Vec3& listener, const Vec3& source, std::vector<Route>& routes)
{
    // The cost of a host's search is unknown, so it is charged as an ordinary one.
    work_ += work_per_search;
    const auto path = handles_->paths.shortest(listener, source, heeded_.layers());
    routes.clear();
    if (path) {
        require(path->points.size() >= 2 &&
                    std::ranges::all_of(path->points,
                                        [](const Vec3& point) { return is_in_range(point); }),
                "AirPath returned a path that lacks its two ends, or has a point out of range");
        Route& route = routes.emplace_back(Route{.listener = listener, .source = source});
        for (const Vec3& point : path->points.subspan(1, path->points.size() - 2)) {
            route.bends.push_back({point});
        }
        route.measure_length();
    }
}

} // namespace atrium::sound::acoustics
