#pragma once

#include <map>
#include <thread>

#include <scene/content.hpp>

namespace atrium::view {

enum class Output : std::uint8_t {
    sound_card, ///< Or, if there is none, a mix that nobody hears.
    by_hand,    ///< Time passes only in Audio::mix.
};

/// Keeps a scene's sources playing as they are edited.
class Players {
public:
    /// A source and a field may have the same name.
    struct Key {
        bool is_field = false;
        std::string name;

        // These checks misread the comparison that is generated.
        // NOLINTNEXTLINE(modernize-use-nullptr, readability-implicit-bool-conversion)
        friend auto operator<=>(const Key&, const Key&) = default;
    };
    struct Player {
        SourceSettings settings;
        /// When one that does not loop is next to be played.
        double due = 0;
        SourceId id{};
    };

    Players(World& world, Output output);

    [[nodiscard]] bool is_silent() const { return unheard_mix_.joinable(); }
    [[nodiscard]] const std::map<Key, Player>& all() const { return players_; }
    [[nodiscard]] Audio& audio() const { return audio_; }
    /// A source, or else a field; or the end.
    [[nodiscard]] std::map<Key, Player>::const_iterator find(const std::string& name) const
    {
        const auto source = players_.find({false, name});
        return source != players_.end() ? source : players_.find({true, name});
    }
    /// Of one that is not a field, in world space.
    [[nodiscard]] Vec3 position_of(const Player& player) const;

    /// Adds it, or changes the one of its name. That starts again only if `restarts`.
    void set(const scene::Source& source, bool restarts);
    void remove(const Key& key);
    void replay(const Key& key);
    /// Starts what is due.
    void advance(double dt);

private:
    World& world_;
    Audio& audio_;
    std::map<Key, Player> players_;
    double seconds_ = 0;
    std::jthread unheard_mix_;
};

} // namespace atrium::view
