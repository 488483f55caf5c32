#pragma once

#include <atomic>
#include <functional>

#include <atrium/structure.hpp>

namespace atrium::cds {

/// Wraps a structure, and counts the nodes and triangles that queries visit in it. It implements
/// the setting `count_visits`.
class CountingStructure final : public Structure {
public:
    explicit CountingStructure(std::unique_ptr<Structure> counted) : counted_(std::move(counted)) {}

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float dt) override
    {
        auto view = counted_->build(frame, changes, dt);
        return view ? std::make_shared<const View>(frame, std::move(view), totals_) : nullptr;
    }

    std::shared_ptr<const void> prepare(const Mesh& mesh, Workers& workers) override
    {
        return counted_->prepare(mesh, workers);
    }
    void allow_postponing(bool allowed) override { counted_->allow_postponing(allowed); }
    void catch_up(Workers& workers) override { counted_->catch_up(workers); }

private:
    struct Totals {
        std::atomic<std::uint64_t> nodes{0};
        std::atomic<std::uint64_t> triangles{0};
    };

    class View final : public Traversal {
    public:
        View(std::shared_ptr<const Frame> frame, std::shared_ptr<const Traversal> counted,
             std::shared_ptr<Totals> totals)
            : Traversal(std::move(frame)), counted_(std::move(counted)), totals_(std::move(totals))
        {
        }

        Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
        {
            CountingProbe counting(probe, *totals_);
            return counted_->visit_objects(counting.probe, [&](const Object& object) {
                return counting.after(visit(object));
            });
        }

        Visit visit_triangles(const Object& object, const Probe& probe,
                              TriangleVisitor visit) const override
        {
            CountingProbe counting(probe, *totals_);
            return counted_->visit_triangles(
                object, counting.probe,
                [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
                    totals_->triangles += triangles.size();
                    return counting.after(visit(part, triangles));
                });
        }

        [[nodiscard]] std::size_t bytes() const override { return counted_->bytes(); }

        [[nodiscard]] Value statistics() const override
        {
            Value all = counted_->statistics();
            all.set("nodes_visited", totals_->nodes.load());
            all.set("triangles_offered", totals_->triangles.load());
            return all;
        }

    private:
        /// A copy of a probe that counts nodes. A visitor may shrink the original, so after()
        /// copies its size again after each visit.
        struct CountingProbe {
            CountingProbe(const Probe& asked, Totals& sums)
                : original(asked), probe(asked), totals(sums)
            {
                probe.nodes_visited = &nodes;
            }
            CountingProbe(const CountingProbe&) = delete;
            CountingProbe& operator=(const CountingProbe&) = delete;
            ~CountingProbe() { totals.nodes += nodes; }

            Visit after(Visit state)
            {
                probe.limit = original.limit;
                probe.half_size = original.half_size;
                return state;
            }

            const Probe& original;
            Probe probe;
            Totals& totals;
            std::uint64_t nodes = 0;
        };

        std::shared_ptr<const Traversal> counted_;
        std::shared_ptr<Totals> totals_;
    };

    std::unique_ptr<Structure> counted_;
    std::shared_ptr<Totals> totals_ = std::make_shared<Totals>();
};

using MakeStructure = std::function<std::unique_ptr<Structure>()>;

[[nodiscard]] inline MakeStructure counting(MakeStructure make)
{
    return [inner = std::move(make)] { return std::make_unique<CountingStructure>(inner()); };
}

} // namespace atrium::cds
