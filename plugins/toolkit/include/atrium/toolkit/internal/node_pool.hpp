#pragma once

#include <atrium/toolkit/snapshot_array.hpp>

namespace atrium::toolkit {

/// The nodes of a tree that is edited in place, and published as a SnapshotArray is.
template <class Node>
class NodePool : public SnapshotArray<Node> {
public:
    /// Returns its index, which is that of a freed node if there is one.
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

    void free(std::uint32_t index) { free_.push_back(index); }

private:
    std::vector<std::uint32_t> free_;
};

} // namespace atrium::toolkit
