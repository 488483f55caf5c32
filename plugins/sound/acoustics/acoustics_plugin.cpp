#include <optional>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/container.hpp>
#include <atrium/detail/require.hpp>
#include <sound/path_requests.hpp>

#include "source_scheduler.hpp"
#include "reverb_scheduler.hpp"

namespace atrium::acoustics {
namespace {

struct Settings {
    LossScales scales;
    float reverb_scale;
    Follower::Budget budget;
    std::size_t reverb_rays;
    bool uses_rooms;
};

class AcousticsQuery final : public Acoustics::Interface {
public:
    explicit AcousticsQuery(const Settings& settings) : settings_(settings) {}

    void attach(const QueryInputs& inputs)
    {
        const Snapshot& snapshot = inputs.snapshot;
        if (!parts_) {
            parts_.emplace(snapshot, settings_);
        }
        parts_->geometry.pin(snapshot);
        parts_->hearing.forget();
        parts_->follower.note(snapshot);
        parts_->surroundings.note(snapshot, settings_.uses_rooms && inputs.has_wishes);
    }

    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard) override
    {
        Box bounds;
        for (const Endpoint& source : sources) {
            require_in_range(source.position, "a source's position");
            bounds.extend(source.position);
        }
        require_in_range(listener.position, "the listener's position");
        parts_->surroundings.centre_on(parts_->hearing.listener_in_air(listener), bounds);
        trails_.clear();
        trails_.resize(sources.size());
        for (std::size_t i = 0; i < sources.size(); ++i) {
            parts_->hearing.update(trails_[i], sources[i], listener, RouteEffort::settle);
            heard[i] = trails_[i].heard;
        }
    }

    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard) override
    {
        require_in_range(listener.position, "the listener's position");
        for (const FollowedSource& source : sources) {
            require_in_range(source.place.position, "a source's position");
            if (std::isnan(source.gain_db) || source.gain_db > 200) {
                throw Error("a source's gain_db must be a number, and at most 200");
            }
        }
        if (!std::isfinite(dt) || dt < 0) {
            throw Error("dt must be finite and not negative");
        }
        parts_->follower.follow(sources, listener, dt, heard);
        parts_->reverbs.note(parts_->hearing.listener_in_air(listener), sources, heard, dt);
        parts_->reverbs.limit_sends(sources, heard);
        has_followed_ = true;
    }

    std::span<const RoomReverb> followed_reverbs(std::size_t most) override
    {
        if (!has_followed_) {
            throw Error("call follow() before followed_reverbs()");
        }
        return parts_->reverbs.followed(most);
    }

    Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays) override
    {
        require_in_range(listener.position, "the listener's position");
        const Endpoint ear = parts_->hearing.listener_in_air(listener);
        parts_->surroundings.centre_on(ear, {});
        return parts_->reverbs.trace(ear, parts_->surroundings.listeners_room(), rays);
    }

private:
    struct Parts {
        Parts(const Snapshot& snapshot, const Settings& settings)
            : geometry(snapshot), surroundings(geometry, settings.scales.transmission),
              hearing(geometry, surroundings, settings.scales),
              follower(geometry, surroundings, hearing, settings.budget),
              reverbs(geometry, surroundings, settings.reverb_rays, settings.reverb_scale)
        {
        }

        Geometry geometry;
        Surroundings surroundings;
        Hearing hearing;
        Follower follower;
        Reverbs reverbs;
    };

    Settings settings_;
    std::optional<Parts> parts_;
    bool has_followed_ = false;
    std::vector<Trail> trails_;
};

Value to_value(const Bands& bands)
{
    return Value::list({bands[0], bands[1], bands[2]});
}

Value to_value(const Echo& echo)
{
    if (echo.loss_db >= silence_db) {
        return {};
    }
    return Value::map(
        {{"direction", echo.direction}, {"distance", echo.distance}, {"loss_db", echo.loss_db}});
}

Value to_value(const Reverb& reverb)
{
    return Value::map({{"decay_s", to_value(reverb.decay_s)},
                       {"reflections_delay_s", reverb.reflections_delay_s},
                       {"late_delay_s", reverb.late_delay_s},
                       {"wet_db", reverb.wet_db},
                       {"reflections_share", reverb.reflections_share},
                       {"pan", reverb.pan},
                       {"mean_free_path", reverb.mean_free_path},
                       {"echo", to_value(reverb.echo)}});
}

Value answer_value(const std::pair<Reverb, Propagation>& answer)
{
    constexpr std::array kinds{"direct", "diffracted", "transmitted"};
    const Propagation& heard = answer.second;
    Value paths = Value::list();
    for (const SoundPath& path : heard.paths) {
        paths.push(Value::map({{"kind", kinds[static_cast<std::size_t>(path.kind)]},
                               {"length", path.length},
                               {"delay_s", path.delay_s()},
                               {"direction", path.direction},
                               {"loss_db", to_value(path.loss_db)},
                               {"points", sound::points_value(path.points)}}));
    }
    return Value::map({{"loss_db", to_value(heard.loss_db)},
                       {"direction", heard.direction},
                       {"width", heard.width},
                       {"departure", heard.departure},
                       {"length", heard.length},
                       {"send_loss_db", to_value(heard.send_loss_db)},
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
            fields.number("reverb_scale", 1, {0.01, 100}),
            {fields.number("searches_per_second", 100, {1, 1e6}),
             fields.number("audible_db", 90, {0, 1000})},
            static_cast<std::size_t>(fields.integer("reverb_rays", 256, {16, 65536})),
            fields.boolean("rooms", true)};
        std::vector<std::string> wishes;
        if (settings.uses_rooms) {
            wishes = {std::string(RegionLookup::id), std::string(ApertureSearch::id)};
        }
        auto& container = world.service<Container>();
        container.add_composed(prototype<AcousticsQuery>(settings),
                               {std::string(RayShooting::id), std::string(OcclusionRay::id),
                                std::string(AirPath::id), std::string(TerrainPath::id)},
                               wishes);
        container.add_query_type(make_query_type(read_request, sample_request));
    }
};

} // namespace
} // namespace atrium::acoustics

ATRIUM_PLUGIN(atrium::acoustics::AcousticsPlugin)
