#pragma once

#include <atrium/world.hpp>

#include "debug_draw.hpp"

namespace atrium::view {

/// Draws any structure's cells. They are the boxes that it shows to a probe's filter, so a
/// structure needs to know nothing of this.
class Cells {
public:
    explicit Cells(World& world);

    /// Builds the structure of this name if need be, and keeps it current until another is chosen.
    void choose(const std::string& structure);
    [[nodiscard]] const std::string& chosen() const { return chosen_; }

    /// The largest on the screen, of the tree over objects and of those over triangles.
    void draw(const Camera& camera, int columns, int rows, Sketch& sketch);

private:
    World& world_;
    std::string chosen_;
};

} // namespace atrium::view
