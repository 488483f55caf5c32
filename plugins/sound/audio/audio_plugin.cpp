// The Audio service, which plays a world's sounds through OpenAL Soft.
//
// On a sound card, five threads take part:
//
//   game        Calls this file. Each edit goes to SharedState, for the mixer, and to the plugin's
//               own SoundSimulation, which the acoustics plugin provides.
//   simulation  That simulation's worker. It finds how each source is heard and each room rings.
//   mixer       Every 5 ms, it fetches the newest SimulationResult, copies the game's requests from
//               SharedState, and sets OpenAL's sources and effects to match. It reports back
//               through SharedState, and removes the sources that have ended from both.
//   reader      Decodes streamed files ahead of the mixer.
//   OpenAL's    Mixes the samples. It runs none of our code.
//
// The simulation and the mixer have a thread each so that a long path search never delays a fade.
// On the loopback device, the caller of mix() does the work of the mixer's thread and of OpenAL's.
// In lockstep it does the simulation's and the reader's too, and the output repeats. By default,
// that lasts until another thread than the game's mixes a short block, as an audio thread does.
//
// The files, from the top down:
//
//   renderer       owns the device and the mixer, and decides which thread steps what
//   mixer          turns each source's propagation into a VoiceTarget: gains, filters, direction
//   field_voices   plays a sound field as one virtual voice for each emitter
//   voice_pool     gives the limited real voices to the most important virtual ones
//   voice          glides OpenAL sources to a target, with band_filter and buffer_queue
//   premix         sums the masked voices for OpenAL, with premixed_voice and head_responses
//   reverb_bank    gives each room that is heard a reverb_effect
//   reverb_model   predicts what OpenAL's reverb does with its settings, as reverb_probe measures
//   device, sound  wrap OpenAL's device and libsndfile; stream_reader reads files on its own thread

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <atrium/audio.hpp>
#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/store_failure.hpp>
#include <atrium/world.hpp>

#include "renderer.hpp"

namespace atrium::sound::audio {
namespace {

Vec3 checked_direction(const Vec3& direction)
{
    require(direction.allFinite() && !direction.isZero(0),
            "facing and up must be finite, and not zero");
    return direction.cast<double>().normalized().cast<float>();
}

Cone checked_cone(const Cone& cone)
{
    require(cone.inner_angle >= 0 && cone.inner_angle <= cone.outer_angle &&
                cone.outer_angle <= 360,
            "a cone's angles must be from 0 to 360, and the inner no wider than the outer");
    require(std::ranges::all_of(cone.outer_loss_db,
                                [](float db) { return db >= 0 && db <= silence_db; }),
            "a cone's outer_loss_db must be from 0 to 120");
    return cone;
}

MixerSettings read_settings(Fields& fields)
{
    const auto reverbs = static_cast<std::size_t>(fields.integer("reverbs", 4, {1, 16}));
    return {.voices = static_cast<std::size_t>(fields.integer("voices", 64, {1, 1024})),
            .hrtf = fields.boolean("hrtf", true),
            .reverbs = fields.boolean("reverb", true) ? reverbs : 0,
            .gain_db = fields.number("gain_db", 0, {-120, 24}),
            .reverb_gain_db = fields.number("reverb_gain_db", 0, {-120, 24}),
            .doppler_scale = fields.number("doppler_scale", 1, {0, 100}),
            .air_absorption_scale = fields.number("air_absorption_scale", 1, {0, 100}),
            .travel_time = fields.boolean("travel_time", true)};
}

bool starts_in_lockstep(Stepping stepping)
{
    return stepping == Stepping::lockstep || stepping == Stepping::lockstep_at_first;
}

Stepping read_loopback_stepping(Fields& fields)
{
    const bool is_given = fields.optional("lockstep") != nullptr;
    const bool lockstep = fields.boolean("lockstep", false);
    if (fields.boolean("host_jobs", false)) {
        require(!lockstep, "audio.lockstep and audio.host_jobs cannot both be true");
        return Stepping::host_jobs;
    }
    if (!is_given) {
        return Stepping::lockstep_at_first;
    }
    return lockstep ? Stepping::lockstep : Stepping::worker;
}

/// Opens no device until it has to, so that a configuration may name it on any machine. There are
/// no sources until then, so a source that is live implies that there is a renderer.
class AudioPlugin final : public Plugin, public Audio {
public:
    AudioPlugin(World& world, Fields& fields)
        : world_(world), settings_(read_settings(fields)),
          simulation_share_(fields.number("simulation_share", 0.3F, {0.01, 1})),
          loopback_stepping_(read_loopback_stepping(fields)),
          built_(world.subscribe<Built>([this](const Built& built) { on_built(built.frame); }))
    {
        world.provide<Audio>(*this);
    }

    void open_sound_card() override
    {
        const platform::MaskedFloatTraps masked;
        open(std::nullopt, has_host_jobs() ? Stepping::host_jobs : Stepping::worker);
    }

    void open_loopback(int sample_rate) override
    {
        const platform::MaskedFloatTraps masked;
        require(sample_rate >= 16000 && sample_rate <= 192000,
                "the output's sample rate must be from 16000 to 192000");
        open(sample_rate, loopback_stepping_);
        game_thread_ = std::this_thread::get_id();
        if (starts_in_lockstep(loopback_stepping_)) {
            // Rooms would otherwise arrive at a different sample in each run.
            settle_or_warn(world_);
        }
        loopback_rate_ = static_cast<std::size_t>(sample_rate);
    }

    void mix(std::span<float> stereo) override
    {
        const platform::MaskedFloatTraps masked;
        require(loopback_rate_ > 0, "call open_loopback() before mix()");
        require(stereo.size() % 2 == 0, "mix() needs room for as many right samples as left");
        // No audio callback asks for a tenth of a second, so that is an offline render in a job.
        const bool is_short = !stereo.empty() && stereo.size() / 2 < loopback_rate_ / 10;
        if (is_short && std::this_thread::get_id() != game_thread_) {
            renderer_->enter_real_time();
        }
        renderer_->mix(stereo);
    }

    double run_slice() override
    {
        require(has_host_jobs(), "run_slice() needs the setting audio.host_jobs");
        return is_open_ ? simulation().run_slice() : 1.0 / Mixer::steps_per_second;
    }

    double load(const std::filesystem::path& sound) override
    {
        const platform::MaskedFloatTraps masked;
        return find_sound(sound)->seconds();
    }

    void define(std::string_view name, std::span<const float> samples, int sample_rate,
                int channels) override
    {
        const platform::MaskedFloatTraps masked;
        require(!name.empty(), "a sound needs a name");
        auto sound = std::make_shared<const Sound>(
            make_sound(std::string(name), samples, sample_rate, channels));
        forget(name);
        sounds_[name] = std::move(sound);
    }

    void forget(const std::filesystem::path& sound) override
    {
        if (const auto known = sounds_.find(sound); known != sounds_.end()) {
            forgotten_.push_back(std::move(known->second));
            sounds_.erase(known);
        }
        free_forgotten_sounds();
    }

    SourceId play(const SourceSettings& settings) override
    {
        const platform::MaskedFloatTraps masked;
        const SimulatedSource simulated{.position = settings.position,
                                        .object = settings.object,
                                        .gain_db = settings.gain_db,
                                        .distance_model = settings.distance_model,
                                        .reference_distance = settings.reference_distance,
                                        .max_distance = settings.max_distance,
                                        .field = settings.field};
        Source source;
        source.local_facing = checked_direction(settings.facing);
        source.configure(world_, simulated);
        source.loop = settings.loop || !settings.field.empty();
        source.gain_db = settings.gain_db;
        source.cone = checked_cone(settings.cone);
        source.priority = settings.priority;
        source.sound = find_sound(settings.sound);
        if (!renderer_) {
            open_sound_card();
        }
        game_thread_ = std::this_thread::get_id();
        free_forgotten_sounds();
        const SourceId source_id = simulation().add(simulated);
        source.id = source_id;
        try {
            shared_.add(std::move(source));
        } catch (...) {
            simulation().remove(source_id);
            throw;
        }
        return source_id;
    }

    void move(SourceId source_id, const Vec3& position) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(position, "a position");
        edit_local(source_id, [&](Source& source) { source.local_position = position; });
    }

    void turn(SourceId source_id, const Vec3& facing) override
    {
        const platform::MaskedFloatTraps masked;
        const Vec3 unit = checked_direction(facing);
        edit_local(source_id, [&](Source& source) { source.local_facing = unit; });
    }

    void attach(SourceId source_id, ObjectId object, const Vec3& position) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(position, "a position");
        const Object* parent = sound::checked_parent(world_, object);
        if (shared_.edit(source_id, [&](Source& source) { source.attach(parent, position); })) {
            simulation().attach(source_id, object, position);
        }
    }

    void set_gain(SourceId source_id, float gain_db) override
    {
        const platform::MaskedFloatTraps masked;
        const float gain = sound::checked_gain(gain_db);
        edit_level(source_id, [&](Source& source) {
            source.gain = gain;
            source.gain_db = gain_db;
        });
    }

    void pause(SourceId source_id) override
    {
        const platform::MaskedFloatTraps masked;
        edit_level(source_id, [](Source& source) { source.paused = true; });
    }

    void resume(SourceId source_id) override
    {
        const platform::MaskedFloatTraps masked;
        edit_level(source_id, [](Source& source) { source.paused = false; });
    }

    void stop(SourceId source_id) override
    {
        if (shared_.remove(source_id)) {
            simulation().remove(source_id);
        }
    }

    [[nodiscard]] SourceState state(SourceId source_id) const override
    {
        return shared_.state(source_id);
    }

    void set_listener(const Vec3& position, const Vec3& facing, const Vec3& up) override
    {
        const platform::MaskedFloatTraps masked;
        require_in_range(position, "a position");
        const Vec3 back = -checked_direction(facing);
        const Vec3 across = checked_direction(up).cross(back);
        shared_.edit([&](MixerInput& input) {
            // Looking straight up or down, the ears stay as near as they can to where they were.
            Vec3 right = across.norm() > 1e-4F ? across : Vec3(input.to_listener.row(0));
            right -= right.dot(back) * back;
            right = right.norm() > 1e-5F ? right.normalized() : back.unitOrthogonal();
            input.to_listener.row(0) = right;
            input.to_listener.row(1) = back.cross(right);
            input.to_listener.row(2) = back;
            input.listener = position;
        });
        listener_.position = position;
        update_simulated_listener();
        // A world that stands still is never built, so these two are done here too.
        free_forgotten_sounds();
        report_failure();
    }

    void set_listener_body(ObjectId object) override
    {
        listener_.object = object;
        update_simulated_listener();
    }

    [[nodiscard]] Reverb reverb() const override { return shared_.reverb(); }

    void set_bypass(bool bypass) override
    {
        bypass_ = bypass;
        update_simulated_listener();
    }

private:
    [[nodiscard]] bool has_host_jobs() const { return loopback_stepping_ == Stepping::host_jobs; }

    void open(std::optional<int> loopback_rate, Stepping stepping)
    {
        require(!renderer_, "the audio output is already open");
        auto simulation = world_.service<SoundSimulator>().create(
            {.lockstep = starts_in_lockstep(stepping),
             .host_jobs =
                 stepping == Stepping::host_jobs || stepping == Stepping::lockstep_at_first,
             .core_share = simulation_share_,
             .reverbs = settings_.reverbs});
        simulation->set_bypass(bypass_);
        simulation->set_listener(listener_);
        renderer_.emplace(shared_, std::move(simulation), stepping, settings_, loopback_rate);
        is_open_ = true;
    }

    /// A long sound takes milliseconds to free, so the mixer must never be the last to hold one.
    void free_forgotten_sounds()
    {
        std::erase_if(forgotten_, [](const auto& sound) { return sound.use_count() == 1; });
    }

    [[nodiscard]] SoundSimulation& simulation()
    {
        ATRIUM_ASSERT(renderer_.has_value());
        return renderer_->simulation();
    }

    void update_simulated_listener()
    {
        if (renderer_) {
            simulation().set_bypass(bypass_);
            simulation().set_listener(listener_);
        }
    }

    const std::shared_ptr<const Sound>& find_sound(const std::filesystem::path& name)
    {
        require(!name.empty(), "a source needs a sound");
        auto known = sounds_.find(name);
        if (known == sounds_.end()) {
            known = sounds_.emplace(name, std::make_shared<const Sound>(read_sound(name))).first;
        }
        return known->second;
    }

    /// Changes a source's position or facing within the space of its object.
    void edit_local(SourceId source_id, FunctionRef<void(Source&)> change)
    {
        Vec3 position = Vec3::Zero();
        bool is_attached = false;
        const bool is_live = shared_.edit(source_id, [&](Source& source) {
            change(source);
            source.apply_local_change(world_);
            position = source.local_position;
            is_attached = static_cast<bool>(source.place.object);
        });
        if (is_attached) {
            simulation().move(source_id, position);
        } else if (is_live) {
            // Within a Built message, the simulation may not yet know that the object has gone.
            simulation().attach(source_id, {}, position);
        }
    }

    /// Changes how loud a source is. To the simulation, a paused source is a silent one.
    void edit_level(SourceId source_id, FunctionRef<void(Source&)> change)
    {
        float gain_db = 0;
        const bool is_live = shared_.edit(source_id, [&](Source& source) {
            change(source);
            gain_db = source.paused ? -infinity : source.gain_db;
        });
        if (is_live) {
            simulation().set_gain(source_id, gain_db);
        }
    }

    void on_built(const Frame& frame)
    {
        shared_.edit([&](MixerInput& input) {
            for (Source& source : input.sources) {
                source.follow_parent(frame);
            }
        });
        free_forgotten_sounds();
        report_failure();
    }

    void report_failure()
    {
        if (const std::string failure = renderer_ ? renderer_->take_failure() : "";
            !failure.empty()) {
            world_.send(Warning{"audio: " + failure});
        }
    }

    World& world_;
    MixerSettings settings_;
    float simulation_share_;
    Stepping loopback_stepping_;
    std::map<std::filesystem::path, std::shared_ptr<const Sound>> sounds_;
    /// Those that have been forgotten or replaced, and may still be playing.
    std::vector<std::shared_ptr<const Sound>> forgotten_;
    /// These two are kept for the simulation, which does not exist until the output is opened.
    Endpoint listener_;
    bool bypass_ = false;
    SharedState shared_;
    std::optional<Renderer> renderer_;
    // Atomic, because mix() and run_slice() read them on other threads than the game's.
    std::atomic<bool> is_open_ = false;
    /// 0 unless the loopback is open.
    std::atomic<std::size_t> loopback_rate_ = 0;
    std::atomic<std::thread::id> game_thread_;
    Subscription built_;
};

} // namespace
} // namespace atrium::sound::audio

ATRIUM_PLUGIN(atrium::sound::audio::AudioPlugin)
