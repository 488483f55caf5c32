// An octree of objects over an octree for each mesh.

#include <atrium/container.hpp>
#include <atrium/toolkit/instances.hpp>

#include "loose_octree.hpp"
#include "triangle_octree.hpp"

namespace atrium::octree {
namespace {

using Meshes = toolkit::Instances<TriangleOctree>;

class OctreeTraversal final : public Traversal {
public:
    OctreeTraversal(std::shared_ptr<const Frame> frame, LooseOctree& top, Meshes::View meshes)
        : Traversal(std::move(frame)), top_(top.publish()), top_bytes_(top.bytes()),
          meshes_(std::move(meshes))
    {
    }

    Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
    {
        return top_.visit(probe, [&](std::uint32_t slot) { return visit(meshes_.object(slot)); });
    }

    Visit visit_triangles(const Object& object, const Probe& probe,
                          TriangleVisitor visit) const override
    {
        return meshes_.visit_parts(object, probe,
                                   [&](std::uint32_t part, const TriangleOctree& tree) {
                                       return tree.visit(part, probe, visit);
                                   });
    }

    [[nodiscard]] std::size_t bytes() const override { return top_bytes_ + meshes_.bytes(); }

private:
    LooseOctree::View top_;
    std::size_t top_bytes_;
    Meshes::View meshes_;
};

class Octree final : public Structure {
public:
    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        for (const Change& change : changes) {
            const std::uint32_t slot = toolkit::slot_of(change);
            const bool was_in = toolkit::in_structure(change.before);
            if (!toolkit::in_structure(change.after)) {
                if (was_in) {
                    top_.remove(slot);
                }
            } else if (was_in) {
                top_.move(slot, toolkit::padded_bounds(*change.after));
            } else {
                top_.insert(slot, toolkit::padded_bounds(*change.after));
            }
        }
        return std::make_shared<const OctreeTraversal>(frame, top_, meshes_.apply(changes));
    }

private:
    LooseOctree top_;
    Meshes meshes_;
};

class OctreePlugin final : public Plugin {
public:
    OctreePlugin(World& world, Fields& /*settings*/)
    {
        world.service<Container>().add_structure("octree", [](Fields& /*settings*/) {
            return StructureSetup{[] { return std::make_unique<Octree>(); }};
        });
    }
};

} // namespace
} // namespace atrium::octree

ATRIUM_PLUGIN(atrium::octree::OctreePlugin)
