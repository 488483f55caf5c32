#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "source.hpp"

namespace atrium::audio {

/// All that the game has asked for.
struct Script {
    /// By slot.
    std::vector<Cue> cues;
    Endpoint listener;
    /// Its rows are the listener's right, up and back.
    Eigen::Matrix3f to_listener = Eigen::Matrix3f::Identity();
    bool bypass = false;
};

/// See Emitter.
struct FoundEmitter {
    std::size_t bin = 0;
    Vec3 anchor = Vec3::Zero();
    float level_db = -silence_db;
    Propagation heard{};
};

/// What the simulation has found of one cue.
struct Finding {
    std::uint32_t generation = 0;
    Propagation heard{};
    /// Of a field.
    std::vector<FoundEmitter> emitters{};
};

struct Findings {
    /// By slot.
    std::vector<Finding> sources;
    /// The listener's first.
    std::vector<RoomReverb> reverbs;
};

/// What the mixer has made of one cue.
struct Progress {
    std::uint32_t generation = 0;
    bool ended = false;
    bool has_voice = false;
    double seconds = 0;
    float pitch = 1;
    Propagation heard{};
    /// Unless it is the cue's own.
    std::optional<Vec3> place{};
};

/// By slot.
using Report = std::vector<Progress>;

/// Where the game, the simulation and the mixer meet. None holds its lock for longer than a copy.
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
    /// What has gone wrong on another thread since the last call; empty if nothing has.
    [[nodiscard]] std::string take_failure();

    // For the simulation and the mixer.

    void copy_script(Script& script) const;
    void publish(const Findings& findings);
    void copy_findings(Findings& findings) const;
    void note_failure(std::string text);
    /// Removes the sources that have ended.
    void publish(const Report& report);

private:
    [[nodiscard]] bool is_live(SourceId source) const;
    void free_slot(std::uint32_t slot);

    mutable std::mutex mutex_;
    Script script_;
    Findings findings_;
    Report report_;
    std::string failure_;
    std::vector<std::uint32_t> free_slots_;
};

/// What Acoustics knows a cue by, or one part of it.
[[nodiscard]] inline std::uint64_t followed_id(std::size_t slot, std::uint32_t generation,
                                               int part = 0)
{
    return (std::uint64_t{generation} << 32U) + part * Stage::max_sources + slot;
}

} // namespace atrium::audio
