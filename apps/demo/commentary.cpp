#include "commentary.hpp"

#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <commands/wav_file.hpp>

namespace atrium::demo {
namespace {

/// Half a second, in two channels.
constexpr std::size_t samples_per_look = cli::wav_rate;

const char* side_of(const Vec3& way, const scene::Pose& listener)
{
    constexpr std::array sides{"ahead",  "ahead right", "to the right", "behind right",
                               "behind", "behind left", "to the left",  "ahead left"};
    const float turn =
        std::atan2(way.dot(listener.facing.cross(Vec3::UnitY())), way.dot(listener.facing));
    const auto eighths = std::lround(turn * 4 / std::numbers::pi_v<float>);
    return sides[(eighths + 8) % 8];
}

} // namespace

Commentary::Commentary(scene::SceneWorld& scene_world)
    : content_(scene_world.content()), audio_(scene_world.world().service<Audio>()),
      acoustics_(scene_world.world().query<Acoustics>()),
      text_("   time    level   what is heard\n"), reported_(content_.sources.size())
{
}

void Commentary::observe(const cli::ScenePlayback& playback, double seconds,
                         std::span<const float> stereo)
{
    for (const float sample : stereo) {
        energy_ += sample * sample;
    }
    samples_ += stereo.size();
    if (samples_ < samples_per_look) {
        return;
    }
    const double level = 10 * std::log10(energy_ / static_cast<double>(samples_) + 1e-12);
    energy_ = 0;
    samples_ = 0;

    const scene::Pose pose = content_.listener.at(seconds);
    note_timeline(seconds);
    note_reverb(pose);
    for (std::size_t i = 0; i < reported_.size(); ++i) {
        if (const SourceState state = audio_.state(playback.source_id(i));
            state.playback == Playback::playing) {
            note_source(i, state, pose);
            note_pitch(i, state.pitch);
        }
    }
    std::string margin = fmt::format("{:5.1f} s  {:4.0f} dB   ", seconds, level);
    for (const std::string& item : std::exchange(news_, {})) {
        text_ += margin + item + '\n';
        margin.assign(margin.size(), ' ');
    }
}

void Commentary::note_timeline(double seconds)
{
    for (; next_event_ < content_.timeline.size() && content_.timeline[next_event_].at < seconds;
         ++next_event_) {
        const scene::Event& event = content_.timeline[next_event_];
        if (const auto* edit = std::get_if<scene::Edit>(&event.action)) {
            const auto [name, verb] = scene::describe(*edit);
            // The many small edits of one door's swing are reported once.
            if (name != last_edited_ || event.at > last_edit_time_ + 1) {
                news_.push_back(fmt::format("* the {} {}", name, verb));
            }
            last_edited_ = name;
            last_edit_time_ = event.at;
        } else if (const auto* update = std::get_if<scene::UpdateSource>(&event.action);
                   update != nullptr && update->facing) {
            news_.push_back(fmt::format("* the {} turns", content_.sources[update->source].name));
        }
    }
}

void Commentary::note_source(std::size_t index, const SourceState& state, const scene::Pose& pose)
{
    // Losses at 1 kHz. A source is clear below the first and lost beyond the second. Between those,
    // only a change of the third is reported.
    constexpr float clear_db = 3;
    constexpr float lost_db = 30;
    constexpr float marked_db = 10;
    const scene::Source& source = content_.sources[index];
    const Vec3 way = state.position - pose.position;
    const bool too_far = source.settings.distance_model == DistanceModel::linear &&
                         way.norm() >= source.settings.max_distance;
    const float loss = too_far ? silence_db : state.heard.loss_db[1];
    const Audibility dimmed = loss < lost_db ? Audibility::hindered : Audibility::nothing;
    const Audibility audibility = loss < clear_db ? Audibility::clear : dimmed;
    LastReport& reported = reported_[index];
    const bool stays_dim =
        audibility != Audibility::clear && reported.audibility != Audibility::clear;
    if (stays_dim
            ? std::abs(loss - reported.loss_db) < marked_db ||
                  (audibility == Audibility::nothing && reported.audibility == Audibility::nothing)
            : audibility == reported.audibility) {
        return;
    }
    reported.audibility = audibility;
    reported.loss_db = loss;
    if (audibility == Audibility::clear) {
        news_.push_back(
            fmt::format("{}: clear, {:.1f} m {}", source.name, way.norm(), side_of(way, pose)));
        note_other_room(state, pose);
    } else if (audibility == Audibility::hindered) {
        note_path(source.name, state, pose);
    } else if (too_far) {
        news_.push_back(source.name + ": out of earshot");
    } else {
        news_.push_back(fmt::format("{}: lost behind walls, down {:.0f} dB", source.name, loss));
    }
}

void Commentary::note_path(const std::string& name, const SourceState& state,
                           const scene::Pose& pose)
{
    const auto paths = acoustics_.propagate({state.position}, {pose.position}).paths;
    const auto loudest =
        std::ranges::min_element(paths, {}, [](const SoundPath& path) { return path.loss_db[1]; });
    const bool through = loudest == paths.end() || loudest->kind == PathKind::transmitted;
    news_.push_back(fmt::format("{}: {}, {}; bass down {:.0f} dB, treble {:.0f} dB", name,
                                through ? "muffled" : "round a corner",
                                side_of(state.heard.direction, pose), state.heard.loss_db[0],
                                state.heard.loss_db[2]));
}

void Commentary::note_pitch(std::size_t index, float pitch)
{
    // A Doppler shift is reported beyond about a third of a semitone.
    constexpr float marked_cents = 30;
    const float cents = 1200 * std::log2(pitch);
    const int shift = static_cast<int>(std::clamp(cents / marked_cents, -1.0F, 1.0F));
    if (shift != std::exchange(reported_[index].shift, shift) && shift != 0) {
        news_.push_back(fmt::format("{}: {}, {:.0f} cents {}", content_.sources[index].name,
                                    shift > 0 ? "comes" : "goes", std::abs(cents),
                                    shift > 0 ? "sharp" : "flat"));
    }
}

void Commentary::note_other_room(const SourceState& state, const scene::Pose& pose)
{
    constexpr float long_decay_s = 1;
    if (state.heard.room == acoustics_.propagate({pose.position}, {pose.position}).room) {
        return;
    }
    if (const float decay = acoustics_.reverb({state.position}).decay_s[1]; decay > long_decay_s) {
        news_.back() += fmt::format("; its room rings for {:.1f} s, through the doorway", decay);
    }
}

void Commentary::note_reverb(const scene::Pose& pose)
{
    constexpr float dry_db = -15;
    constexpr float far_echo = 20;
    const Reverb reverb = audio_.reverb();
    const float decay = reverb.wet_db > dry_db ? reverb.decay_s[1] : 0;
    if (std::abs(decay - decay_s_) > 0.15F + 0.3F * decay_s_) {
        decay_s_ = decay;
        news_.push_back(decay == 0 ? "reverb: next to none"
                                   : fmt::format("reverb: rings for {:.1f} s", decay));
    }
    if (const Echo& echo = reverb.echo;
        echo.distance > far_echo && !std::exchange(told_of_echo_, true)) {
        news_.push_back(fmt::format("echo: from {:.0f} m {}, after {:.2f} s", echo.distance,
                                    side_of(echo.direction, pose),
                                    2 * echo.distance / speed_of_sound));
    }
}

} // namespace atrium::demo
