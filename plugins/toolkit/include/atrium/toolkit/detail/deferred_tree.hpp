#pragma once

#include <atomic>
#include <memory>
#include <type_traits>

#include <atrium/fields.hpp>
#include <atrium/toolkit/detail/triangle_runs.hpp>

namespace atrium::toolkit {

/// The settings of a structure that has none.
struct NoSettings {
    NoSettings() = default;
    explicit NoSettings(Fields& /*settings*/) {}
};

/// Whether `Tree` has a constructor that takes the settings after these other arguments.
template <class Tree, class Settings, class... Arguments>
inline constexpr bool takes_settings = !std::is_same_v<Settings, NoSettings> &&
                                       std::is_constructible_v<Tree, Arguments..., const Settings&>;

/// A mesh part's tree that may be left unbuilt until queries have done enough work to pay for it.
///
/// Until then, queries search a TriangleRuns, which the first of them makes. Any number of threads
/// may query at once, and none takes a lock: the one whose work crosses the threshold builds the
/// tree, while the others go on without it.
template <class Tree, class Settings>
class DeferredTree {
public:
    /// `part` must outlive this.
    DeferredTree(const MeshPart& part, std::shared_ptr<const Settings> settings, bool defers)
        : part_(&part), settings_(std::move(settings)), tree_(defers ? nullptr : new_tree())
    {
    }
    DeferredTree(DeferredTree&& other) noexcept
        : part_(other.part_), settings_(std::move(other.settings_)),
          tree_(other.tree_.exchange(nullptr)), runs_(other.runs_.exchange(nullptr))
    {
    }
    ~DeferredTree()
    {
        delete tree_.load();
        delete runs_.load();
    }

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const
    {
        const Tree* tree = tree_.load(std::memory_order_acquire);
        return tree != nullptr ? tree->visit(part, probe, visitor)
                               : visit_without_tree(part, probe, visitor);
    }

    /// Builds the tree, unless there is one. Any thread may call it.
    void build() const
    {
        const Tree* known = tree_.load();
        if (known == nullptr) {
            const Tree* const made = new_tree();
            if (!tree_.compare_exchange_strong(known, made)) {
                delete made;
            }
        }
    }

    [[nodiscard]] std::size_t bytes() const
    {
        const auto bytes_of = [](const auto* made) {
            return made != nullptr ? sizeof *made + made->bytes() : 0;
        };
        return bytes_of(tree_.load()) + bytes_of(runs_.load());
    }

private:
    // The unit of work is one triangle offered to a visitor. These are estimates: a lower cost of
    // building spends memory on chunks that are seldom searched, and a higher one leaves busy
    // chunks slow for longer.
    static constexpr std::uint64_t work_per_visit = 8;
    static constexpr std::uint64_t work_to_build_per_triangle = 128;

    [[nodiscard]] const Tree* new_tree() const
    {
        if constexpr (takes_settings<Tree, Settings, const MeshPart&>) {
            return new Tree(*part_, *settings_);
        } else {
            return new Tree(*part_);
        }
    }

    Visit visit_without_tree(std::uint32_t part, const Probe& probe,
                             Traversal::TriangleVisitor visitor) const
    {
        std::uint64_t work = work_per_visit;
        const Visit result = runs().visit(
            part, probe, [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
                work += triangles.size();
                return visitor(index, triangles);
            });
        const std::uint64_t build_cost = work_to_build_per_triangle * part_->triangles.size();
        if (const std::uint64_t before = work_.fetch_add(work, std::memory_order_relaxed);
            before < build_cost && before + work >= build_cost) {
            build();
        }
        return result;
    }

    [[nodiscard]] const TriangleRuns& runs() const
    {
        const TriangleRuns* known = runs_.load(std::memory_order_acquire);
        if (known == nullptr) {
            auto made = std::make_unique<const TriangleRuns>(*part_);
            if (runs_.compare_exchange_strong(known, made.get())) {
                known = made.release();
            }
        }
        return *known;
    }

    const MeshPart* part_;
    std::shared_ptr<const Settings> settings_;
    mutable std::atomic<const Tree*> tree_;
    /// Kept once there is a tree, since another thread may still be reading them.
    mutable std::atomic<const TriangleRuns*> runs_ = nullptr;
    mutable std::atomic<std::uint64_t> work_ = 0;
};

} // namespace atrium::toolkit
