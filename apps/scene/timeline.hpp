#pragma once

#include <optional>
#include <span>
#include <vector>

#include <scene/content.hpp>

namespace atrium::scene {

/// Moves through a scene's timeline: edits the world, and keeps track of the sources. It makes no
/// sound. Until it is first advanced, all is as it stands before the timeline.
class Playhead {
public:
    Playhead(World& world, const Scene& scene);
    Playhead(const Playhead&) = delete;
    Playhead& operator=(const Playhead&) = delete;

    /// Time never goes back. Returns whether it has built the world, which it does not settle.
    bool advance_to(double seconds);

    /// Of Scene::sources[index], at present.
    [[nodiscard]] const SourceSettings& settings(std::size_t index) const
    {
        return parts_[index].settings;
    }
    /// The same, with its position and facing in world space.
    [[nodiscard]] SourceSettings in_world(std::size_t index) const;
    /// Whether it has started, and has not been removed. Its sound may have ended.
    [[nodiscard]] bool is_on(std::size_t index) const;

    [[nodiscard]] std::span<const Event> events_to_come() const { return to_come_; }

private:
    /// A value on its way to another at a steady rate.
    template <class Type>
    struct Glide {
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

    struct Part {
        SourceSettings settings;
        double start = 0;
        bool removed = false;
        std::optional<Glide<Vec3>> position{};
        std::optional<Glide<Vec3>> facing{};
        std::optional<Glide<float>> gain_db{};

        void glide_to(double seconds);
    };

    void begin(const UpdateSource& update, double seconds);
    void follow_removed(const Object& object);

    World& world_;
    std::span<const Event> to_come_;
    std::vector<Part> parts_;
    Subscription removals_;
    double seconds_ = 0;
    double last_build_ = 0;
};

} // namespace atrium::scene
