#include "live_sources.hpp"

#include <chrono>

#include <commands/sound_card.hpp>

namespace atrium::view {
namespace {

constexpr int silent_rate = 48000;

/// Without a sound card, this mixes in real time and discards the samples, so that the panels still
/// show what would be heard.
void mix_silently(const std::stop_token& stop, Audio& audio)
{
    constexpr int blocks_per_second = 100;
    std::vector<float> block(2 * silent_rate / blocks_per_second);
    while (!stop.stop_requested()) {
        const auto next =
            std::chrono::steady_clock::now() + std::chrono::milliseconds(1000 / blocks_per_second);
        try {
            audio.mix(block);
        } catch (const Error&) {
            // The mixer goes on after a step that fails, and nobody is listening.
        }
        std::this_thread::sleep_until(next);
    }
}

} // namespace

LiveSources::LiveSources(World& world, Output output)
    : world_(world), audio_(world.service<Audio>())
{
    if (output == Output::manual) {
        audio_.open_loopback();
    } else if (!cli::open_sound_card(audio_)) {
        audio_.open_loopback(silent_rate);
        silent_mixer_ = std::jthread(mix_silently, std::ref(audio_));
    }
}

Vec3 LiveSources::position_of(const LiveSource& player) const
{
    const Object* carrier = world_.find(player.settings.object);
    return carrier != nullptr ? carrier->to_world(player.settings.position)
                              : player.settings.position;
}

void LiveSources::set(const scene::Source& source, bool restarts)
{
    const SourceSettings& settings = source.settings;
    const Key key{!settings.field.empty(), source.name};
    const auto found = sources_.find(key);
    if (found != sources_.end() && !restarts) {
        LiveSource& player = found->second;
        audio_.set_gain(player.id, settings.gain_db);
        audio_.attach(player.id, settings.object, settings.position);
        audio_.turn(player.id, settings.facing);
        player.settings = settings;
        return;
    }
    try {
        audio_.load(settings.sound);
    } catch (const Error& error) {
        source.sound.fail(error.what());
    }
    remove(key);
    sources_[key] = {settings, settings.loop ? 0 : source.start};
}

void LiveSources::remove(const Key& key)
{
    if (const auto gone = sources_.extract(key)) {
        audio_.stop(gone.mapped().id);
    }
}

void LiveSources::replay(const Key& key)
{
    LiveSource& player = sources_.at(key);
    audio_.stop(player.id);
    player.due = 0;
}

void LiveSources::advance(double dt)
{
    seconds_ += dt;
    for (auto& [key, player] : sources_) {
        if (player.due <= seconds_) {
            player.due = infinity;
            player.id = audio_.play(player.settings);
        }
    }
}

} // namespace atrium::view
