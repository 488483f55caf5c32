// The `bvh` structure: a bounding volume hierarchy with eight children to a node, searched with
// SIMD.
//
// It has three levels, all made of the same Node (node.hpp). The top is a tree over objects. Each
// mesh has a tree over its parts, and each part has a tree over its triangles, whose leaves are
// TrianglePackets. The lower two are in the mesh's own space, and are shared by every object that
// uses it.
//
// Building runs during World::build, with the workers' help, or in World::prepare:
// - triangle_pairs.cpp pairs triangles that share an edge;
// - split_clipping.cpp cuts large, slanted pairs into pieces with tighter boxes;
// - binned_sah.cpp splits items by the surface area heuristic (SAH);
// - wide_tree.cpp collapses that binary tree into wide nodes;
// - mesh_tree.cpp builds or refits the two lower levels, and object_tree.cpp and
//   object_treelets.cpp keep the top current.
//
// Searching runs on any thread, and reads only published trees, which never change. rays.cpp
// answers RayShooting natively, and searches.cpp implements Traversal, which every other query
// uses. Highway compiles those two, and the -inl.hpp files that they include, once for each
// instruction set. routines.hpp is their interface.

#include <atrium/toolkit/internal/slices.hpp>

#include "traversal.hpp"

namespace atrium::bvh {
namespace {

MeshTree build_mesh_tree(const Instances::Request& request)
{
    const Instances::Part* earlier = request.earlier;
    const bool only_deformed =
        earlier != nullptr && have_same_triangles(*earlier->mesh, request.part);
    return {request.part, only_deformed ? &*earlier->tree : nullptr, request.workers};
}

class Bvh final : public Structure {
public:
    explicit Bvh(const std::shared_ptr<Workers>& workers)
        : top_(workers), instances_(workers, build_mesh_tree)
    {
    }

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        Trees trees{top_.apply(*frame, changes), instances_.apply(changes)};
        if (const auto slot = ObjectTree::only_slot(trees.top)) {
            trees.only = &trees.instances.object(*slot);
        }
        return std::make_shared<const BvhTraversal>(frame, std::move(trees), top_.bytes());
    }

    std::shared_ptr<const void> prepare(const Mesh& mesh, Workers& workers) override
    {
        return instances_.prepare(mesh, workers);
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
