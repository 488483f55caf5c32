#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "links.hpp"

namespace atrium::rooms {

/// Finds which of a brick's cells lie in matter. It owns scratch space, so it belongs to one
/// thread.
class CellMatter {
public:
    CellMatter(const Traversal& geometry, const Lattice& lattice)
        : geometry_(geometry), lattice_(lattice)
    {
    }

    /// `objects` are those whose bounds touch the brick. The result lasts until the next call.
    [[nodiscard]] const PerCell<bool>& find(const Cell& brick, const Links& links,
                                            std::span<const Object* const> objects);

    /// For the last brick, the cells on both sides of where an open mesh's matter ends at no face.
    [[nodiscard]] const CellSet& faceless_borders() const { return faceless_borders_; }

private:
    [[nodiscard]] CellSet cells_in_bounds(const Object& object) const;
    [[nodiscard]] bool any_contains(std::span<const Object* const> objects, int cell);
    void fill_groups(const Links& links, std::span<const Object* const> objects,
                     const CellSet& cells);
    void sample_blocks(const Links& links);
    void trace_borders(const Links& links);

    const Traversal& geometry_;
    const Lattice& lattice_;
    toolkit::MatterFinder finder_;
    Cell brick_;
    /// The matter of a sealed object ends only at its faces, and that of an unsealed one may end
    /// anywhere.
    std::vector<const Object*> sealed_;
    std::vector<const Object*> unsealed_;
    /// Each cell's connected component, whether it is in air or in matter.
    PerCell<Label> groups_{};
    Label group_count_ = 0;
    PerCell<bool> matter_{};
    /// The cells whose value in `matter_` is known, and not inferred from a sample.
    PerCell<bool> certain_{};
    CellSet faceless_borders_;
};

} // namespace atrium::rooms
