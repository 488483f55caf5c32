#include <atomic>
#include <map>

#include <atrium/audio.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/world.hpp>

#include "renderer.hpp"

namespace atrium::audio {
namespace {

const Vec3& checked_position(const Vec3& position)
{
    require_in_range(position, "a position");
    return position;
}

Vec3 checked_direction(const Vec3& direction)
{
    require(direction.allFinite() && !direction.isZero(0),
            "facing and up must be finite, and not zero");
    return direction.cast<double>().normalized().cast<float>();
}

float checked_gain(float gain_db)
{
    require(gain_db <= 60, "gain_db must be a number, and at most 60");
    return amplitude(gain_db);
}

const Cone& checked_cone(const Cone& cone)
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

/// Opens no device until it has to, so that a configuration may name it on any machine.
class AudioPlugin final : public Plugin, public Audio {
public:
    AudioPlugin(World& world, Fields& fields)
        : world_(world), settings_(read_settings(fields)),
          simulation_share_(fields.number("simulation_share", 0.3F, {0.01, 1})),
          built_(world.subscribe<Built>([this](const Built& built) { catch_up(built.frame); }))
    {
        world.provide<Audio>(*this);
    }

    void open_sound_card() override { open(std::nullopt); }

    void open_loopback(int sample_rate) override
    {
        require(sample_rate >= 16000 && sample_rate <= 192000,
                "the output's sample rate must be from 16000 to 192000");
        open(sample_rate);
        // Rooms would otherwise arrive at a different sample in each run.
        world_.settle();
        is_loopback_ = true;
    }

    void mix(std::span<float> stereo) override
    {
        require(is_loopback_, "call open_loopback() before mix()");
        require(stereo.size() % 2 == 0, "mix() needs room for as many right samples as left");
        output_->mix(stereo);
    }

    double load(const std::filesystem::path& sound) override
    {
        return find_sound(sound)->seconds();
    }

    void define(std::string_view name, std::span<const float> samples, int sample_rate,
                int channels) override
    {
        require(!name.empty(), "a sound needs a name");
        auto sound = std::make_shared<const Sound>(
            make_sound(std::string(name), samples, sample_rate, channels));
        sounds_[name] = std::move(sound);
    }

    void forget(const std::filesystem::path& sound) override { sounds_.erase(sound); }

    SourceId play(const SourceSettings& settings) override
    {
        require(settings.reference_distance > 0 && settings.reference_distance < infinity,
                "reference_distance must be finite and above 0");
        require(settings.distance_model != DistanceModel::linear ||
                    (settings.max_distance > settings.reference_distance &&
                     settings.max_distance < infinity),
                "max_distance must be finite and above reference_distance");
        Cue cue{.offset = checked_position(settings.position),
                .own_facing = checked_direction(settings.facing),
                .loop = settings.loop || !settings.field.empty(),
                .gain = checked_gain(settings.gain_db),
                .distance_model = settings.distance_model,
                .reference_distance = settings.reference_distance,
                .max_distance = settings.max_distance,
                .cone = checked_cone(settings.cone),
                .priority = settings.priority,
                .field = settings.field};
        if (!cue.field.empty()) {
            std::ignore = world_.service<SoundFields>().settings(cue.field);
        }
        cue.put_on(carrier(settings.object));
        cue.sound = find_sound(settings.sound);
        if (!output_) {
            open_sound_card();
        }
        return stage_.add(std::move(cue));
    }

    void move(SourceId source, const Vec3& position) override
    {
        checked_position(position);
        adjust(source, [&](Cue& cue) { cue.offset = position; });
    }

    void turn(SourceId source, const Vec3& facing) override
    {
        adjust(source, [unit = checked_direction(facing)](Cue& cue) { cue.own_facing = unit; });
    }

    void attach(SourceId source, ObjectId object, const Vec3& position) override
    {
        checked_position(position);
        stage_.edit(source, [&, found = carrier(object)](Cue& cue) {
            cue.offset = position;
            cue.put_on(found);
        });
    }

    void set_gain(SourceId source, float gain_db) override
    {
        stage_.edit(source, [gain = checked_gain(gain_db)](Cue& cue) { cue.gain = gain; });
    }

    void pause(SourceId source) override
    {
        stage_.edit(source, [](Cue& cue) { cue.paused = true; });
    }

    void resume(SourceId source) override
    {
        stage_.edit(source, [](Cue& cue) { cue.paused = false; });
    }

    void stop(SourceId source) override { stage_.remove(source); }

    [[nodiscard]] SourceState state(SourceId source) const override { return stage_.state(source); }

    void set_listener(const Vec3& position, const Vec3& facing, const Vec3& up) override
    {
        checked_position(position);
        const Vec3 back = -checked_direction(facing);
        const Vec3 across = checked_direction(up).cross(back);
        stage_.edit([&](Script& script) {
            // Looking straight up or down, the ears stay as near as they can to where they were.
            Vec3 right = across.norm() > 1e-4F ? across : Vec3(script.to_listener.row(0));
            right -= right.dot(back) * back;
            right = right.norm() > 1e-5F ? right.normalized() : back.unitOrthogonal();
            script.to_listener.row(0) = right;
            script.to_listener.row(1) = back.cross(right);
            script.to_listener.row(2) = back;
            script.listener.position = position;
        });
        // Also here, since a world that stands still is not built.
        report_failure();
    }

    void set_listener_body(ObjectId object) override
    {
        stage_.edit([&](Script& script) { script.listener.object = object; });
    }

    [[nodiscard]] Reverb reverb() const override { return stage_.reverb(); }

    void set_bypass(bool bypass) override
    {
        stage_.edit([&](Script& script) { script.bypass = bypass; });
    }

private:
    void open(std::optional<int> loopback_rate)
    {
        require(!output_, "the audio output is already open");
        output_.emplace(stage_, Simulation(stage_, world_, settings_.reverbs), settings_,
                        simulation_share_, loopback_rate);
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

    /// Null for a null id.
    [[nodiscard]] const Object* carrier(ObjectId object_id) const
    {
        const Object* object = world_.find(object_id);
        require(!object_id || object != nullptr,
                "a source cannot follow an object that is not in the world");
        return object;
    }

    /// Changes a cue within its own space. If its object is about to go, it stays where it is.
    void adjust(SourceId source, FunctionRef<void(Cue&)> change)
    {
        stage_.edit(source, [&](Cue& cue) {
            change(cue);
            if (const Object* object = world_.find(cue.place.object);
                object != nullptr || !cue.place.object) {
                cue.put_on(object);
            }
        });
    }

    void catch_up(const Frame& frame)
    {
        stage_.edit([&](Script& script) {
            for (Cue& cue : script.cues) {
                const Object* object = frame.find(cue.place.object);
                if (object == nullptr) {
                    cue.offset = cue.place.position;
                    cue.own_facing = cue.facing;
                }
                cue.put_on(object);
            }
        });
        report_failure();
    }

    void report_failure()
    {
        if (const std::string failure = stage_.take_failure(); !failure.empty()) {
            world_.send(Warning{"audio: " + failure});
        }
    }

    World& world_;
    MixerSettings settings_;
    float simulation_share_;
    std::map<std::filesystem::path, std::shared_ptr<const Sound>> sounds_;
    Stage stage_;
    std::optional<Output> output_;
    std::atomic<bool> is_loopback_ = false;
    Subscription built_;
};

} // namespace
} // namespace atrium::audio

ATRIUM_PLUGIN(atrium::audio::AudioPlugin)
