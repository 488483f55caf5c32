#include "live_sources.hpp"

#include <chrono>

#include <commands/sound_card.hpp>

namespace atrium::view {
namespace {

constexpr int unheard_rate = 48000;

/// In real time, so that the panels show what would be heard.
void mix_unheard(const std::stop_token& stop, Audio& audio)
{
    constexpr int blocks_a_second = 100;
    std::vector<float> block(2 * unheard_rate / blocks_a_second);
    while (!stop.stop_requested()) {
        const auto next =
            std::chrono::steady_clock::now() + std::chrono::milliseconds(1000 / blocks_a_second);
        try {
            audio.mix(block);
        } catch (const Error&) {
            // A step that fails still stands, and nobody is listening.
        }
        std::this_thread::sleep_until(next);
    }
}

} // namespace

Players::Players(World& world, Output output) : world_(world), audio_(world.service<Audio>())
{
    if (output == Output::by_hand) {
        audio_.open_loopback();
    } else if (!cli::open_sound_card(audio_)) {
        audio_.open_loopback(unheard_rate);
        unheard_mix_ = std::jthread(mix_unheard, std::ref(audio_));
    }
}

Vec3 Players::position_of(const Player& player) const
{
    const Object* carrier = world_.find(player.settings.object);
    return carrier != nullptr ? carrier->to_world(player.settings.position)
                              : player.settings.position;
}

void Players::set(const scene::Source& source, bool restarts)
{
    const SourceSettings& settings = source.settings;
    const Key key{!settings.field.empty(), source.name};
    const auto found = players_.find(key);
    if (found != players_.end() && !restarts) {
        Player& player = found->second;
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
    players_[key] = {settings, settings.loop ? 0 : source.start};
}

void Players::remove(const Key& key)
{
    if (const auto gone = players_.extract(key)) {
        audio_.stop(gone.mapped().id);
    }
}

void Players::replay(const Key& key)
{
    Player& player = players_.at(key);
    audio_.stop(player.id);
    player.due = 0;
}

void Players::advance(double dt)
{
    seconds_ += dt;
    for (auto& [key, player] : players_) {
        if (player.due <= seconds_) {
            player.due = infinity;
            player.id = audio_.play(player.settings);
        }
    }
}

} // namespace atrium::view
