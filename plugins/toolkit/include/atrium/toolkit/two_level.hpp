#pragma once

#include <atrium/container.hpp>
#include <atrium/toolkit/detail/deferred_tree.hpp>
#include <atrium/toolkit/detail/instances.hpp>

namespace atrium::toolkit {

/// A whole structure, given a tree over objects and a tree over one mesh part's triangles.
///
/// `ObjectTree` has `insert(slot, box)`, `move(slot, box)`, `remove(slot)`, `bytes()` and
/// `publish()`, whose immutable result has `visit(probe, slot_visitor)`. `MeshTree` is as Instances
/// asks, and has `visit(part, probe, triangle_visitor)`.
///
/// An `ObjectTree` may also have `prepare(changes, dt)`, to see more of the objects than their
/// boxes first, and `statistics()` on its result.
///
/// Of terrain in many chunks, each gets its tree only once queries keep coming near it.
template <class ObjectTree, class MeshTree>
class TwoLevel final : public Structure {
public:
    /// Adds it to a world under this name.
    static void add_to(World& world, std::string_view name)
    {
        auto& container = world.service<Container>();
        container.add_structure(name, [workers = container.workers()](Fields& /*settings*/) {
            return StructureSetup{[workers] { return std::make_unique<TwoLevel>(workers); }};
        });
    }

    explicit TwoLevel(std::shared_ptr<Workers> workers) : meshes_(std::move(workers)) {}

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes,
                                           [[maybe_unused]] float dt) override
    {
        if constexpr (requires { top_.prepare(changes, dt); }) {
            top_.prepare(changes, dt);
        }
        for (const Change& change : changes) {
            const bool was_in = in_structure(change.before);
            const bool is_in = in_structure(change.after);
            if (was_in && is_in) {
                top_.move(slot_of(change), padded_bounds(*change.after));
            } else if (is_in) {
                top_.insert(slot_of(change), padded_bounds(*change.after));
            } else if (was_in) {
                top_.remove(slot_of(change));
            }
        }
        return std::make_shared<const View>(frame, top_, meshes_.apply(changes));
    }

private:
    using Meshes = typename Instances<DeferredTree<MeshTree>>::View;

    class View final : public Traversal {
    public:
        View(std::shared_ptr<const Frame> frame, ObjectTree& top, Meshes meshes)
            : Traversal(std::move(frame)), top_(top.publish()), top_bytes_(top.bytes()),
              meshes_(std::move(meshes))
        {
        }

        Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
        {
            return top_.visit(probe,
                              [&](std::uint32_t slot) { return visit(meshes_.object(slot)); });
        }

        Visit visit_triangles(const Object& object, const Probe& probe,
                              TriangleVisitor visit) const override
        {
            return meshes_.visit_parts(object, probe,
                                       [&](std::uint32_t part, const DeferredTree<MeshTree>& tree) {
                                           return tree.visit(part, probe, visit);
                                       });
        }

        [[nodiscard]] std::size_t bytes() const override { return top_bytes_ + meshes_.bytes(); }

        [[nodiscard]] Value statistics() const override
        {
            if constexpr (requires { top_.statistics(); }) {
                return top_.statistics();
            }
            return Value::map();
        }

    private:
        typename ObjectTree::View top_;
        std::size_t top_bytes_;
        Meshes meshes_;
    };

    ObjectTree top_;
    Instances<DeferredTree<MeshTree>> meshes_;
};

} // namespace atrium::toolkit
