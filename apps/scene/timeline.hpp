#pragma once

#include <optional>
#include <span>
#include <vector>

#include <scene/content.hpp>

namespace atrium::scene {

/// Plays a scene's timeline: applies its edits to the world, and tracks the settings of its
/// sources. It makes no sound; SourcePlayer does that. Time never goes back. For the world's
/// writer.
class TimelinePlayer {
public:
    TimelinePlayer(World& world, const SceneContent& content);
    TimelinePlayer(const TimelinePlayer&) = delete;
    TimelinePlayer& operator=(const TimelinePlayer&) = delete;

    /// Passes each edit that is due by this time to `apply`, and brings the sources up to it.
    /// Returns whether any edit was due. If one throws, it is dropped and the later ones stay
    /// pending.
    bool apply_until(double seconds, FunctionRef<void(const Edit&)> apply);
    /// Applies the edits that are due, and then builds the world if there were any, without letting
    /// it settle. Returns whether it built.
    bool advance_to(double seconds);

    /// The present settings of SceneContent::sources[index].
    [[nodiscard]] const SourceSettings& settings(std::size_t index) const
    {
        return sources_[index].settings;
    }
    /// The same, with its position and facing in world space.
    [[nodiscard]] SourceSettings in_world(std::size_t index) const;
    /// Whether it has started, and has not been removed. Its sound may have ended.
    [[nodiscard]] bool is_on(std::size_t index) const;

    [[nodiscard]] std::span<const Event> pending_events() const { return pending_; }

private:
    /// A linear change from one value to another. Its start and length are in seconds.
    template <class Type>
    struct Tween {
        Type from;
        Type to;
        double start;
        double length;

        [[nodiscard]] bool ended(double seconds) const { return seconds >= start + length; }
        [[nodiscard]] float share(double seconds) const
        {
            return static_cast<float>((seconds - start) / length);
        }
        [[nodiscard]] Type at(double seconds) const
        {
            return ended(seconds) ? to : Type(from + share(seconds) * (to - from));
        }
    };

    struct AnimatedSource {
        SourceSettings settings;
        double start = 0;
        bool removed = false;
        std::optional<Tween<Vec3>> position{};
        std::optional<Tween<Vec3>> facing{};
        std::optional<Tween<float>> gain_db{};

        void evaluate_at(double seconds);
    };

    void start_tweens(const UpdateSource& update, double seconds);
    void detach_sources_from(const Object& object);

    World& world_;
    std::span<const Event> pending_;
    std::vector<AnimatedSource> sources_;
    Subscription removals_;
    double seconds_ = 0;
    double last_build_ = 0;
};

} // namespace atrium::scene
