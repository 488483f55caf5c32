#include <atrium/container.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/toolkit/internal/changed_materials.hpp>
#include <sound/path_requests.hpp>

#include <sound/nearest_air.hpp>
#include "router.hpp"

namespace atrium::air {
namespace {

/// How far a listener may stray from where glances began.
constexpr float anchor_tolerance = 1;

/// Visits where two states of one slot differ, which for a model that was edited is a few parts.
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

class AirPathQuery final : public AirRoutes::Interface {
public:
    explicit AirPathQuery(const RouterSettings& settings) : settings_(settings) {}

    void attach(const QueryInputs& inputs)
    {
        if (!state_) {
            state_.emplace(inputs.snapshot, settings_);
        }
        State& state = *state_;
        state.rays.pin(inputs.snapshot);
        state.occlusion.pin(inputs.snapshot);
        state.through_air.attach(*inputs.structure);
        state.through_light.attach(*inputs.structure);
        catch_up(inputs.snapshot.frame());
        seen_ = inputs.snapshot;
    }

    std::optional<AirPath::Path> shortest(const Vec3& from, const Vec3& to) override
    {
        // An end that only touches matter is moved just clear of it.
        std::array<Endpoint, 2> ends{Endpoint{from}, Endpoint{to}};
        for (Endpoint& end : ends) {
            const Vec3 in_air = nearest_air(end);
            if ((in_air - end.position).norm() > 4 * toolkit::clearance(in_air) ||
                in_matter(state_->occlusion, in_air, {})) {
                return std::nullopt;
            }
            end.position = in_air;
        }
        std::vector<Route> routes;
        if (!state_->through_air.update(ends[0], ends[1], RouteEffort::settle, false, routes) &&
            routes.empty()) {
            throw Error("AirPath: no way was found within " + std::to_string(Search::label_limit) +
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

    bool update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes) override
    {
        require_in_range(listener.position, "the end of a path");
        require_in_range(source.position, "the end of a path");
        if (passage == Passage::air) {
            return state_->through_air.update(listener, source, effort, true, routes);
        }
        if (light_objects_ == 0) {
            routes.clear();
            return true;
        }
        return state_->through_light.update(listener, source, effort, false, routes);
    }

    bool restart(const Endpoint& listener) override
    {
        require_in_range(listener.position, "the end of a path");
        const bool light = state_->through_light.restart(listener, anchor_tolerance);
        return state_->through_air.restart(listener, anchor_tolerance) || light;
    }

    Vec3 nearest_air(const Endpoint& end) override
    {
        require_in_range(end.position, "the end of a path");
        if (airy_ends_.contains(end)) {
            return end.position;
        }
        if (in_matter(state_->occlusion, end.position, end.object)) {
            return air::nearest_air(state_->rays, state_->occlusion, end);
        }
        airy_ends_.add(end);
        return end.position;
    }

private:
    struct State {
        State(const Snapshot& snapshot, const RouterSettings& settings)
            : rays(snapshot.query<RayShooting>()), occlusion(snapshot.query<OcclusionRay>()),
              through_air(rays, Passage::air, settings),
              through_light(rays, Passage::light_matter, settings)
        {
        }

        RayShooting rays;
        OcclusionRay occlusion;
        Router through_air;
        Router through_light;
    };

    void catch_up(const Frame& frame)
    {
        const auto note = [&](const Object* before, const Object* after) {
            const bool was_light = before != nullptr && has_light_faces(seen_->frame(), *before);
            const bool is_light = after != nullptr && has_light_faces(frame, *after);
            light_objects_ += (is_light ? 1 : 0) - (was_light ? 1 : 0);
            if (after != nullptr) {
                airy_ends_.forget(after->bounds);
            }
            visit_differences(before, after, [&](const Box& box) {
                state_->through_air.note_change(box);
                state_->through_light.note_change(box);
            });
        };
        if (seen_ && toolkit::have_same_materials(seen_->frame(), frame)) {
            frame.for_each_change(seen_->frame(), note);
            return;
        }
        // A material may have become light, or heavy.
        light_objects_ = 0;
        airy_ends_.clear();
        state_->through_air.note_change_everywhere();
        state_->through_light.note_change_everywhere();
        frame.for_each_object([&](const Object& object) { note(nullptr, &object); });
    }

    RouterSettings settings_;
    std::optional<State> state_;
    std::optional<Snapshot> seen_;
    std::ptrdiff_t light_objects_ = 0;
    AiryEnds airy_ends_;
    std::vector<Vec3> points_;
};

Value path_value(const std::optional<AirPath::Path>& path)
{
    return path ? sound::path_answer(path->length, path->points) : Value::map({{"path", Value()}});
}

Question read_path(AirPath& paths, Fields& request)
{
    return question([&paths, from = request.required("from").vec3(),
                     to = request.required("to").vec3()] { return paths.shortest(from, to); },
                    path_value);
}

class AirPathPlugin final : public Plugin {
public:
    AirPathPlugin(World& world, Fields& fields)
    {
        // Half of the cache is for each Passage.
        const RouterSettings settings{
            fields.number("cell_size", 2, {0.1, 1000}),
            static_cast<std::size_t>(fields.integer("cache_mb", 128, {1, 100'000})) * 500'000};
        auto& container = world.service<Container>();
        container.add_composed(prototype<AirPathQuery>(settings),
                               {std::string(RayShooting::id), std::string(OcclusionRay::id)});
        container.add_query_type(make_query_type(read_path, sound::sample_ends));
    }
};

} // namespace
} // namespace atrium::air

ATRIUM_PLUGIN(atrium::air::AirPathPlugin)
