#pragma once

#include <array>
#include <atomic>
#include <numeric>

#include <atrium/traversal.hpp>

namespace atrium::toolkit {

/// A mesh part's tree that may be left unbuilt until queries have come often enough to pay for
/// it. That takes no lock: the thread that makes the last of those visits builds it.
template <class Tree>
class DeferredTree {
public:
    /// `part` must outlive this.
    DeferredTree(const MeshPart& part, bool defers)
        : part_(&part), tree_(defers ? nullptr : new Tree(part))
    {
    }
    DeferredTree(DeferredTree&& other) noexcept
        : part_(other.part_), tree_(other.tree_.exchange(nullptr))
    {
    }
    ~DeferredTree() { delete tree_.load(); }

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const
    {
        const Tree* known = tree_.load(std::memory_order_acquire);
        if (known == nullptr && visits_++ == visits_before_building) {
            tree_ = known = new Tree(*part_);
        }
        return known != nullptr ? known->visit(part, probe, visitor) : offer_all(part, visitor);
    }

    [[nodiscard]] std::size_t bytes() const
    {
        const Tree* known = tree_.load(std::memory_order_acquire);
        return known != nullptr ? sizeof(Tree) + known->bytes() : 0;
    }

private:
    static constexpr std::uint64_t visits_before_building = 64;

    Visit offer_all(std::uint32_t part, Traversal::TriangleVisitor visitor) const
    {
        std::array<std::uint32_t, 256> batch{};
        const std::size_t count = part_->triangles.size();
        for (std::uint32_t first = 0; first < count; first += batch.size()) {
            std::iota(batch.begin(), batch.end(), first);
            if (visitor(part, std::span(batch).first(std::min(batch.size(), count - first))) ==
                Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    const MeshPart* part_;
    mutable std::atomic<const Tree*> tree_;
    mutable std::atomic<std::uint64_t> visits_ = 0;
};

} // namespace atrium::toolkit
