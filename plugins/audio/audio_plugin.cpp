#include <atomic>
#include <chrono>
#include <map>
#include <thread>

#include <atrium/audio.hpp>
#include <atrium/world.hpp>

#include "mixer.hpp"

namespace atrium::audio {
namespace {

void require(bool holds, const char* problem)
{
    if (!holds) {
        throw Error(problem);
    }
}

const Vec3& checked_position(const Vec3& position)
{
    require((position.array().abs() <= max_coordinate).all(),
            "a position must be finite, and within 1e9 m");
    return position;
}

Vec3 checked_direction(const Vec3& direction)
{
    require(direction.allFinite() && !direction.isZero(0),
            "the listener's facing and up must be finite, and not zero");
    return direction.cast<double>().normalized().cast<float>();
}

float checked_gain(float gain_db)
{
    require(gain_db <= 60, "gain_db must be a number, and at most 60");
    return amplitude(gain_db);
}

/// A far offset on a large object could leave the range that queries take.
Vec3 position_on(const Object& object, const Vec3& offset)
{
    return object.to_world(offset).cwiseMax(-max_coordinate).cwiseMin(max_coordinate);
}

/// Opens no device until it has to, so that a configuration may name it on any machine.
class AudioPlugin final : public Plugin, public Audio {
public:
    AudioPlugin(World& world, Fields& fields)
        : world_(world),
          settings_{.voices = static_cast<std::size_t>(fields.integer("voices", 64, {1, 1024})),
                    .hrtf = fields.boolean("hrtf", true),
                    .reverb = fields.boolean("reverb", true),
                    .gain_db = fields.number("gain_db", 0, {-120, 24}),
                    .reverb_gain_db = fields.number("reverb_gain_db", 0, {-120, 24})},
          built_(world.subscribe<Built>([this](const Built& built) { catch_up(built.frame); }))
    {
        world.provide<Audio>(*this);
    }

    void open_sound_card() override
    {
        open(std::nullopt);
        worker_ = std::jthread([this](const std::stop_token& stop) { run_live(stop); });
    }

    void open_loopback(int sample_rate) override
    {
        require(sample_rate >= 16000 && sample_rate <= 192000,
                "the output's sample rate must be from 16000 to 192000");
        open(sample_rate);
        is_loopback_ = true;
    }

    void mix(std::span<float> stereo) override
    {
        require(is_loopback_, "call open_loopback() before mix()");
        require(stereo.size() % 2 == 0, "mix() needs room for as many right samples as left");
        mixer_->mix(stereo);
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
        Cue cue{.place = place_on(settings.object, settings.position),
                .offset = settings.position,
                .loop = settings.loop,
                .gain = checked_gain(settings.gain_db),
                .distance_model = settings.distance_model,
                .reference_distance = settings.reference_distance,
                .max_distance = settings.max_distance};
        cue.sound = find_sound(settings.sound);
        if (!mixer_) {
            open_sound_card();
        }
        return stage_.add(std::move(cue));
    }

    void move(SourceId source, const Vec3& position) override
    {
        checked_position(position);
        stage_.edit(source, [&](Cue& cue) {
            cue.offset = position;
            if (!cue.place.object) {
                cue.place.position = position;
            } else if (const Object* object = world_.find(cue.place.object)) {
                cue.place.position = position_on(*object, position);
            }
        });
    }

    void attach(SourceId source, ObjectId object, const Vec3& position) override
    {
        const Endpoint place = place_on(object, position);
        stage_.edit(source, [&](Cue& cue) {
            cue.place = place;
            cue.offset = position;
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
    }

    void set_listener_body(ObjectId object) override
    {
        stage_.edit([&](Script& script) { script.listener.object = object; });
    }

    [[nodiscard]] Reverb reverb() const override { return stage_.reverb(); }

private:
    void open(std::optional<int> loopback_rate)
    {
        require(!mixer_, "the audio output is already open");
        mixer_.emplace(stage_, world_.query<Acoustics>(), world_.query<RayShooting>(), settings_,
                       loopback_rate);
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

    [[nodiscard]] Endpoint place_on(ObjectId object_id, const Vec3& position) const
    {
        checked_position(position);
        if (!object_id) {
            return {position};
        }
        const Object* object = world_.find(object_id);
        require(object != nullptr, "a source cannot follow an object that is not in the world");
        return {position_on(*object, position), object_id};
    }

    void catch_up(const Frame& frame)
    {
        std::string failure;
        stage_.edit([&](Script& script) {
            ++script.builds;
            failure = std::exchange(failure_, {});
            for (Cue& cue : script.cues) {
                if (const Object* object = frame.find(cue.place.object)) {
                    cue.place.position = position_on(*object, cue.offset);
                } else {
                    cue.place.object = {};
                }
            }
        });
        if (!failure.empty()) {
            world_.send(Warning{"audio: " + failure});
        }
    }

    void run_live(const std::stop_token& stop)
    {
        using Clock = std::chrono::steady_clock;
        constexpr std::chrono::microseconds period(1000000 / Mixer::steps_per_second);
        for (auto last = Clock::now(); !stop.stop_requested();) {
            std::this_thread::sleep_until(last + period);
            const auto now = Clock::now();
            try {
                mixer_->step(std::chrono::duration<double>(now - last).count());
            } catch (const std::exception& error) {
                stage_.edit([&](Script& /*script*/) { failure_ = error.what(); });
            }
            last = now;
        }
    }

    World& world_;
    MixerSettings settings_;
    std::map<std::filesystem::path, std::shared_ptr<const Sound>> sounds_;
    Stage stage_;
    /// What went wrong on the worker, until a build reports it. The stage's lock guards it.
    std::string failure_;
    std::optional<Mixer> mixer_;
    std::atomic<bool> is_loopback_ = false;
    Subscription built_;
    /// Last, so that it stops before the rest goes.
    std::jthread worker_;
};

} // namespace
} // namespace atrium::audio

ATRIUM_PLUGIN(atrium::audio::AudioPlugin)
