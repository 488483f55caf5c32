// `atrium listen`: plays a scene on the sound card, or renders it to a WAV file. Rendering steps
// the timeline and the mixer in lockstep, so the same scene always gives the same file.

#include "listen.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "progress.hpp"
#include "sound_card.hpp"
#include "trace_file.hpp"
#include "wav_file.hpp"

namespace atrium::cli {
namespace {

/// While one lives, Ctrl-C and its like are noted rather than fatal, so that files and devices are
/// closed.
class Interruption {
public:
    Interruption()
    {
        noted() = 0;
        for (auto& [number, previous] : signals_) {
            previous = std::signal(number, [](int) { noted() = 1; });
            // A hang-up that was being ignored, as under nohup, stays ignored.
            if (previous == SIG_IGN && number == SIGHUP) {
                std::signal(number, SIG_IGN);
            }
        }
    }
    ~Interruption()
    {
        for (const auto& [number, previous] : signals_) {
            std::signal(number, previous);
        }
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    [[nodiscard]] static bool happened() { return noted() != 0; }

private:
    static volatile std::sig_atomic_t& noted()
    {
        static volatile std::sig_atomic_t flag = 0;
        return flag;
    }

    std::array<std::pair<int, void (*)(int)>, 3> signals_{
        {{SIGINT, nullptr}, {SIGTERM, nullptr}, {SIGHUP, nullptr}}};
};

void warn_if_silent(scene::SceneWorld& scene_world)
{
    if (scene_world.content().sources.empty()) {
        scene_world.world().send(
            Warning{"the scene has no `sources`, so there is nothing to hear"});
    }
}

std::optional<TraceFile> open_trace(const std::filesystem::path& path,
                                    scene::SceneWorld& scene_world)
{
    return path.empty() ? std::nullopt : std::make_optional<TraceFile>(path, scene_world);
}

} // namespace

double render_scene(scene::SceneWorld& scene_world, const std::filesystem::path& wav,
                    const ListenOptions& options, const MixObserver& observe)
{
    for (const scene::Source& source : scene_world.content().sources) {
        if (std::error_code ignored;
            std::filesystem::equivalent(source.settings.sound, wav, ignored)) {
            throw Error(wav.string() + " is the sound of \"" + source.name +
                        "\"; write to another file");
        }
    }
    ScenePlayback playback(scene_world, Clock::offline);
    const double length = options.seconds.value_or(playback.natural_seconds());
    if (length > max_wav_seconds) {
        throw Error("a WAV file holds at most three hours; give fewer --seconds");
    }
    auto& audio = scene_world.world().service<Audio>();
    audio.open_loopback(wav_rate);
    warn_if_silent(scene_world);

    const Interruption interruption;
    WavFile file(wav, 2);
    std::optional<TraceFile> trace = open_trace(options.trace, scene_world);
    Progress progress("Rendering");
    // 5 ms, which is one step of the mixer.
    constexpr std::int64_t block_frames = wav_rate / 200;
    std::array<float, 2 * block_frames> block{};
    const std::int64_t frames = std::llround(length * wav_rate);
    for (std::int64_t done = 0; done < frames;) {
        if (Interruption::happened()) {
            throw Error("interrupted, so " + wav.string() + " was not written");
        }
        const std::int64_t count = std::min(block_frames, frames - done);
        const std::span<float> stereo = std::span(block).first(2 * count);
        const double now = static_cast<double>(done) / wav_rate;
        playback.advance_to(now);
        audio.mix(stereo);
        file.write(stereo);
        if (trace) {
            trace->observe(playback, now);
        }
        done += count;
        if (observe) {
            observe(playback, static_cast<double>(done) / wav_rate, stereo);
        }
        progress.set(static_cast<double>(done) / static_cast<double>(frames));
    }
    // Neither old file is replaced until both new ones are complete.
    if (trace) {
        trace->close();
    }
    file.commit();
    if (trace) {
        trace->commit();
    }
    return length;
}

void play_scene(scene::SceneWorld& scene_world, const ListenOptions& options)
{
    ScenePlayback playback(scene_world, Clock::real_time);
    const double length = options.seconds.value_or(playback.natural_seconds());
    if (!open_sound_card(scene_world.world().service<Audio>())) {
        throw Error("there is no sound card to play on; add -o OUT.wav to render to a file");
    }
    warn_if_silent(scene_world);

    const Interruption interruption;
    std::optional<TraceFile> trace = open_trace(options.trace, scene_world);
    Progress progress("Playing");
    playback.advance_to(0);
    const auto start = std::chrono::steady_clock::now();
    for (double now = 0; now < length && !Interruption::happened();) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        now = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        // The trace comes first, so that the mixer has had time to simulate the sources that the
        // last step started.
        if (trace) {
            trace->observe(playback, now);
        }
        playback.advance_to(now);
        progress.set(now / length);
    }
    if (trace) {
        trace->close();
        trace->commit();
    }
}

} // namespace atrium::cli
