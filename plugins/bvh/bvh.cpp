// A bounding volume hierarchy of two levels, with wide nodes. It traces rays natively.

#include <atrium/container.hpp>

#include "traverse.hpp"

namespace atrium::bvh {
namespace {

class BvhTraversal final : public Traversal {
public:
    BvhTraversal(std::shared_ptr<const Frame> frame, Trees trees, std::size_t top_bytes)
        : Traversal(std::move(frame)), trees_(std::move(trees)), top_bytes_(top_bytes)
    {
    }

    [[nodiscard]] const Trees& trees() const { return trees_; }

    Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
    {
        return routines_.objects(trees_, probe, visit);
    }

    Visit visit_triangles(const Object& object, const Probe& probe,
                          TriangleVisitor visit) const override
    {
        return trees_.instances.visit_parts(
            object, probe, [&](std::uint32_t part, const MeshTree& tree) {
                return routines_.triangles(tree, part, probe, visit);
            });
    }

    [[nodiscard]] std::size_t bytes() const override
    {
        return top_bytes_ + trees_.instances.bytes();
    }

private:
    Routines routines_ = best_routines();
    Trees trees_;
    std::size_t top_bytes_;
};

class Bvh final : public Structure {
public:
    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        Trees trees{top_.apply(*frame, changes), instances_.apply(changes)};
        return std::make_shared<const BvhTraversal>(frame, std::move(trees), top_.bytes());
    }

private:
    ObjectTree top_;
    toolkit::Instances<MeshTree> instances_;
};

class BvhRayShooting final : public RayShooting::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        trees_ = &static_cast<const BvhTraversal*>(inputs.structure)->trees();
    }

    void closest(std::span<const Ray> rays, std::span<Hit> hits) override
    {
        routines_.closest(*trees_, rays, hits);
    }

    void any(std::span<const Ray> rays, std::span<bool> blocked) override
    {
        routines_.any(*trees_, rays, blocked);
    }

    std::span<const Hit> all(const Ray& ray) override
    {
        return routines_.all(*trees_, ray, contacts_);
    }

private:
    Routines routines_ = best_routines();
    const Trees* trees_ = nullptr;
    toolkit::AllContacts contacts_;
};

class BvhPlugin final : public Plugin {
public:
    BvhPlugin(World& world, Fields& /*settings*/)
    {
        world.service<Container>().add_structure("bvh", [](Fields& /*settings*/) {
            return StructureSetup{[] { return std::make_unique<Bvh>(); },
                                  {{.prototypes = {prototype<BvhRayShooting>()}}}};
        });
    }
};

} // namespace
} // namespace atrium::bvh

ATRIUM_PLUGIN(atrium::bvh::BvhPlugin)
