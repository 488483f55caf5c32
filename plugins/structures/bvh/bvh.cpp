// A bounding volume hierarchy of two levels, with wide nodes. It traces rays natively.

#include <atrium/toolkit/internal/slices.hpp>

#include "traversal.hpp"

namespace atrium::bvh {
namespace {

MeshTree build_mesh_tree(const Instances::Request& request, Workers& workers)
{
    const Instances::Part* earlier = request.earlier;
    const bool only_deformed =
        earlier != nullptr && earlier->mesh->triangles == request.part.triangles;
    return {request.part, only_deformed ? &*earlier->tree : nullptr, workers};
}

class Bvh final : public Structure {
public:
    explicit Bvh(const std::shared_ptr<Workers>& workers)
        : top_(workers), instances_(workers, [workers](const Instances::Request& request) {
              return build_mesh_tree(request, *workers);
          })
    {
    }

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        Trees trees{top_.apply(*frame, changes), instances_.apply(changes)};
        if (const auto slot = top_.only_slot()) {
            trees.only = &trees.instances.object(*slot);
        }
        return std::make_shared<const BvhTraversal>(frame, std::move(trees), top_.bytes());
    }

private:
    ObjectTree top_;
    Instances instances_;
};

class BvhRayShooting final : public RayShooting::Interface {
public:
    explicit BvhRayShooting(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

    void attach(const QueryInputs& inputs)
    {
        trees_ = &static_cast<const BvhTraversal*>(inputs.structure)->trees();
    }

    void closest(std::span<const Ray> rays, std::span<Hit> hits) override
    {
        toolkit::share_batch(*workers_, rays, hits, [&](auto some, auto answers) {
            routines_.closest(*trees_, some, answers);
        });
    }

    void any(std::span<const Ray> rays, std::span<bool> blocked) override
    {
        toolkit::share_batch(*workers_, rays, blocked, [&](auto some, auto answers) {
            routines_.any(*trees_, some, answers);
        });
    }

    std::span<const Hit> all(const Ray& ray) override
    {
        return routines_.all(*trees_, ray, scratch_);
    }

private:
    std::shared_ptr<Workers> workers_;
    RayRoutines routines_ = RayRoutines::best();
    const Trees* trees_ = nullptr;
    AllHitsScratch scratch_;
};

class BvhPlugin final : public Plugin {
public:
    BvhPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_structure("bvh", [workers = container.workers()](Fields& /*settings*/) {
            return StructureSetup{[workers] { return std::make_unique<Bvh>(workers); },
                                  {{.prototypes = {prototype<BvhRayShooting>(workers)}}}};
        });
    }
};

} // namespace
} // namespace atrium::bvh

ATRIUM_PLUGIN(atrium::bvh::BvhPlugin)
