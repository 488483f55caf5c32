#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <atrium/audio.hpp>

#include "sound.hpp"

namespace atrium::audio {

/// What the game has asked of one source.
struct Cue {
    std::uint32_t generation = 0;
    /// Null in a free slot.
    std::shared_ptr<const Sound> sound{};
    /// In world space, with the object that it follows.
    Endpoint place{};
    /// In that object's space.
    Vec3 offset = Vec3::Zero();
    bool loop = false;
    bool paused = false;
    float gain = 1;
    DistanceModel distance_model = DistanceModel::inverse;
    float reference_distance = 1;
    float max_distance = 0;
};

/// All that the game has asked for.
struct Script {
    /// By slot.
    std::vector<Cue> cues;
    Endpoint listener;
    /// Its rows are the listener's right, up and back.
    Eigen::Matrix3f to_listener = Eigen::Matrix3f::Identity();
    /// Rises whenever the world may have changed.
    std::uint64_t builds = 0;
};

/// What the mixer has made of one cue.
struct Progress {
    std::uint32_t generation = 0;
    bool ended = false;
    bool has_voice = false;
    double seconds = 0;
    Bands loss_db{};
};

struct Report {
    /// By slot.
    std::vector<Progress> sources;
    Reverb reverb;
};

/// Where the game's thread and the mixer's meet. Neither holds its lock for longer than a copy.
class Stage {
public:
    static constexpr std::size_t max_sources = 65536;

    // For the game.

    [[nodiscard]] SourceId add(Cue cue);
    void remove(SourceId source);
    /// Does nothing for a source that has ended.
    void edit(SourceId source, FunctionRef<void(Cue&)> change);
    void edit(FunctionRef<void(Script&)> change);
    [[nodiscard]] SourceState state(SourceId source) const;
    [[nodiscard]] Reverb reverb() const;

    // For the mixer.

    void copy_script(Script& script) const;
    /// Removes the sources that have ended.
    void publish(const Report& report);

private:
    [[nodiscard]] bool is_live(SourceId source) const;
    void free_slot(std::uint32_t slot);

    mutable std::mutex mutex_;
    Script script_;
    Report report_;
    std::vector<std::uint32_t> free_slots_;
};

} // namespace atrium::audio
