#include <bench/workload.hpp>

#include <algorithm>

#include <atrium/container.hpp>

#include <scene/requests.hpp>

namespace atrium::bench {
namespace {

struct Mover {
    std::string name;
    Vec3 position;
    Vec3 step;
};

/// Props if there are any, or else whatever is small beside the world.
std::vector<const Object*> movable_objects(const Frame& frame)
{
    Box world;
    frame.for_each_object([&](const Object& object) { world.extend(object.bounds); });
    std::vector<const Object*> props;
    std::vector<const Object*> small;
    frame.for_each_object([&](const Object& object) {
        if (object.name.empty() || object.bounds.isEmpty()) {
            return;
        }
        if (object.role == Role::prop) {
            props.push_back(&object);
        } else if (4 * object.bounds.diagonal().norm() < world.diagonal().norm()) {
            small.push_back(&object);
        }
    });
    return props.empty() ? small : props;
}

/// Each travels a tenth of its size a frame. A scene with nothing to move gets a crate.
std::vector<Mover> choose_movers(const Frame& frame, Sampler& sampler, Phase& first_frame)
{
    const std::vector<const Object*> movable = movable_objects(frame);
    if (movable.empty()) {
        std::string name = "crate";
        while (frame.find(name) != nullptr) {
            name += '+';
        }
        const float size = std::max(sampler.length(0.02F), 1e-3F);
        const Mover crate{name, sampler.point(), 0.1F * size * sampler.direction()};
        first_frame.edits.emplace_back(
            scene::AddObject{{.name = name,
                              .mesh = box(Vec3::Zero(), Vec3::Constant(size)),
                              .position = crate.position,
                              .role = Role::prop}});
        return {crate};
    }
    std::vector<Mover> movers(
        std::clamp<std::size_t>(frame.object_count() / 100, 1, movable.size()));
    for (std::size_t i = 0; i < movers.size(); ++i) {
        const Object& object = *movable[i * movable.size() / movers.size()];
        movers[i] = {object.name, object.position,
                     0.1F * object.bounds.diagonal().norm() * sampler.direction()};
    }
    return movers;
}

} // namespace

std::map<std::string, std::size_t> Workload::counts() const
{
    std::map<std::string, std::size_t> counts;
    for (const Phase& phase : phases) {
        for (const auto& [query, requests] : phase.requests) {
            counts[query] += requests.size();
        }
    }
    return counts;
}

Workload sample_workload(World& world, const Sampling& sampling)
{
    const Snapshot snapshot = world.snapshot();
    Workload workload;
    workload.phases.resize(sampling.frames + 1);
    for (const QueryType& type : world.service<Container>().query_types()) {
        // Each query has its own sampler, so that installing one query does not change the requests
        // of another.
        Sampler sampler(snapshot.frame(), 1);
        for (Phase& phase : workload.phases) {
            for (std::size_t i = 0; type.sample && i < sampling.requests; ++i) {
                phase.requests[type.name].push_back({type.sample(sampler)});
            }
        }
    }
    if (sampling.frames == 0) {
        return workload;
    }
    Sampler sampler(snapshot.frame(), 2);
    std::vector<Mover> movers = choose_movers(snapshot.frame(), sampler, workload.phases[1]);
    for (Phase& phase : std::span(workload.phases).subspan(1)) {
        phase.dt = 1.0F / 60;
        for (Mover& mover : movers) {
            mover.position += mover.step;
            phase.edits.emplace_back(scene::UpdateObject{mover.name, {.position = mover.position}});
        }
    }
    return workload;
}

Recorder::Recorder(scene::SceneWorld& scene_world, std::string source) : scene_world_(scene_world)
{
    workload_.source = std::move(source);
    for (const QueryType& type : scene_world.world().service<Container>().query_types()) {
        known_queries_.push_back(type.name);
    }
}

void Recorder::add(const Value& request, std::size_t line)
{
    std::optional<scene::QueryRequest> asked = scene::as_query(request);
    if (!asked) {
        add_edit(request);
        return;
    }
    if (std::ranges::find(known_queries_, asked->query) == known_queries_.end()) {
        throw Error(unknown_name("query", asked->query, known_queries_));
    }
    workload_.phases.back().requests[asked->query].push_back({std::move(asked->arguments), line});
}

void Recorder::add_edit(const Value& request)
{
    Fields fields(request);
    scene::Edit edit = scene_world_.edits().read(fields);
    if (const auto* end = std::get_if<scene::EndFrame>(&edit)) {
        workload_.phases.push_back({std::exchange(pending_, {}), end->dt});
    } else if (!std::holds_alternative<scene::BindQuery>(edit)) {
        scene::apply_edit(scene_world_.world(), edit);
        pending_.push_back(std::move(edit));
    }
}

Workload Recorder::finish()
{
    if (workload_.counts().empty()) {
        throw Error(workload_.source + " asks no query, so there is nothing to time");
    }
    return std::move(workload_);
}

} // namespace atrium::bench
