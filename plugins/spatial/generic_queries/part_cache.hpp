#pragma once

#include <memory>
#include <unordered_map>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// Keeps what has been derived from mesh parts. It does not keep a part alive.
template <class Derived>
class PartCache {
public:
    /// Calls `derive()` if the part is new. The result stays valid for as long as the part lives.
    template <class Derive>
    [[nodiscard]] const Derived& of(const std::shared_ptr<const MeshPart>& part,
                                    const Derive& derive)
    {
        if (triangles_ >= sweep_at_) {
            triangles_ = 0;
            std::erase_if(entries_, [](const auto& entry) { return entry.second.part.expired(); });
            for (const auto& [address, entry] : entries_) {
                triangles_ += entry.triangles;
            }
            sweep_at_ = 2 * triangles_ + min_sweep_triangles;
        }
        Entry& entry = entries_[part.get()];
        if (entry.part.expired()) {
            entry = {part, part->triangles.size(), derive()};
            triangles_ += entry.triangles;
        }
        return entry.derived;
    }

private:
    /// The cache drops its dead entries whenever it has doubled, and has grown by this many
    /// triangles besides, so that a small cache is not scanned for every new part.
    static constexpr std::size_t min_sweep_triangles = 1024;

    struct Entry {
        std::weak_ptr<const MeshPart> part;
        std::size_t triangles = 0;
        Derived derived;
    };

    std::unordered_map<const MeshPart*, Entry> entries_;
    /// The triangles of all entries, dead ones included, and the count at which those are dropped.
    std::size_t triangles_ = 0;
    std::size_t sweep_at_ = 0;
};

} // namespace atrium::generic
