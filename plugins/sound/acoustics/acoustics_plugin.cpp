#include <optional>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/container.hpp>
#include <atrium/detail/require.hpp>
#include <sound/heeded.hpp>
#include <sound/path_requests.hpp>
#include <sound/spectrum.hpp>

#include "air_path_adapter.hpp"
#include "echo_occlusion.hpp"
#include "hearing_query.hpp"
#include "painted_reverb.hpp"
#include "reverb_scheduler.hpp"
#include "simulation/simulation.hpp"
#include "source_scheduler.hpp"
#include "spare_capacity.hpp"

// The acoustics plugin turns geometry and materials into plain numbers: for each source a loss per
// band, a direction and a reverb send, and for each room a reverb. It answers the Acoustics query,
// and links no audio library.
//
// For a source:
//
// - propagation_solver gets routes from the air_path plugin and walls from wall_stack, and turns
//   them into what is heard. If a host has replaced that plugin, air_path_adapter makes routes of
//   the replacement's paths.
// - source_scheduler decides which sources are updated, and which are searched for, in each call of
//   `follow`. edit_tracker tells it where an edit may have opened a path.
//
// For the rooms, if they are bound:
//
// - room_graph reads rooms and the portals between them, which are their apertures, both open and
//   closed. listener_rooms arranges them around the listener. From there, room_routes finds weak
//   spots in heavy walls, and reverb_flow finds how much of each room's reverb reaches the
//   listener.
//
// For reverb:
//
// - reverb_tracer measures it by ray tracing, with decay_curve, and echo finds one distinct echo
//   outdoors. decay_lattice makes a single answer's decay time smooth, and reverb_scheduler decides
//   when to trace again. echo_occlusion finds what stands between each source and that echo.
//
// Threads: each Acoustics handle owns one of each of these, and works on the thread that calls it,
// from one snapshot at a time. Handles share nothing, and `follow` never waits for the rooms
// unless it is told to. The folder `simulation` holds the service that calls such a handle from a
// worker thread.

namespace atrium::sound::acoustics {
namespace {

struct Settings {
    LossScales scales;
    float reverb_scale;
    SourceScheduler::Budget budget;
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
        parts_->solver.forget();
        parts_->scheduler.note(snapshot);
        parts_->reverbs.note(snapshot);
        parts_->listener_rooms.note(snapshot, settings_.uses_rooms && inputs.has_wishes);
    }

    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard) override
    {
        for (const Endpoint& source : sources) {
            require_in_range(source.position, "a source's position");
        }
        require_in_range(listener.position, "the listener's position");
        parts_->scheduler.release_old_snapshot();
        parts_->reverbs.release_old_snapshot();
        parts_->listener_rooms.centre_on(parts_->solver.listener_in_air(listener));
        settled_.clear();
        settled_.resize(sources.size());
        release_spare_capacity(settled_);
        for (std::size_t i = 0; i < sources.size(); ++i) {
            parts_->solver.update(settled_[i], sources[i], listener, RouteEffort::settle);
            heard[i] = settled_[i].heard;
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
        parts_->listener_rooms.graph().wait_for_rooms(waits_for_rooms_);
        parts_->scheduler.follow(sources, listener, dt, heard);
        parts_->reverbs.note(parts_->solver.listener_in_air(listener), sources, heard, dt);
        parts_->reverbs.limit_sends(sources, heard);
        parts_->echoes.apply(parts_->geometry, parts_->reverbs.echo_points(), sources, heard, dt);
        has_followed_ = true;
    }

    std::span<const RoomReverb> followed_reverbs(std::size_t most) override
    {
        if (!has_followed_) {
            throw Error("call follow() before followed_reverbs()");
        }
        parts_->listener_rooms.graph().wait_for_rooms(waits_for_rooms_);
        return parts_->reverbs.followed(most);
    }

    void wait_for_rooms(bool waits) override { waits_for_rooms_ = waits; }
    void limit_time(float seconds) override { parts_->scheduler.limit_time(seconds); }

    Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays) override
    {
        require_in_range(listener.position, "the listener's position");
        const Endpoint ear = parts_->solver.listener_in_air(listener);
        parts_->scheduler.release_old_snapshot();
        parts_->reverbs.release_old_snapshot();
        parts_->listener_rooms.centre_on(ear);
        const RegionId room = parts_->listener_rooms.listeners_room();
        const Reverb traced = parts_->reverbs.trace(ear, room, rays);
        return parts_->listener_rooms.graph().is_outdoors(room)
                   ? with_painted_reverbs(traced, ear.position, parts_->geometry.terrain)
                   : traced;
    }

private:
    /// These need a snapshot, so they are made at the first `attach`.
    struct Parts {
        Parts(const Snapshot& snapshot, const Settings& settings)
            : geometry(snapshot), listener_rooms(geometry, settings.scales.transmission),
              solver(geometry, listener_rooms, settings.scales),
              scheduler(geometry, listener_rooms, solver, settings.budget),
              reverbs(geometry, listener_rooms, settings.reverb_rays, settings.reverb_scale)
        {
        }

        GeometryQueries geometry;
        ListenerRooms listener_rooms;
        PropagationSolver solver;
        SourceScheduler scheduler;
        ReverbScheduler reverbs;
        EchoOcclusion echoes;
    };

    Settings settings_;
    std::optional<Parts> parts_;
    bool has_followed_ = false;
    bool waits_for_rooms_ = false;
    /// What the answers of the last `propagate` point into.
    std::vector<SourcePaths> settled_;
};

Value to_value(const Bands& bands)
{
    return Value::list({bands[low_band], bands[mid_band], bands[high_band]});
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
                               {"points", points_value(path.points)}}));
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
            // The reverb comes first, since the paths last only until the next query.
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
    AcousticsPlugin(World& world, Fields& fields) : simulator_(world)
    {
        const Settings settings{
            {fields.number("transmission_scale", 1, {0, 100}),
             fields.number("diffraction_scale", 1, {0, 100})},
            fields.number("reverb_scale", 1, {0.01, 100}),
            {fields.number("searches_per_second", 60, {1, 1e6}),
             fields.number("audible_db", 90, {0, 1000})},
            static_cast<std::size_t>(fields.integer("reverb_rays", 256, {16, 65536})),
            fields.boolean("rooms", true)};
        const auto layers = fields.integer("layers", all_layers, {0, all_layers});
        world.define("acoustics", SoundLayers{static_cast<LayerMask>(layers)});
        std::vector<std::string> optional_needs;
        if (settings.uses_rooms) {
            optional_needs = {std::string(RegionLookup::id), std::string(ApertureSearch::id)};
        }
        auto& container = world.service<Container>();
        const std::vector needs{std::string(SoundRays::id),   std::string(SoundOcclusion::id),
                                std::string(AirPath::id),     std::string(AirRoutes::id),
                                std::string(TerrainPath::id), std::string(SoundFoliage::id)};
        container.add_composed(prototype<AcousticsQuery>(settings), needs, optional_needs);
        container.add_composed(prototype<HearingQuery>(settings.scales, settings.uses_rooms), needs,
                               optional_needs);
        container.add_query_type(HearingQuery::query_type());
        container.add_query_type(make_query_type(read_request, sample_request));
        container_ = &container;
        world.provide<SoundSimulator>(simulator_);
    }

    /// If a host has replaced the air_path plugin, nothing answers AirRoutes. That is known only
    /// once every plugin has registered its queries, so it cannot be done in the constructor.
    void start() override
    {
        if (!container_->is_bound(AirRoutes::name)) {
            container_->add_composed(prototype<AirPathAdapter>(),
                                     {std::string(SoundRays::id), std::string(SoundOcclusion::id),
                                      std::string(AirPath::id)});
        }
    }

private:
    Container* container_ = nullptr;
    simulation::Simulator simulator_;
};

} // namespace
} // namespace atrium::sound::acoustics

ATRIUM_PLUGIN(atrium::sound::acoustics::AcousticsPlugin)
