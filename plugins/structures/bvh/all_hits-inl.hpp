// Finds all of one ray's contacts.
//
// Their order does not matter, so it goes breadth first, in loops whose iterations neither branch
// nor depend on each other. Each loop costs a mispredicted branch at its end, so the trees of up to
// eight mesh parts are searched together, from one queue.
#if defined(ATRIUM_BVH_ALL_HITS) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_ALL_HITS
#undef ATRIUM_BVH_ALL_HITS
#else
#define ATRIUM_BVH_ALL_HITS
#endif

#include <atrium/toolkit/search.hpp>

#include "children-inl.hpp"
#include "four_contacts-inl.hpp"
#include "routines.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

class AllHitsTracer {
public:
    AllHitsTracer(const Trees& trees, const Ray& asked, const toolkit::WorldRay& ray,
                  AllHitsScratch& scratch)
        : trees_(trees), asked_(asked), ray_(ray), scratch_(scratch)
    {
    }

    HWY_INLINE void trace()
    {
        trees_.only != nullptr ? enter(*trees_.only, trees_.only->id.slot) : trace_top();
        search_entered();
    }

private:
    /// A part that the ray has entered, and whose tree is still to be searched.
    struct Entered {
        LocalRay local;
        PartRef part;
        const Node* nodes;
        const TrianglePacket* leaves;
    };
    /// A child in a queue has the number of its tree in the three bits above its index.
    static constexpr std::size_t max_trees = 8;
    static constexpr std::uint32_t tree_bits = (max_trees - 1) * index_limit;

    HWY_NOINLINE HWY_FLATTEN void trace_top()
    {
        BoxTest boxes;
        set_in_world(boxes, ray_);
        const std::span<std::uint32_t> objects = leaves_of(trees_.top->data(), boxes, 0);
        for (const std::uint32_t child : objects) {
            prefetch(trees_.instances.object(index_of(child)));
            platform::prefetch(&trees_.instances.shape(index_of(child)));
        }
        for (const std::uint32_t child : objects) {
            enter(trees_.instances.object(index_of(child)), index_of(child));
        }
    }

    HWY_INLINE void enter(const Object& object, std::uint32_t slot)
    {
        if (!toolkit::sees(asked_.layers, asked_.ignore, object)) {
            return;
        }
        const Instances::Shape& shape = trees_.instances.shape(slot);
        if (shape.index.nodes.empty()) {
            enter_part(object, shape, 0);
        } else {
            enter_parts(object, shape);
        }
    }

    HWY_NOINLINE HWY_FLATTEN void enter_parts(const Object& object, const Instances::Shape& shape)
    {
        LocalRay local;
        local.set(ray_, object);
        for (const std::uint32_t child : leaves_of(shape.index.nodes.data(), local.boxes, 1)) {
            enter_part(object, shape, index_of(child));
        }
    }

    HWY_INLINE void enter_part(const Object& object, const Instances::Shape& shape,
                               std::uint32_t index)
    {
        if (count_ == max_trees) {
            search_entered();
        }
        const Instances::Part& part = *shape.parts[index];
        Entered& next = entered_[count_++];
        next.local.set(ray_, object);
        next.part = {&object, part.mesh.get(), index};
        next.nodes = part.tree->nodes.data();
        next.leaves = part.tree->leaves.data();
    }

    HWY_INLINE void search_entered()
    {
        count_ == 1 ? search<true>() : search<false>();
        count_ = 0;
    }

    /// If a tree is `alone`, the compiler can keep its ray in registers.
    template <bool alone>
    [[nodiscard]] HWY_INLINE const Entered& owner_of(std::uint32_t child) const
    {
        return entered_[alone ? 0 : (child & tree_bits) / index_limit];
    }

    template <bool alone>
    HWY_NOINLINE HWY_FLATTEN void search()
    {
        const auto in_own_tree = [&](std::uint32_t child) HWY_ATTR {
            const Entered& owner = owner_of<alone>(child);
            return std::pair(&owner.nodes[index_of(child)], &owner.local.boxes);
        };
        const std::span<std::uint32_t> met =
            alone ? leaves_of(entered_[0].nodes, entered_[0].local.boxes, 2)
                  : leaves_of(count_, in_own_tree, 2);
        LaneMask* const near = scratch_.nodes.data();
        std::size_t count = 0;
        for (const std::uint32_t child : met) {
            const Entered& owner = owner_of<alone>(child);
            met[count] = child;
            near[count] = candidate_triangles(owner.leaves[index_of(child)], owner.local.shear);
            count += static_cast<std::size_t>(near[count] != 0);
        }
        test_exactly<alone>(met.first(count), near);
    }

    /// `near` has each leaf's candidates, of which there is at least one.
    template <bool alone>
    HWY_INLINE void test_exactly(std::span<const std::uint32_t> leaves, LaneMask* near)
    {
        for (std::size_t next = 0; next < leaves.size();) {
            std::array<Candidate, FourContacts::size> four;
            std::array<const PartRef*, FourContacts::size> parts;
            std::size_t used = 0;
            do {
                const Entered& owner = owner_of<alone>(leaves[next]);
                four[used] = {&owner.local, &owner.leaves[index_of(leaves[next])],
                              take_first(near[next])};
                parts[used++] = &owner.part;
                next += static_cast<std::size_t>(near[next] == 0);
            } while (used < four.size() && next < leaves.size());
            FourContacts contacts;
            contacts.find([&](std::size_t i) HWY_ATTR {
                const Candidate& one = four[std::min(i, used - 1)];
                return Candidate{alone ? &entered_[0].local : one.ray, one.leaf, one.lane};
            });
            for (std::size_t i = 0; i < used; ++i) {
                const auto& [local, leaf, lane] = four[i];
                contacts.is_well_inside(i)
                    ? parts[i]->offer(ray_, *leaf, lane, contacts[i], scratch_.contacts)
                    : LocalRay::intersect_scalar(ray_, *parts[i], *leaf, lane, scratch_.contacts);
            }
        }
    }

    HWY_INLINE std::span<std::uint32_t> leaves_of(const Node* nodes, const BoxTest& boxes,
                                                  std::size_t level)
    {
        // A copy, which the compiler knows that the loop's stores cannot change.
        const BoxTest own = boxes;
        return leaves_of(
            1, [&](std::uint32_t child) HWY_ATTR { return std::pair(&nodes[child], &own); }, level);
    }

    /// The leaves of some trees that the ray touches. `find(child)` gives a node and its BoxTest.
    /// The span lasts until the next call for that level. Afterwards, `scratch_.nodes` is free and
    /// has room for as many entries.
    template <class Find>
    HWY_INLINE std::span<std::uint32_t> leaves_of(std::size_t trees, const Find& find,
                                                  std::size_t level)
    {
        std::vector<std::uint32_t>& queue = scratch_.nodes;
        std::vector<std::uint32_t>& leaves = scratch_.leaves[level];
        std::size_t queued = trees;
        std::size_t found = 0;
        for (std::size_t next = 0; next < queued;) {
            if (queued + found + width > leaves.size()) {
                leaves.resize(2 * (queued + found) + 256);
                queue.resize(std::max(queue.size(), leaves.size()));
            }
            const float limit = scratch_.contacts.limit;
            const std::size_t room = leaves.size() - width;
            std::uint32_t* const inner = queue.data();
            std::uint32_t* const outer = leaves.data();
            for (std::uint32_t tree = 0; next == 0 && tree < max_trees; ++tree) {
                inner[tree] = tree * index_limit;
            }
            for (; next < queued && queued + found <= room; ++next) {
                const auto [node, boxes] = find(inner[next]);
                const auto [nodes, ends] =
                    split_children(*node, boxes->intersect(node->planes, limit), inner + queued,
                                   outer + found, trees > 1 ? inner[next] & tree_bits : 0);
                queued += nodes;
                found += ends;
            }
        }
        return {leaves.data(), found};
    }

    const Trees& trees_;
    const Ray& asked_;
    const toolkit::WorldRay& ray_;
    AllHitsScratch& scratch_;
    std::size_t count_ = 0;
    std::array<Entered, max_trees> entered_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
