#pragma once

#include <memory>

#include "cell_matter.hpp"

namespace atrium::rooms {

/// Makes bricks from one build's geometry. It owns scratch space, so it belongs to one thread.
class BrickBuilder {
public:
    BrickBuilder(const Traversal& geometry, const Lattice& lattice)
        : geometry_(geometry), lattice_(lattice), matter_(geometry, lattice)
    {
    }

    [[nodiscard]] std::shared_ptr<const Brick> build(const Cell& key);

private:
    void sum_cells(const Cell& key, Brick& brick) const;
    void add_crossings(Brick& brick) const;
    void choose_hearts(const Cell& key, Brick& brick) const;
    [[nodiscard]] std::vector<SideRun> side(int direction) const;

    const Traversal& geometry_;
    const Lattice& lattice_;
    FaceFinder faces_;
    Links links_;
    CellMatter matter_;
    PerCell<Label> labels_{};
};

} // namespace atrium::rooms
