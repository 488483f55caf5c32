#pragma once

#include <atrium/world.hpp>

#include "debug_draw.hpp"

namespace atrium::view {

/// Draws any structure's cells. It records the boxes that a traversal offers for pruning, so a
/// structure needs no code of its own for this.
class CellOverlay {
public:
    explicit CellOverlay(World& world);

    /// Builds the structure of this name if need be, and keeps it current until another is chosen.
    void choose(const std::string& structure);
    [[nodiscard]] const std::string& chosen() const { return chosen_; }

    /// Draws the cells that are largest on the screen, from the tree of objects and from the
    /// meshes' trees.
    void draw(const Camera& camera, int columns, int rows, DebugDraw& debug);

private:
    World& world_;
    std::string chosen_;
};

} // namespace atrium::view
