#pragma once

#include <stop_token>

#include "settings.hpp"

namespace atrium::irndorfer {

enum class NodeKind : std::uint8_t { divided, room, wall };

struct NodeClass {
    NodeKind kind = NodeKind::room;
    /// Of a wall leaf.
    MaterialId material = 0;

    friend bool operator==(const NodeClass&, const NodeClass&) = default;
};

/// Those of `walls` that reach into a node's square, in their order. To touch it is not enough.
[[nodiscard]] WallList walls_in(const Extent& square, const WallList& walls);

/// The paper's yieldNodeType. By any method, a node is divided if one of its sons would be.
struct Classifier {
    Method method;
    int epsilon;
    /// Once this is requested, every node is a room leaf.
    std::stop_token stop{};

    /// `walls` has at least all that reach into the square.
    [[nodiscard]] NodeClass classify(const Extent& square, const WallList& walls) const;
};

} // namespace atrium::irndorfer
