#include "source_table.hpp"

#include <limits>
#include <string>
#include <utility>

namespace atrium::sound::simulation {

SourceId SourceTable::add(sound::SourceBase source)
{
    if (free_ids_.empty()) {
        if (slots_.size() == SoundSimulation::max_sources) {
            throw Error("too many sources at once; the limit is " +
                        std::to_string(SoundSimulation::max_sources));
        }
        slots_.emplace_back();
        // With room for every slot, remove() cannot fail.
        free_ids_.reserve(slots_.capacity());
        free_ids_.push_back({static_cast<std::uint32_t>(slots_.size() - 1), 1});
    }
    const SourceId id = free_ids_.back();
    free_ids_.pop_back();
    ATRIUM_ASSERT(id && id.slot < slots_.size() && !slots_[id.slot].id);
    source.id = id;
    slots_[id.slot] = std::move(source);
    ++source_count_;
    return id;
}

void SourceTable::remove(SourceId id)
{
    if (find(id) == nullptr) {
        return;
    }
    // A slot whose generations have run out is retired, so that no old id comes back to life.
    if (id.generation < std::numeric_limits<std::uint32_t>::max()) {
        free_ids_.push_back({id.slot, id.generation + 1});
    }
    slots_[id.slot] = {};
    --source_count_;
    ATRIUM_ASSERT(source_count_ + free_ids_.size() <= slots_.size());
}

sound::SourceBase* SourceTable::find(SourceId id)
{
    return id && id.slot < slots_.size() && slots_[id.slot].id == id ? &slots_[id.slot] : nullptr;
}

void SourceTable::follow_parents(const Frame& frame)
{
    for (sound::SourceBase& source : slots_) {
        source.follow_parent(frame);
    }
}

} // namespace atrium::sound::simulation
