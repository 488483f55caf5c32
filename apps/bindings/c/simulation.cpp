#include <atrium/sound_simulation.hpp>

#include "sound_types.hpp"

using namespace atrium;
using namespace atrium::c;

// NOLINTNEXTLINE(readability-identifier-naming): C names it.
struct atrium_simulation {
    std::unique_ptr<SoundSimulation> simulation;
    /// What was last fetched. It belongs to the reading thread.
    SimulationResult result{};
};

namespace {

template <class Work>
atrium_status with_simulation(atrium_simulation* simulation, const Work& work)
{
    return guarded([&] { work(*non_null(simulation, "simulation")->simulation); });
}

const SimulationResult& result_of(const atrium_simulation* simulation)
{
    return non_null(simulation, "simulation")->result;
}

/// Converts as many items as fit into the caller's array, and returns how many that was.
template <class Items, class Item, class Convert>
std::size_t copy_out(const Items& items, std::span<Item> array, const Convert& convert)
{
    const auto fitting = std::span(items).first(std::min(items.size(), array.size()));
    std::ranges::transform(fitting, array.begin(), convert);
    return fitting.size();
}

} // namespace

atrium_simulation_settings atrium_default_simulation()
{
    const SimulationSettings usual;
    return {usual.reverbs, usual.core_share, usual.lockstep, usual.host_jobs};
}

atrium_status atrium_simulation_create(atrium_world* world,
                                       const atrium_simulation_settings* settings,
                                       atrium_simulation** simulation)
{
    return guarded([&] {
        *non_null(simulation, "simulation") = nullptr;
        const auto wanted = settings != nullptr ? *settings : atrium_default_simulation();
        *simulation = new atrium_simulation{
            world_of(world).service<SoundSimulator>().create({.lockstep = wanted.lockstep,
                                                              .host_jobs = wanted.host_jobs,
                                                              .core_share = wanted.core_share,
                                                              .reverbs = wanted.reverbs})};
    });
}

void atrium_simulation_destroy(atrium_simulation* simulation)
{
    delete simulation;
}

atrium_status atrium_simulation_add(atrium_simulation* simulation,
                                    const atrium_source_settings* settings, atrium_source* source)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        atrium_source& id = *non_null(source, "source");
        id = packed(own.add({.position = from_c(non_null(settings, "settings")->position),
                             .object = unpacked<ObjectId>(settings->object),
                             .gain_db = settings->gain_db,
                             .distance_model = checked_enum(
                                 settings->distance_model, DistanceModel::linear, "distance_model"),
                             .reference_distance = settings->reference_distance,
                             .max_distance = settings->max_distance,
                             .field = or_empty(settings->field)}));
    });
}

atrium_status atrium_simulation_move(atrium_simulation* simulation, atrium_source source,
                                     atrium_vec3 position)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        own.move(unpacked<SourceId>(source), from_c(position));
    });
}

atrium_status atrium_simulation_attach(atrium_simulation* simulation, atrium_source source,
                                       atrium_object object, atrium_vec3 position)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        own.attach(unpacked<SourceId>(source), unpacked<ObjectId>(object), from_c(position));
    });
}

atrium_status atrium_simulation_set_gain(atrium_simulation* simulation, atrium_source source,
                                         float gain_db)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        own.set_gain(unpacked<SourceId>(source), gain_db);
    });
}

atrium_status atrium_simulation_remove(atrium_simulation* simulation, atrium_source source)
{
    return with_simulation(simulation,
                           [&](SoundSimulation& own) { own.remove(unpacked<SourceId>(source)); });
}

atrium_status atrium_simulation_set_listener(atrium_simulation* simulation,
                                             atrium_endpoint listener)
{
    return with_simulation(simulation,
                           [&](SoundSimulation& own) { own.set_listener(endpoint_of(listener)); });
}

atrium_status atrium_simulation_step(atrium_simulation* simulation, double dt)
{
    return with_simulation(simulation, [&](SoundSimulation& own) { own.step(dt); });
}

atrium_status atrium_simulation_run_slice(atrium_simulation* simulation, double* wait)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        const double seconds = own.run_slice();
        if (wait != nullptr) {
            *wait = seconds;
        }
    });
}

atrium_status atrium_simulation_fetch(atrium_simulation* simulation, bool* is_new)
{
    return with_simulation(simulation, [&](SoundSimulation& own) {
        const bool fetched = own.fetch(simulation->result);
        if (is_new != nullptr) {
            *is_new = fetched;
        }
    });
}

atrium_status atrium_simulation_heard(const atrium_simulation* simulation, atrium_source source,
                                      atrium_propagation* heard, bool* found)
{
    return guarded([&] {
        const HeardSource* entry = result_of(simulation).find(unpacked<SourceId>(source));
        *non_null(found, "found") = entry != nullptr && !entry->heard.is_pending();
        *non_null(heard, "heard") = propagation_of(entry != nullptr ? entry->heard : Propagation());
    });
}

atrium_status atrium_simulation_echo_loss(const atrium_simulation* simulation, atrium_source source,
                                          float* extra_loss_db)
{
    return guarded([&] {
        const HeardSource* entry = result_of(simulation).find(unpacked<SourceId>(source));
        std::ranges::copy(entry != nullptr ? entry->heard.echo_extra_loss_db : Bands{},
                          non_null(extra_loss_db, "extra_loss_db"));
    });
}

atrium_status atrium_simulation_emitters(const atrium_simulation* simulation, atrium_source source,
                                         atrium_heard_emitter* emitters, size_t most, size_t* count)
{
    return guarded([&] {
        *non_null(count, "count") = 0;
        const auto array = non_null(emitters, most, "emitters");
        if (const HeardSource* entry = result_of(simulation).find(unpacked<SourceId>(source))) {
            *count = copy_out(entry->emitters, array, [](const HeardEmitter& each) {
                return atrium_heard_emitter{each.bin, to_c(each.anchor), each.level_db,
                                            propagation_of(each.heard)};
            });
        }
    });
}

atrium_status atrium_simulation_reverbs(const atrium_simulation* simulation, atrium_reverb* reverbs,
                                        size_t most, size_t* count)
{
    return guarded([&] {
        *non_null(count, "count") = 0;
        *count =
            copy_out(result_of(simulation).reverbs, non_null(reverbs, most, "reverbs"), reverb_of);
    });
}
