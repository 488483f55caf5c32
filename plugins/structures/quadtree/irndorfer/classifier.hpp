#pragma once

#include <stop_token>

#include "settings.hpp"

namespace atrium::irndorfer {

enum class NodeKind : std::uint8_t { divided, room, wall };

struct NodeClass {
    NodeKind kind = NodeKind::room;
    /// It has meaning only for a wall leaf.
    MaterialId material = 0;

    friend bool operator==(const NodeClass&, const NodeClass&) = default;
};

/// Returns the walls that reach into a node's square, in their order. Touching its edge is not
/// enough.
[[nodiscard]] WallList walls_in(const Extent& square, const WallList& walls);

/// The thesis's yieldNodeType. With every method, a node is divided if one of its children would
/// be.
struct Classifier {
    Method method;
    int epsilon;
    /// Once a stop is requested, every node is classed as a room leaf, so that the build ends
    /// quickly.
    std::stop_token stop{};

    /// `walls` must include all that reach into the square.
    [[nodiscard]] NodeClass classify(const Extent& square, const WallList& walls) const;
};

} // namespace atrium::irndorfer
