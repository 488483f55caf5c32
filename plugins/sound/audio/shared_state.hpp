#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include <atrium/function_ref.hpp>

#include "source.hpp"

namespace atrium::sound::audio {

/// All that the game has asked of the mixer.
struct MixerInput {
    /// Indexed by slot. A free slot holds a null id.
    std::vector<Source> sources;
    Vec3 listener = Vec3::Zero();
    /// Turns world space into the listener's. Its rows are the listener's right, up and back.
    Eigen::Matrix3f to_listener = Eigen::Matrix3f::Identity();
};

/// What the mixer reports about one source. SourceState explains most of the members.
struct SourceStatus {
    SourceId id{};
    bool ended = false;
    bool has_voice = false;
    double seconds = 0;
    float pitch = 1;
    Propagation heard{};
    /// For a field, where its loudest emitter is.
    std::optional<Vec3> position{};
};

/// All that the mixer reports to the game.
struct MixerStatus {
    /// Indexed by slot.
    std::vector<SourceStatus> sources;
    /// That of the listener's room.
    Reverb reverb;
};

/// Passes data between the game's thread and the mixer's. The mixer works on a copy, so neither
/// holds the lock for longer than one pass over the sources.
///
/// The simulation hands out the ids. Remove a source from here before removing it from the
/// simulation, so that a slot is always free here by the time that it is handed out again.
class SharedState {
public:
    // For the game's thread.

    void add(Source source);
    /// Returns false if the source had already ended.
    bool remove(SourceId id);
    /// Returns false, and does not call `change`, if the source has ended.
    bool edit(SourceId id, FunctionRef<void(Source&)> change);
    void edit(FunctionRef<void(MixerInput&)> change);
    [[nodiscard]] SourceState state(SourceId id) const;
    [[nodiscard]] Reverb reverb() const;

    // For the mixer's thread.

    /// From now on, the next two calls give up if the game's thread holds the lock.
    void stop_waiting() { mixer_waits_ = false; }
    /// Calls `use` under the lock, unless it gives up.
    void read(FunctionRef<void(const MixerInput&)> use) const;
    /// Also removes the sources that have ended. Returns false if it gives up.
    [[nodiscard]] bool publish(const MixerStatus& status);

private:
    [[nodiscard]] bool is_live(SourceId id) const;
    [[nodiscard]] std::unique_lock<std::mutex> lock_for_mixer() const;

    mutable std::mutex mutex_;
    MixerInput input_;
    MixerStatus status_;
    /// It belongs to the mixer's thread.
    bool mixer_waits_ = true;
};

} // namespace atrium::sound::audio
