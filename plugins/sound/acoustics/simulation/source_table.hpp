#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/sound_simulation.hpp>
#include <sound/source_base.hpp>

namespace atrium::sound::simulation {

/// All that the game has told a simulation: its sources, in a pool with generation-checked ids, and
/// its listener. It has no lock of its own.
///
/// A slot in use holds a source whose id names that slot. Any other slot holds a null id, and is
/// either on the free list or retired.
class SourceTable {
public:
    /// Gives the source an id and stores it. Throws if the table is full.
    [[nodiscard]] SourceId add(sound::SourceBase source);
    /// Does nothing if there is no such source.
    void remove(SourceId id);
    /// Null if there is no such source.
    [[nodiscard]] sound::SourceBase* find(SourceId id);
    /// Moves the attached sources with their objects.
    void follow_parents(const Frame& frame);

    [[nodiscard]] std::span<const sound::SourceBase> slots() const { return slots_; }
    [[nodiscard]] std::size_t source_count() const { return source_count_; }

    Endpoint listener;
    bool bypass = false;

private:
    std::vector<sound::SourceBase> slots_;
    /// For each free slot, the id that its next source will get.
    std::vector<SourceId> free_ids_;
    std::size_t source_count_ = 0;
};

/// The FollowedSource::id by which Acoustics knows a source. `part` is 0 for a point source, and
/// one more than the bin for an emitter of a field.
[[nodiscard]] inline std::uint64_t followed_id(SourceId source, int part = 0)
{
    const std::uint64_t index = part * SoundSimulation::max_sources + source.slot;
    ATRIUM_ASSERT(source.slot < SoundSimulation::max_sources && index >> 32U == 0);
    return (std::uint64_t{source.generation} << 32U) + index;
}

} // namespace atrium::sound::simulation
