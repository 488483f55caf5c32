#include "boundary.hpp"

using namespace atrium;
using namespace atrium::c;

namespace {

atrium_status with_audio(atrium_world* world, FunctionRef<void(Audio&)> work)
{
    return guarded([&] { work(world_of(world).service<Audio>()); });
}

} // namespace

atrium_source_settings atrium_default_source()
{
    const SourceSettings usual;
    const auto& [inner, outer, loss_db] = usual.cone;
    atrium_source_settings settings{};
    settings.reference_distance = usual.reference_distance;
    settings.max_distance = usual.max_distance;
    settings.facing = to_c(usual.facing);
    settings.cone = {inner, outer, {loss_db[0], loss_db[1], loss_db[2]}};
    return settings;
}

atrium_status atrium_audio_open_sound_card(atrium_world* world)
{
    return with_audio(world, [&](Audio& audio) {
        audio.open_sound_card();
        world->audio = &audio;
    });
}

atrium_status atrium_audio_open_loopback(atrium_world* world, int32_t sample_rate)
{
    return with_audio(world, [&](Audio& audio) {
        audio.open_loopback(sample_rate);
        world->audio = &audio;
    });
}

atrium_status atrium_audio_mix(atrium_world* world, float* stereo, size_t frames)
{
    return guarded([&] {
        Audio* audio = non_null(world, "world")->audio;
        if (audio == nullptr) {
            throw Error("call atrium_audio_open_loopback before atrium_audio_mix");
        }
        audio->mix({non_null(stereo, frames, "stereo").data(), 2 * frames});
    });
}

atrium_status atrium_audio_run_slice(atrium_world* world, double* wait)
{
    return guarded([&] {
        Audio* audio = non_null(world, "world")->audio;
        if (audio == nullptr) {
            throw Error("open an audio output before atrium_audio_run_slice");
        }
        const double seconds = audio->run_slice();
        if (wait != nullptr) {
            *wait = seconds;
        }
    });
}

atrium_status atrium_audio_define(atrium_world* world, const char* name, const float* samples,
                                  size_t frames, int32_t channels, int32_t sample_rate)
{
    return with_audio(world, [&](Audio& audio) {
        audio.define(non_null(name, "name"),
                     {non_null(samples, frames, "samples").data(), frames * std::max(channels, 0)},
                     sample_rate, channels);
    });
}

atrium_status atrium_audio_load(atrium_world* world, const char* file, double* seconds)
{
    return with_audio(world, [&](Audio& audio) {
        const double length = audio.load(non_null(file, "file"));
        if (seconds != nullptr) {
            *seconds = length;
        }
    });
}

atrium_status atrium_audio_forget(atrium_world* world, const char* sound)
{
    return with_audio(world, [&](Audio& audio) { audio.forget(non_null(sound, "sound")); });
}

atrium_status atrium_audio_set_listener_body(atrium_world* world, atrium_object object)
{
    return with_audio(world,
                      [&](Audio& audio) { audio.set_listener_body(unpacked<ObjectId>(object)); });
}

atrium_status atrium_audio_set_listener(atrium_world* world, atrium_vec3 position,
                                        atrium_vec3 facing, atrium_vec3 up)
{
    return with_audio(world, [&](Audio& audio) {
        audio.set_listener(from_c(position), from_c(facing), from_c(up));
    });
}

atrium_status atrium_audio_play(atrium_world* world, const atrium_source_settings* settings,
                                atrium_source* source)
{
    return with_audio(world, [&](Audio& audio) {
        const auto& [inner, outer, loss_db] = non_null(settings, "settings")->cone;
        const SourceId id =
            audio.play({.sound = or_empty(settings->sound),
                        .position = from_c(settings->position),
                        .object = unpacked<ObjectId>(settings->object),
                        .loop = settings->loop,
                        .gain_db = settings->gain_db,
                        .distance_model = checked_enum(settings->distance_model,
                                                       DistanceModel::linear, "distance_model"),
                        .reference_distance = settings->reference_distance,
                        .max_distance = settings->max_distance,
                        .facing = from_c(settings->facing),
                        .cone = {inner, outer, std::to_array(loss_db)},
                        .priority = settings->priority,
                        .field = or_empty(settings->field)});
        world->audio = &audio;
        if (source != nullptr) {
            *source = packed(id);
        }
    });
}

atrium_status atrium_audio_move(atrium_world* world, atrium_source source, atrium_vec3 position)
{
    return with_audio(
        world, [&](Audio& audio) { audio.move(unpacked<SourceId>(source), from_c(position)); });
}

atrium_status atrium_audio_attach(atrium_world* world, atrium_source source, atrium_object object,
                                  atrium_vec3 position)
{
    return with_audio(world, [&](Audio& audio) {
        audio.attach(unpacked<SourceId>(source), unpacked<ObjectId>(object), from_c(position));
    });
}

atrium_status atrium_audio_turn(atrium_world* world, atrium_source source, atrium_vec3 facing)
{
    return with_audio(
        world, [&](Audio& audio) { audio.turn(unpacked<SourceId>(source), from_c(facing)); });
}

atrium_status atrium_audio_set_gain(atrium_world* world, atrium_source source, float gain_db)
{
    return with_audio(world,
                      [&](Audio& audio) { audio.set_gain(unpacked<SourceId>(source), gain_db); });
}

atrium_status atrium_audio_set_paused(atrium_world* world, atrium_source source, bool paused)
{
    return with_audio(world, [&](Audio& audio) {
        paused ? audio.pause(unpacked<SourceId>(source)) : audio.resume(unpacked<SourceId>(source));
    });
}

atrium_status atrium_audio_stop(atrium_world* world, atrium_source source)
{
    return with_audio(world, [&](Audio& audio) { audio.stop(unpacked<SourceId>(source)); });
}

atrium_status atrium_audio_has_ended(atrium_world* world, atrium_source source, bool* ended)
{
    return with_audio(world, [&](Audio& audio) {
        *non_null(ended, "ended") =
            audio.state(unpacked<SourceId>(source)).playback == Playback::ended;
    });
}
