#pragma once

#include <map>

#include <atrium/store.hpp>

#include "apertures.hpp"

namespace atrium::irndorfer {

inline constexpr RegionId outside_id = 1;

/// Whether a region is too small to be listed.
[[nodiscard]] inline bool is_pocket(const Region& region)
{
    /// In square metres, as for a plan by the default method.
    constexpr float smallest_room = 0.5F;
    return !region.outside && region.area < smallest_room;
}

/// The rooms as of one build. It is immutable once the store has returned it, and keeps no
/// geometry.
struct RoomPlan final : Store::Version {
    RoomPlan(LeafTree leaves, const PlanSettings& chosen)
        : settings(chosen), tree(std::move(leaves)), labelling(tree, settings)
    {
    }

    [[nodiscard]] Value statistics() const override
    {
        const std::size_t bytes =
            wall_bytes + tree.nodes().size_bytes() + std::span(labelling.labels).size_bytes() +
            (labelling.regions.size() + listed.size()) * sizeof(Region) + apertures.bytes();
        return Value::map({{"room_bytes", bytes},
                           {"room_leaves", tree.leaf_count()},
                           {"room_nodes_classified", tree.classified()}});
    }

    PlanSettings settings;
    LeafTree tree;
    Labelling labelling;
    std::map<RegionId, Label> labels_by_id;
    /// What RegionLookup::all returns: every region but the pockets, in order of id.
    std::vector<Region> listed;
    Apertures apertures;
    /// Counts up from one version to the next.
    std::uint64_t number = 0;
    std::size_t wall_bytes = 0;
};

} // namespace atrium::irndorfer
