#pragma once

#include <cstdint>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/snapshot_array.hpp>

namespace atrium::toolkit {

/// A SnapshotArray with a free list, for the nodes of a tree that is edited in place.
template <class Node>
class NodePool : public SnapshotArray<Node> {
public:
    /// Returns the node's index. A freed index is reused if there is one.
    [[nodiscard]] std::uint32_t add(const Node& node)
    {
        std::uint32_t index = this->size();
        if (!free_.empty()) {
            index = free_.back();
            free_.pop_back();
        }
        this->edit(index) = node;
        return index;
    }

    void free(std::uint32_t index)
    {
        ATRIUM_ASSERT(index < this->size() && used() > 0);
        free_.push_back(index);
    }

    /// How many nodes have been added and not freed.
    [[nodiscard]] std::size_t used() const { return this->size() - free_.size(); }

    /// Whether under a quarter of the nodes are in use. Nodes cannot move, so the pool's owner
    /// gives the memory back by building its tree again in a new pool. The removals have paid for
    /// that.
    [[nodiscard]] bool is_sparse() const { return this->size() > 4 * used() + 64; }

private:
    std::vector<std::uint32_t> free_;
};

} // namespace atrium::toolkit
