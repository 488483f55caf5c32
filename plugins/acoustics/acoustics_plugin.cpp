#include <optional>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/container.hpp>

#include "nearest_air.hpp"
#include "reverb_tracer.hpp"
#include "walls.hpp"

namespace atrium::acoustics {
namespace {

struct Settings {
    float transmission_scale;
    std::size_t reverb_rays;
};

void require_in_range(const Endpoint& end, const char* role)
{
    if (!(end.position.array().abs() <= max_coordinate).all()) {
        throw Error(std::string(role) + "'s position must be finite, and within 1e9 m");
    }
}

class AcousticsQuery final : public Acoustics::Interface {
public:
    explicit AcousticsQuery(const Settings& settings)
        : transmission_scale_(settings.transmission_scale), tracer_(settings.reverb_rays)
    {
    }

    void attach(const QueryInputs& inputs)
    {
        if (geometry_) {
            geometry_->rays.pin(inputs.snapshot);
            geometry_->occlusion.pin(inputs.snapshot);
        } else {
            geometry_.emplace(Geometry{inputs.snapshot.query<RayShooting>(),
                                       inputs.snapshot.query<OcclusionRay>()});
        }
    }

    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard) override
    {
        require_in_range(listener, "the listener");
        for (const Endpoint& source : sources) {
            require_in_range(source, "a source");
        }
        std::optional<Endpoint> listener_in_air;
        paths_.resize(sources.size());
        for (std::size_t i = 0; i < sources.size(); ++i) {
            paths_[i] = straight_path(sources[i], listener);
            // Looking for air costs several paths, and few ends need it.
            if (walls_.reach_an_end()) {
                if (!listener_in_air) {
                    listener_in_air = in_air(listener);
                }
                paths_[i] = straight_path(in_air(sources[i]), *listener_in_air);
            }
            heard[i] = {paths_[i].loss_db, paths_[i].direction, {&paths_[i], 1}};
        }
    }

    Reverb reverb(const Endpoint& listener) override
    {
        require_in_range(listener, "the listener");
        return tracer_.trace(geometry_->rays, in_air(listener));
    }

private:
    Endpoint in_air(const Endpoint& end) { return {nearest_air(*geometry_, end), end.object}; }

    SoundPath straight_path(const Endpoint& source, const Endpoint& listener)
    {
        walls_.find(geometry_->occlusion, source, listener);
        const Vec3 offset = source.position - listener.position;
        SoundPath path{.kind = walls_.empty() ? PathKind::direct : PathKind::transmitted,
                       .length = offset.norm(),
                       .loss_db = walls_.loss_db(geometry_->occlusion.frame())};
        if (path.length > 1e-12F) {
            path.direction = offset / path.length;
        }
        for (float& loss : path.loss_db) {
            loss = std::min(silence_db, loss * transmission_scale_);
        }
        return path;
    }

    float transmission_scale_;
    std::optional<Geometry> geometry_;
    Walls walls_;
    ReverbTracer tracer_;
    std::vector<SoundPath> paths_;
};

Value to_value(const Bands& bands)
{
    return Value::list({bands[0], bands[1], bands[2]});
}

Value to_value(const Reverb& reverb)
{
    return Value::map({{"decay_s", to_value(reverb.decay_s)},
                       {"reflections_delay_s", reverb.reflections_delay_s},
                       {"late_delay_s", reverb.late_delay_s},
                       {"wet_db", reverb.wet_db},
                       {"reflections_share", reverb.reflections_share},
                       {"pan", reverb.pan},
                       {"mean_free_path", reverb.mean_free_path}});
}

Value answer_value(const std::pair<Reverb, Propagation>& answer)
{
    const Propagation& heard = answer.second;
    Value paths = Value::list();
    for (const SoundPath& path : heard.paths) {
        paths.push(Value::map({{"kind", path.kind == PathKind::direct ? "direct" : "transmitted"},
                               {"length", path.length},
                               {"direction", path.direction},
                               {"loss_db", to_value(path.loss_db)}}));
    }
    return Value::map({{"loss_db", to_value(heard.loss_db)},
                       {"direction", heard.direction},
                       {"paths", paths},
                       {"reverb", to_value(answer.first)}});
}

Question read_request(Acoustics& acoustics, Fields& request)
{
    const Endpoint source{request.required("source").vec3()};
    const Endpoint listener{request.required("listener").vec3()};
    return question(
        [&acoustics, source, listener] {
            // First, since the paths last only until the next query.
            const Reverb reverb = acoustics.reverb(listener);
            return std::pair(reverb, acoustics.propagate(source, listener));
        },
        answer_value);
}

Value sample_request(Sampler& sampler)
{
    return Value::map({{"source", sampler.point()}, {"listener", sampler.point()}});
}

class AcousticsPlugin final : public Plugin {
public:
    AcousticsPlugin(World& world, Fields& fields)
    {
        const Settings settings{
            fields.number("transmission_scale", 1, {0, 100}),
            static_cast<std::size_t>(fields.integer("reverb_rays", 256, {16, 65536}))};
        auto& container = world.service<Container>();
        container.add_composed(prototype<AcousticsQuery>(settings),
                               {std::string(RayShooting::id), std::string(OcclusionRay::id)});
        container.add_query_type(make_query_type(read_request, sample_request));
    }
};

} // namespace
} // namespace atrium::acoustics

ATRIUM_PLUGIN(atrium::acoustics::AcousticsPlugin)
