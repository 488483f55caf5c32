#pragma once

#include <optional>
#include <vector>

#include <scene/stage.hpp>

namespace atrium::cli {

/// Acts a scene out: starts its sources, walks its listener and applies its timeline.
class Performance {
public:
    /// Reads every sound, so that a bad one is refused before anything plays.
    explicit Performance(scene::Stage& stage);

    /// Brings everything to this time, which never goes back. The audio's output must be open.
    void advance_to(double seconds);

    /// Long enough to hear everything that happens, each sound once, and the reverb die away.
    [[nodiscard]] double natural_seconds() const { return natural_seconds_; }

    /// Of Scene::sources[index]; null until it has started.
    [[nodiscard]] SourceId source_id(std::size_t index) const { return players_[index].id; }

private:
    /// A value on its way to another at a steady rate.
    template <class Type>
    struct Glide {
        Type from;
        Type to;
        double start;
        double length;

        [[nodiscard]] bool ended(double seconds) const { return seconds >= start + length; }
        [[nodiscard]] Type at(double seconds) const
        {
            if (ended(seconds)) {
                return to;
            }
            return from + static_cast<float>((seconds - start) / length) * (to - from);
        }
    };

    struct Player {
        SourceSettings settings;
        double start = 0;
        SourceId id{};
        bool removed = false;
        std::optional<Glide<Vec3>> position{};
        std::optional<Glide<float>> gain_db{};
    };

    void begin(const scene::UpdateSource& update, double seconds);
    void advance(Player& player, double seconds);
    void follow_removed(const Object& object);

    World& world_;
    const scene::Scene& scene_;
    Audio& audio_;
    std::vector<Player> players_;
    Subscription removals_;
    std::size_t next_event_ = 0;
    double last_build_ = 0;
    double natural_seconds_ = 0;
};

} // namespace atrium::cli
