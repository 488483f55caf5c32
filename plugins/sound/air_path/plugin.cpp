#include <functional>

#include <atrium/container.hpp>
#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/toolkit/internal/changed_materials.hpp>
#include <sound/heeded.hpp>
#include <sound/nearest_air.hpp>
#include <sound/path_requests.hpp>
#include <sound/sound_geometry.hpp>
#include <sound/world_bounds.hpp>

#include "in_air_cache.hpp"
#include "router.hpp"

// The air_path plugin finds the shortest paths through the air between two points, in a world that
// may change in every frame. It answers the public AirPath and the private AirRoutes.
//
// A full visibility graph of the world's edges would be exact, but takes seconds to build. So a
// coarse graph proposes routes, and each is then pulled taut against the real triangles. A route is
// a polyline from the listener to a source, whose corners are bends and whose straight pieces are
// legs. docs/methods/paths.md has the same steps, with a drawing.
//
// 1. waypoint_graph divides space into an octree of cells, only where a search goes.
// 2. In each cell that holds triangles, diffraction_edges finds the edges that sound can bend
//    round, and measures the narrow gaps beside them. waypoint_placement puts a few waypoints next
//    to those edges.
// 3. waypoint_graph links each waypoint to nearby ones that it can see.
// 4. path_search runs Theta*, an any-angle A*, over the waypoints indoors and near each end.
//    silhouette_search crosses open space with rays alone. route_search joins what they find into
//    a few candidate routes, whose bends are still loose.
// 5. string_pulling wraps each candidate round the edges that really block it, and bend_optimizer
//    slides the bends along those edges until the route is shortest.
// 6. If the shortest route passes through a crack, which is a gap narrower than crack_width, steps
//    4 and 5 run again with all cracks closed.
//
// router moves known routes along, starts the searches, and discards what an edit has made stale.
// There are two routers: one through the air, and one that may also pass through light matter, such
// as a shut door. All geometry is read through obstacles, which knows which triangles block sound,
// and free_space, which can also treat cracks as closed.
//
// Threads: there is no worker, lock or shared state. Each handle owns all of the above, and works
// on the thread that asks it. Budgets count rays and not time, so the same calls give the same
// answers.

namespace atrium::sound::air {
namespace {

/// Metres that the listener may move before the budgeted search restarts. Until then, candidates
/// from the old place are moved to the new one, which is far cheaper than a new search.
constexpr float restart_distance = 1;

/// Visits boxes that cover the difference between two states of an object's slot. If an object
/// stayed in place and only some of its mesh parts were replaced, only those parts count.
void visit_differences(const Object* before, const Object* after,
                       FunctionRef<void(const Box&)> visit)
{
    const bool in_place = before != nullptr && after != nullptr &&
                          before->position == after->position && before->linear == after->linear &&
                          before->material == after->material && before->solid == after->solid &&
                          before->mesh.closed() == after->mesh.closed() &&
                          before->mesh.parts().size() == after->mesh.parts().size();
    for (const Object* object : {before, after}) {
        if (object != nullptr && !in_place) {
            visit(object->bounds);
        }
        for (std::size_t i = 0; in_place && i < object->mesh.parts().size(); ++i) {
            if (before->mesh.parts()[i] != after->mesh.parts()[i]) {
                Eigen::Affine3f placing = Eigen::Affine3f::Identity();
                placing.linear() = object->linear;
                placing.translation() = object->position;
                visit(object->mesh.parts()[i]->bounds.transformed(placing));
            }
        }
    }
}

/// Owns one router for each Passage, and tells them what changes from snapshot to snapshot.
class AirRoutesQuery final : public sound::AirRoutes::Interface {
public:
    /// With no `layers`, it heeds those of the setting `acoustics.layers`.
    explicit AirRoutesQuery(const RouterSettings& settings, std::optional<LayerMask> layers = {})
        : settings_(settings), layers_(layers)
    {
    }

    void attach(const QueryInputs& inputs)
    {
        if (!state_) {
            state_.emplace(inputs.snapshot, settings_);
            if (layers_) {
                heeded_.set_layers(*layers_);
                state_->rays.set_layers(*layers_);
                state_->occlusion.set_layers(*layers_);
            }
        }
        State& state = *state_;
        state.rays.pin(inputs.snapshot);
        state.occlusion.pin(inputs.snapshot);
        heeded_.read(inputs.snapshot.frame());
        geometry_.emplace(*inputs.structure, heeded_);
        state.through_air.attach(*geometry_);
        state.through_light.attach(*geometry_);
        catch_up(inputs.snapshot.frame());
        seen_ = inputs.snapshot;
    }

    /// See AirPath::shortest.
    std::optional<AirPath::Path> shortest(const Vec3& from, const Vec3& to)
    {
        // An end that only touches matter is moved just clear of it.
        std::array<Endpoint, 2> ends{Endpoint{from}, Endpoint{to}};
        for (Endpoint& end : ends) {
            const Vec3 in_air = nearest_air(end);
            if ((in_air - end.position).norm() > 4 * toolkit::clearance(in_air) ||
                sound::in_matter(state_->occlusion, in_air, {})) {
                return std::nullopt;
            }
            end.position = in_air;
        }
        std::vector<Route> routes;
        state_->walkers.release_all(state_->stale_marker());
        if (!state_->through_air.settle(ends[0], ends[1], false, routes) && routes.empty()) {
            throw Error("AirPath: no way was found within " +
                        std::to_string(PathSearch::label_limit) +
                        " steps; raise air_path.cell_size");
        }
        if (routes.empty()) {
            return std::nullopt;
        }
        points_.assign(1, from);
        for (const Bend& bend : routes.front().bends) {
            points_.push_back(bend.point);
        }
        points_.push_back(to);
        return AirPath::Path{routes.front().length, points_};
    }

    void allow(std::uint64_t allowance) override { deadline_ = work() + allowance; }

    [[nodiscard]] std::uint64_t work() const override
    {
        return state_->through_air.work() + state_->through_light.work();
    }

    void update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes) override
    {
        require_in_range(listener.position, "the end of a path");
        require_in_range(source.position, "the end of a path");
        const bool is_air = passage == Passage::air;
        if (!is_air && light_objects_ == 0) {
            routes.clear();
        } else if (effort == RouteEffort::settle) {
            state_->walkers.release_all(state_->stale_marker());
            allowed(passage).settle_both_ways(listener, source, is_air, routes);
        } else {
            allowed(passage).follow(listener, source, is_air, routes);
        }
    }

    bool go_round(Route& route, const Ignored& ignored, std::uint64_t work) override
    {
        return allowed(Passage::air).go_round(route, ignored, work);
    }

    void begin_search(const Endpoint& listener, const Endpoint& source, Passage passage,
                      std::span<const Route> known) override
    {
        require_in_range(listener.position, "the end of a path");
        require_in_range(source.position, "the end of a path");
        state_->through_air.search().reset();
        state_->through_light.search().reset();
        searched_ = passage;
        if (passage == Passage::air || light_objects_ > 0) {
            allowed(passage).begin_search(listener, source, passage == Passage::air,
                                          {known.begin(), known.end()});
        }
    }

    SearchState continue_search(std::vector<Route>& found) override
    {
        std::optional<RouteSearch>& search = allowed(searched_).search();
        if (!search) {
            found.clear();
            return searched_ != Passage::air && light_objects_ == 0 ? SearchState::ended
                                                                    : SearchState::abandoned;
        }
        try {
            const bool has_ended = search->resume();
            found = search->routes();
            return has_ended ? SearchState::ended : SearchState::paused;
        } catch (...) {
            // A coroutine that has thrown counts as done, and would pass for one that had ended.
            search.reset();
            throw;
        }
    }

    bool restart(const Endpoint& listener, double time) override
    {
        require_in_range(listener.position, "the end of a path");
        state_->walkers.release_resting(time, state_->stale_marker());
        const bool light = state_->through_light.restart(listener, restart_distance);
        return state_->through_air.restart(listener, restart_distance) || light;
    }

    Vec3 nearest_air(const Endpoint& end) override
    {
        require_in_range(end.position, "the end of a path");
        if (in_air_.contains(end)) {
            return end.position;
        }
        if (sound::in_matter(state_->occlusion, end.position, end.object)) {
            return sound::nearest_air(state_->rays, state_->occlusion, end);
        }
        in_air_.add(end);
        return end.position;
    }

private:
    struct State {
        State(const Snapshot& snapshot, const RouterSettings& settings)
            : rays(snapshot.query<SoundRays>()), occlusion(snapshot.query<SoundOcclusion>()),
              through_air(rays, walkers, Passage::air, settings),
              through_light(rays, walkers, Passage::light_matter, settings)
        {
        }

        /// Returns a function that tells both routers of a change within a box.
        [[nodiscard]] std::function<void(const Box&)> stale_marker()
        {
            return [this](const Box& box) {
                through_air.note_change(box);
                through_light.note_change(box);
            };
        }

        SoundRays rays;
        SoundOcclusion occlusion;
        Walkers walkers;
        Router through_air;
        Router through_light;
    };

    /// Returns a passage's router, with what is left of the allowance.
    Router& allowed(Passage passage)
    {
        Router& router = passage == Passage::air ? state_->through_air : state_->through_light;
        router.allow(deadline_ - std::min(deadline_, work()));
        return router;
    }

    void catch_up(const Frame& frame)
    {
        const bool had_light_objects = light_objects_ > 0;
        const bool was_empty = bounds_.box().isEmpty();
        note_changes(frame);
        ATRIUM_ASSERT(light_objects_ >= 0);
        bounds_.finish(frame, heeded_);
        state_->through_air.set_world_bounds(bounds_.box());
        state_->through_light.set_world_bounds(bounds_.box());
        // A router drops stale cells when it next searches, and these two may never do so.
        if (had_light_objects && light_objects_ == 0) {
            state_->through_light.clear();
        }
        if (!was_empty && bounds_.box().isEmpty()) {
            state_->through_air.clear();
        }
    }

    void note_changes(const Frame& frame)
    {
        const auto note = [&](const Object* before, const Object* after) {
            const bool was_light = before != nullptr && has_light_faces(seen_->frame(), *before);
            const bool is_light = after != nullptr && has_light_faces(frame, *after);
            light_objects_ += (is_light ? 1 : 0) - (was_light ? 1 : 0);
            bounds_.note_change(before, after);
            if (after != nullptr) {
                in_air_.forget(after->bounds);
            }
            if (!state_->walkers.note_change(before, after, state_->stale_marker())) {
                visit_differences(before, after, state_->stale_marker());
            }
        };
        if (seen_ && toolkit::have_same_materials(seen_->frame(), frame)) {
            heeded_.for_each_change(frame, &seen_->frame(), note);
            return;
        }
        // This is the first snapshot, or a material was defined, which may have made any object
        // light or heavy.
        light_objects_ = 0;
        bounds_ = {};
        in_air_.clear();
        state_->walkers = {};
        state_->through_air.note_change_everywhere();
        state_->through_light.note_change_everywhere();
        heeded_.for_each_change(frame, nullptr, note);
    }

    RouterSettings settings_;
    std::optional<LayerMask> layers_;
    Heeded heeded_;
    std::optional<HeededGeometry> geometry_;
    std::optional<State> state_;
    std::optional<Snapshot> seen_;
    sound::WorldBounds bounds_;
    /// How many objects have a light face. With none, the second router is not needed.
    std::ptrdiff_t light_objects_ = 0;
    /// The value of `work` at which the allowance is spent.
    std::uint64_t deadline_ = unlimited_work;
    /// The passage of the last search that was begun.
    Passage searched_ = Passage::air;
    InAirCache in_air_;
    std::vector<Vec3> points_;
};

class AirPathQuery final : public AirPath::Interface {
public:
    explicit AirPathQuery(const RouterSettings& settings) : settings_(settings) {}

    void attach(const QueryInputs& inputs)
    {
        snapshot_ = inputs.snapshot;
        structure_ = inputs.structure;
        if (routes_) {
            routes_->attach(inputs);
        }
    }

    void set_layers(LayerMask layers) override
    {
        if (!routes_ || layers != layers_) {
            layers_ = layers;
            routes_.emplace(settings_, layers).attach({*snapshot_, structure_, nullptr, false});
        }
    }

    std::optional<AirPath::Path> shortest(const Vec3& from, const Vec3& to) override
    {
        return routes_->shortest(from, to);
    }

private:
    RouterSettings settings_;
    std::optional<Snapshot> snapshot_;
    const Traversal* structure_ = nullptr;
    LayerMask layers_ = all_layers;
    std::optional<AirRoutesQuery> routes_;
};

Value path_value(const std::optional<AirPath::Path>& path)
{
    return path ? sound::path_answer(path->length, path->points) : Value::map({{"path", Value()}});
}

Question read_path(AirPath& paths, Fields& request)
{
    const Vec3 from = request.required("from").vec3();
    const Vec3 to = request.required("to").vec3();
    const auto layers =
        static_cast<LayerMask>(request.integer("layers", all_layers, {0, all_layers}));
    return question([&paths, from, to, layers] { return paths.shortest(from, to, layers); },
                    path_value);
}

class AirPathPlugin final : public Plugin {
public:
    AirPathPlugin(World& world, Fields& fields)
    {
        // Each of the two routers gets half of the cache.
        const RouterSettings settings{
            fields.number("cell_size", 2, {0.1, 1000}),
            static_cast<std::size_t>(fields.integer("cache_mb", 128, {1, 100'000})) * 500'000};
        auto& container = world.service<Container>();
        const std::vector<std::string> needs{std::string(RayShooting::id),
                                             std::string(SoundRays::id),
                                             std::string(SoundOcclusion::id)};
        container.add_composed(prototype<AirPathQuery>(settings), needs);
        container.add_composed(prototype<AirRoutesQuery>(settings), needs);
        container.add_query_type(make_query_type(read_path, sound::sample_ends));
    }
};

} // namespace
} // namespace atrium::sound::air

ATRIUM_PLUGIN(atrium::sound::air::AirPathPlugin)
