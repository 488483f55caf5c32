#include <optional>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/container.hpp>

#include "follower.hpp"
#include "reverb_tracer.hpp"

namespace atrium::acoustics {
namespace {

struct Settings {
    LossScales scales;
    float searches_per_second;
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
        : settings_(settings), tracer_(settings.reverb_rays)
    {
    }

    void attach(const QueryInputs& inputs)
    {
        const Snapshot& snapshot = inputs.snapshot;
        if (geometry_) {
            geometry_->rays.pin(snapshot);
            geometry_->occlusion.pin(snapshot);
            geometry_->air.pin(snapshot);
            hearing_->forget();
            return;
        }
        geometry_.emplace(Geometry{snapshot.query<RayShooting>(), snapshot.query<OcclusionRay>(),
                                   snapshot.query<AirPath>()});
        hearing_.emplace(*geometry_, settings_.scales);
        follower_.emplace(*geometry_, *hearing_, settings_.searches_per_second);
    }

    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard) override
    {
        require_in_range(listener, "the listener");
        for (const Endpoint& source : sources) {
            require_in_range(source, "a source");
        }
        trails_.assign(sources.size(), {});
        for (std::size_t i = 0; i < sources.size(); ++i) {
            hearing_->update(trails_[i], sources[i], listener, RouteEffort::settle);
            heard[i] = trails_[i].heard();
        }
    }

    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard) override
    {
        require_in_range(listener, "the listener");
        for (const FollowedSource& source : sources) {
            require_in_range(source.place, "a source");
        }
        if (!std::isfinite(dt) || dt < 0) {
            throw Error("dt must be finite and not negative");
        }
        follower_->follow(sources, listener, dt, heard);
    }

    Reverb reverb(const Endpoint& listener) override
    {
        require_in_range(listener, "the listener");
        return tracer_.trace(geometry_->rays, hearing_->listener_in_air(listener));
    }

private:
    Settings settings_;
    std::optional<Geometry> geometry_;
    std::optional<Hearing> hearing_;
    std::optional<Follower> follower_;
    ReverbTracer tracer_;
    std::vector<Trail> trails_;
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
    constexpr std::array kinds{"direct", "diffracted", "transmitted"};
    const Propagation& heard = answer.second;
    Value paths = Value::list();
    for (const SoundPath& path : heard.paths) {
        paths.push(Value::map({{"kind", kinds[static_cast<std::size_t>(path.kind)]},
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
            {fields.number("transmission_scale", 1, {0, 100}),
             fields.number("diffraction_scale", 1, {0, 100})},
            fields.number("searches_per_second", 100, {1, 1e6}),
            static_cast<std::size_t>(fields.integer("reverb_rays", 256, {16, 65536}))};
        auto& container = world.service<Container>();
        container.add_composed(prototype<AcousticsQuery>(settings),
                               {std::string(RayShooting::id), std::string(OcclusionRay::id),
                                std::string(AirPath::id)});
        container.add_query_type(make_query_type(read_request, sample_request));
    }
};

} // namespace
} // namespace atrium::acoustics

ATRIUM_PLUGIN(atrium::acoustics::AcousticsPlugin)
