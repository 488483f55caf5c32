#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "links.hpp"

namespace atrium::rooms {

/// Finds which of a brick's cells lie in matter. It asks the exact test that lookups use, but about
/// few cells, since the answer seldom changes along an uncut link.
class CellMatter {
public:
    CellMatter(const Traversal& geometry, const Lattice& lattice)
        : geometry_(geometry), lattice_(lattice)
    {
    }

    /// `objects` are those whose bounds touch the brick. The result lasts until the next call.
    [[nodiscard]] const PerCell<bool>& find(const Cell& brick, const Links& links,
                                            std::span<const Object* const> objects);

    /// Of the last brick: the cells on either side of where an open mesh's matter ends at no face.
    [[nodiscard]] const CellSet& faceless_borders() const { return faceless_borders_; }

private:
    /// Whether linked cells meet both the front and the back of an object.
    [[nodiscard]] bool links_both_sides(const Links& links, const Object& object) const;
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
    /// Objects whose matter ends only at their faces, and those whose matter may end anywhere. What
    /// lies under terrain is taken to be all alike within a brick, since each test of it is long.
    std::vector<const Object*> sealed_;
    std::vector<const Object*> unsealed_;
    /// Of linked cells, matter or not.
    PerCell<Label> groups_{};
    Label group_count_ = 0;
    PerCell<bool> matter_{};
    PerCell<bool> certain_{};
    CellSet faceless_borders_;
};

} // namespace atrium::rooms
