#pragma once

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include <atrium/function_ref.hpp>
#include <atrium/sound_simulation.hpp>

namespace atrium::sound::simulation {

/// Lets any thread ask for a source's removal, without locking or allocating.
///
/// The requests form a Treiber stack that is linked through the sources' slots. Only the first
/// request for a live id wins its slot, so no slot is on the stack twice. The stack is only ever
/// taken whole, so it has no ABA problem.
class RemovalQueue {
public:
    /// Notes a new source. Its slot must not be on the stack.
    void note_added(SourceId id) { slots_[id.slot].live_generation = id.generation; }

    /// Does nothing unless the id is live. Thread: any.
    void request(SourceId id) noexcept
    {
        if (!id || id.slot >= slots_.size()) {
            return;
        }
        Slot& slot = slots_[id.slot];
        if (std::uint32_t live = id.generation;
            slot.live_generation.compare_exchange_strong(live, 0)) {
            slot.below = top_.load();
            while (!top_.compare_exchange_weak(slot.below, id)) {
            }
        }
    }

    /// Passes on each request that has been made, once and in order. It is for one thread at a
    /// time.
    void drain(FunctionRef<void(SourceId)> remove)
    {
        SourceId oldest{};
        for (SourceId id = top_.exchange({}); id;) {
            const SourceId older = std::exchange(slots_[id.slot].below, oldest);
            oldest = std::exchange(id, older);
        }
        for (SourceId id = oldest; id; id = slots_[id.slot].below) {
            remove(id);
        }
    }

private:
    struct Slot {
        std::atomic<std::uint32_t> live_generation = 0;
        SourceId below{};
    };

    std::vector<Slot> slots_ = std::vector<Slot>(SoundSimulation::max_sources);
    std::atomic<SourceId> top_{};
    static_assert(std::atomic<SourceId>::is_always_lock_free);
};

} // namespace atrium::sound::simulation
