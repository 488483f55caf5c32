#include "commentary.hpp"

#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <cli/wav_file.hpp>

namespace atrium::demo {
namespace {

/// Half a second, in two channels.
constexpr std::size_t samples_per_look = cli::wav_rate;

std::string whereabouts(const Vec3& source, const scene::Pose& listener)
{
    constexpr std::array sides{"ahead",  "ahead right", "to the right", "behind right",
                               "behind", "behind left", "to the left",  "ahead left"};
    const Vec3 way = source - listener.position;
    const float turn =
        std::atan2(way.dot(listener.facing.cross(Vec3::UnitY())), way.dot(listener.facing));
    const auto eighths = std::lround(turn * 4 / std::numbers::pi_v<float>);
    return fmt::format("{:.1f} m {}", way.norm(), sides[(eighths + 8) % 8]);
}

} // namespace

Commentary::Commentary(scene::Stage& stage)
    : scene_(stage.scene()), audio_(stage.world().service<Audio>()),
      text_("   time    level   what is heard\n"), hearings_(scene_.sources.size())
{
}

void Commentary::observe(const cli::Performance& performance, double seconds,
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

    std::vector<std::string> news;
    note_edits(seconds, news);
    for (std::size_t i = 0; i < hearings_.size(); ++i) {
        note_source(i, audio_.state(performance.source_id(i)), scene_.listener.at(seconds), news);
    }
    note_reverb(news);
    std::string margin = fmt::format("{:5.1f} s  {:4.0f} dB   ", seconds, level);
    for (const std::string& item : news) {
        text_ += margin + item + '\n';
        margin.assign(margin.size(), ' ');
    }
}

void Commentary::note_edits(double seconds, std::vector<std::string>& news)
{
    for (; next_event_ < scene_.timeline.size() && scene_.timeline[next_event_].at < seconds;
         ++next_event_) {
        const scene::Event& event = scene_.timeline[next_event_];
        if (const auto* edit = std::get_if<scene::Edit>(&event.action)) {
            const auto [name, verb] = scene::describe(*edit);
            // The steps of one swing are one piece of news.
            if (name != last_edited_ || event.at > last_edit_time_ + 1) {
                news.push_back(fmt::format("* the {} {}", name, verb));
            }
            last_edited_ = name;
            last_edit_time_ = event.at;
        }
    }
}

void Commentary::note_source(std::size_t index, const SourceState& state, const scene::Pose& pose,
                             std::vector<std::string>& news)
{
    constexpr float clear_db = 3;
    constexpr float lost_db = 24;
    if (state.playback != Playback::playing) {
        return;
    }
    const SourceSettings& settings = scene_.sources[index].settings;
    const bool too_far = settings.distance_model == DistanceModel::linear &&
                         (state.position - pose.position).norm() >= settings.max_distance;
    const float loss = too_far ? silence_db : state.heard.loss_db[1];
    const Hearing hindered = loss < lost_db ? Hearing::muffled : Hearing::nothing;
    const Hearing hearing = loss < clear_db ? Hearing::clear : hindered;
    if (hearing == std::exchange(hearings_[index], hearing)) {
        return;
    }
    const std::string& name = scene_.sources[index].name;
    if (hearing == Hearing::clear) {
        news.push_back(fmt::format("{}: clear, {}", name, whereabouts(state.position, pose)));
    } else if (hearing == Hearing::muffled) {
        news.push_back(fmt::format("{}: muffled, {}; bass down {:.0f} dB, treble {:.0f} dB", name,
                                   whereabouts(state.position, pose), state.heard.loss_db[0],
                                   state.heard.loss_db[2]));
    } else if (too_far) {
        news.push_back(name + ": out of earshot");
    } else {
        news.push_back(fmt::format("{}: lost behind walls, down {:.0f} dB", name, loss));
    }
}

void Commentary::note_reverb(std::vector<std::string>& news)
{
    constexpr float dry_db = -25;
    const Reverb reverb = audio_.reverb();
    const float decay = reverb.wet_db > dry_db ? reverb.decay_s[1] : 0;
    if (std::abs(decay - decay_s_) > 0.15F + 0.3F * decay_s_) {
        decay_s_ = decay;
        news.push_back(decay == 0 ? "reverb: next to none"
                                  : fmt::format("reverb: rings for {:.1f} s", decay));
    }
}

} // namespace atrium::demo
