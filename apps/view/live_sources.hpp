#pragma once

#include <map>
#include <thread>

#include <scene/content.hpp>

namespace atrium::view {

enum class Output : std::uint8_t {
    sound_card, ///< Or, if there is none, a mix that nobody hears.
    manual,     ///< Time passes only in Audio::mix.
};

/// Keeps a scene's sources playing as they are edited.
class LiveSources {
public:
    /// A source and a field may have the same name.
    struct Key {
        bool is_field = false;
        std::string name;

        // These checks misread the comparison that is generated.
        // NOLINTNEXTLINE(modernize-use-nullptr, readability-implicit-bool-conversion)
        friend auto operator<=>(const Key&, const Key&) = default;
    };
    struct LiveSource {
        SourceSettings settings;
        /// The time, in seconds, at which it is next to be started. It is infinite once it has
        /// been.
        double due = 0;
        SourceId id{};
    };

    LiveSources(World& world, Output output);

    [[nodiscard]] bool is_silent() const { return silent_mixer_.joinable(); }
    [[nodiscard]] const std::map<Key, LiveSource>& all() const { return sources_; }
    [[nodiscard]] Audio& audio() const { return audio_; }
    /// Finds the source of this name, or else the field. Returns the end of all() if there is
    /// neither.
    [[nodiscard]] std::map<Key, LiveSource>::const_iterator find(const std::string& name) const
    {
        const auto source = sources_.find({false, name});
        return source != sources_.end() ? source : sources_.find({true, name});
    }
    /// The position in world space of a source that is not a field.
    [[nodiscard]] Vec3 position_of(const LiveSource& player) const;

    /// Adds a source, or changes the one of that name, whose sound starts again only if `restarts`.
    void set(const scene::Source& source, bool restarts);
    void remove(const Key& key);
    void replay(const Key& key);
    /// Starts what is due.
    void advance(double dt);

private:
    World& world_;
    Audio& audio_;
    std::map<Key, LiveSource> sources_;
    double seconds_ = 0;
    std::jthread silent_mixer_;
};

} // namespace atrium::view
