// Many unrelated rays at a time.
#if defined(ATRIUM_BVH_WAVEFRONT) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_WAVEFRONT
#undef ATRIUM_BVH_WAVEFRONT
#else
#define ATRIUM_BVH_WAVEFRONT
#endif

#include "tracer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// One ray alone spends most of its time on mispredicted branches and on waiting for memory. Here
/// each ray in turn takes one short step, which has no branch, and then joins the queue for its
/// next kind of step. The processor overlaps the steps of several rays.
template <class Collector, class Answer>
class Wavefront {
public:
    HWY_INLINE Wavefront(const Trees& trees, std::span<const Ray> rays, std::span<Answer> answers)
        : trees_(trees), rays_(rays), answers_(answers)
    {
        for (std::uint32_t walker = 0; walker < crew; ++walker) {
            idle_[walker] = walker;
        }
    }

    /// Their answers are written by `finish` at the latest.
    HWY_INLINE void add(std::size_t first, std::size_t end)
    {
        while (first < end) {
            while (idle_count_ == 0) {
                step_all();
            }
            first = start(first, std::min(end, first + idle_count_));
        }
    }

    HWY_INLINE void finish()
    {
        while (idle_count_ < crew) {
            step_all();
        }
    }

private:
    static constexpr bool wants_closest = std::is_same_v<Collector, toolkit::ClosestContact>;
    static constexpr std::size_t crew = 40;
    /// A ray that needs more is traced alone.
    static constexpr std::size_t stack_size = 64;

    // Marks on a stack. The first two read as portals, and only the last has a third top bit.
    static constexpr std::uint32_t part_done = 0xDFFFFFFF;
    static constexpr std::uint32_t object_done = 0xDFFFFFFE;
    static constexpr std::uint32_t ray_done = 0xFFFFFFFF;

    struct Walker {
        HWY_INLINE Walker(const Ray& asked, std::size_t number)
            : limit(asked.max_distance), ray(asked), index(number), collector{asked.max_distance}
        {
            Eight(0).store(distances.data());
            children[width - 1] = ray_done;
        }

        HWY_INLINE void push(std::uint32_t mark)
        {
            distances[top] = 0;
            children[top++] = mark;
        }

        /// Less up to eight entries that lie beyond a hit that was found since their push.
        [[nodiscard]] HWY_INLINE std::size_t live_top() const
        {
            if constexpr (wants_closest) {
                const LaneSet live = Eight::load(&distances[top - width]) <= limit;
                return top - width + std::bit_width(2 * live + 1) - 1;
            }
            return top;
        }

        HWY_INLINE std::uint32_t pop()
        {
            top = live_top() - 1;
            return children[top];
        }

        // What every step needs comes first and together, since all walkers must fit in the cache.
        const Node* nodes;
        const Leaf* leaves;
        /// Below the first are eight entries, so that a vector can be read there.
        std::size_t top = width;
        /// The collector's.
        float limit;
        /// At the top level, only its boxes are set.
        LocalRay local;
        /// Null at the top level.
        const Instances::Shape* shape = nullptr;
        toolkit::TriangleRef part;
        toolkit::WorldRay ray;
        std::size_t index;
        Collector collector;
        alignas(64) std::array<std::uint32_t, stack_size> children;
        std::array<float, stack_size> distances;
    };

    /// Room for a walker, which `start` makes.
    union alignas(64) Slot {
        Slot() {} // NOLINT(modernize-use-equals-default): that would be deleted.
        Walker walker;
    };

    /// Walkers by their slots, and the child that each has come to.
    struct Queue {
        HWY_INLINE void take(const std::uint32_t* slots_from, const std::uint32_t* children_from,
                             LaneSet chosen)
        {
            list_children(slots_from, chosen, &slots[size]);
            size += list_children(children_from, chosen, &children[size]);
        }

        std::size_t size = 0;
        std::array<std::uint32_t, crew + width> slots;
        std::array<std::uint32_t, crew + width> children;
    };

    [[nodiscard]] HWY_INLINE Walker& walker_in(const Queue& queue, std::size_t place)
    {
        return slots_[queue.slots[place]].walker;
    }

    /// Returns `end`.
    HWY_NOINLINE HWY_FLATTEN std::size_t start(std::size_t first, std::size_t end)
    {
        const Object* const only = trees_.only;
        for (std::size_t index = first; index < end; ++index) {
            const std::uint32_t slot = idle_[idle_count_ - 1];
            Walker& walker = *new (&slots_[slot].walker) Walker(rays_[index], index);
            if (!walker.ray.valid || (only != nullptr && !sees(walker, *only))) {
                answers_[index] = {};
                continue;
            }
            only != nullptr ? enter(walker, *only) : return_to_top(walker);
            --idle_count_;
            at_nodes_.slots[at_nodes_.size] = slot;
            at_nodes_.children[at_nodes_.size++] = 0;
        }
        return end;
    }

    /// Empties a queue whose children have just been replaced by the next, into those for their
    /// kinds.
    HWY_INLINE void sort_out(Queue& queue)
    {
        const std::size_t count = std::exchange(queue.size, 0);
        for (std::size_t first = 0; first < count; first += width) {
            const auto slots = read<std::array<std::uint32_t, width>>(&queue.slots[first]);
            const auto children = read<std::array<std::uint32_t, width>>(&queue.children[first]);
            const LaneSet used = all_lanes >> (width - std::min(count - first, width));
            const LaneSet ends = used & top_bits(children.data());
            const LaneSet portals = ends & top_bits<1>(children.data());
            const LaneSet done = portals & top_bits<2>(children.data());
            at_nodes_.take(slots.data(), children.data(), used ^ ends);
            at_leaves_.take(slots.data(), children.data(), ends ^ portals);
            at_portals_.take(slots.data(), children.data(), portals ^ done);
            done_.size += list_children(slots.data(), done, &done_.slots[done_.size]);
        }
    }

    HWY_NOINLINE void step_all()
    {
        step_nodes();
        step_nodes();
        step_leaves();
        if (at_portals_.size > 0) {
            step_portals();
        }
        write_answers();
    }

    HWY_NOINLINE HWY_FLATTEN void step_nodes()
    {
        const std::size_t count = at_nodes_.size;
        std::array<const Node*, crew> nodes;
        std::array<Eight, crew> enters;
        std::array<Eight, crew> leaves;
        for (std::size_t i = 0; i < count; ++i) {
            nodes[i] = prefetch(walker_in(at_nodes_, i).nodes[at_nodes_.children[i]]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            Walker& walker = walker_in(at_nodes_, i);
            const Passage passage =
                walker.local.boxes.spread().through(nodes[i]->planes, walker.limit);
            if constexpr (wants_closest) {
                enters[i] = passage.enter;
                leaves[i] = passage.leave;
                walker.top = walker.live_top();
            } else {
                const std::size_t top = walker.top;
                at_nodes_.children[i] = after_pushing(
                    walker, top + list_children(nodes[i]->children.data(), passage.touched(),
                                                &walker.children[top]));
            }
        }
        for (std::size_t i = 0; wants_closest && i < count; ++i) {
            Walker& walker = walker_in(at_nodes_, i);
            const std::size_t top = walker.top;
            at_nodes_.children[i] = after_pushing(
                walker, top + list_far_to_near(*nodes[i], enters[i], leaves[i],
                                               &walker.children[top], &walker.distances[top]));
        }
        sort_out(at_nodes_);
    }

    /// Leaves room for two marks and a node's children.
    HWY_INLINE std::uint32_t after_pushing(Walker& walker, std::size_t top) const
    {
        if (top > stack_size - width - 2) [[unlikely]] {
            return trace_alone(walker);
        }
        walker.top = top - 1;
        return walker.children[top - 1];
    }

    HWY_NOINLINE HWY_FLATTEN void step_leaves()
    {
        const std::size_t count = at_leaves_.size;
        std::array<const Leaf*, crew> leaves;
        for (std::size_t i = 0; i < count; ++i) {
            leaves[i] = prefetch(walker_in(at_leaves_, i).leaves[index_of(at_leaves_.children[i])]);
        }
        // Each is a place in the queue, above the lanes that are still to be tried.
        std::array<std::uint32_t, crew * width + 1> near;
        std::size_t near_count = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const LaneSet touched = near_line(*leaves[i], walker_in(at_leaves_, i).local.shear);
            near[near_count] = i << width | touched;
            near_count += static_cast<std::size_t>(touched != 0);
        }
        for (std::size_t next = 0; next < near_count; ++next) {
            std::uint32_t entry = near[next];
            Walker& walker = walker_in(at_leaves_, entry >> width);
            const Leaf& leaf = *leaves[entry >> width];
            if (walker.local.offer(walker.ray, walker.part, leaf, take_first(entry),
                                   walker.collector) == Visit::stop) {
                walker.top = width;
                continue;
            }
            walker.limit = walker.collector.limit;
            near[near_count] = entry;
            near_count += static_cast<std::size_t>((entry & all_lanes) != 0);
        }
        for (std::size_t i = 0; i < count; ++i) {
            at_leaves_.children[i] = walker_in(at_leaves_, i).pop();
        }
        sort_out(at_leaves_);
    }

    HWY_NOINLINE HWY_FLATTEN void step_portals()
    {
        for (std::size_t i = 0; i < at_portals_.size; ++i) {
            at_portals_.children[i] = pass(walker_in(at_portals_, i), at_portals_.children[i]);
        }
        sort_out(at_portals_);
    }

    /// Returns the next child.
    HWY_INLINE std::uint32_t pass(Walker& walker, std::uint32_t portal) const
    {
        if (portal == object_done) {
            return_to_top(walker);
            return walker.pop();
        }
        if (portal == part_done) {
            walker.nodes = walker.shape->index.nodes.data();
            return walker.pop();
        }
        if (walker.shape != nullptr) {
            walker.push(part_done);
            enter_part(walker, index_of(portal));
            return 0;
        }
        const Object& object = trees_.instances.object(index_of(portal));
        if (!sees(walker, object)) {
            return walker.pop();
        }
        walker.push(object_done);
        enter(walker, object);
        return 0;
    }

    HWY_NOINLINE HWY_FLATTEN void write_answers()
    {
        std::array<const Walker*, crew + 1> hitting;
        std::size_t hit_count = 0;
        for (const std::uint32_t slot :
             std::span(done_.slots.data(), std::exchange(done_.size, 0))) {
            const Walker& walker = slots_[slot].walker;
            idle_[idle_count_++] = slot;
            if constexpr (wants_closest) {
                toolkit::copy(toolkit::miss, answers_[walker.index]);
                hitting[hit_count] = &walker;
                hit_count += static_cast<std::size_t>(walker.collector.found);
            } else {
                answers_[walker.index] = walker.collector.found;
            }
        }
        if constexpr (wants_closest) {
            for (const Walker* walker : std::span(hitting.data(), hit_count)) {
                walker->collector.best.describe(walker->ray, answers_[walker->index]);
            }
        }
    }

    [[nodiscard]] HWY_INLINE bool sees(const Walker& walker, const Object& object) const
    {
        return toolkit::sees(rays_[walker.index].layers, rays_[walker.index].ignore, object);
    }

    HWY_INLINE void return_to_top(Walker& walker) const
    {
        aim_in_world(walker.local.boxes, walker.ray);
        walker.nodes = trees_.top->data();
        walker.shape = nullptr;
    }

    HWY_INLINE void enter(Walker& walker, const Object& object) const
    {
        walker.local.aim(walker.ray, object);
        walker.part.object = &object;
        walker.shape = &trees_.instances.shape(object.id.slot);
        if (walker.shape->index.nodes.empty()) {
            enter_part(walker, 0);
        } else {
            walker.nodes = walker.shape->index.nodes.data();
        }
    }

    static HWY_INLINE void enter_part(Walker& walker, std::uint32_t index)
    {
        const Instances::Part& part = *walker.shape->parts[index];
        walker.part.part = index;
        walker.part.mesh = part.mesh.get();
        walker.nodes = part.tree->nodes.data();
        walker.leaves = part.tree->leaves.data();
    }

    HWY_NOINLINE std::uint32_t trace_alone(Walker& walker) const
    {
        Tracer(trees_, rays_[walker.index], walker.ray, walker.collector).trace();
        return ray_done;
    }

    const Trees& trees_;
    std::span<const Ray> rays_;
    std::span<Answer> answers_;
    Queue at_nodes_;
    Queue at_leaves_;
    Queue at_portals_;
    Queue done_;
    std::size_t idle_count_ = crew;
    std::array<std::uint32_t, crew> idle_;
    std::array<Slot, crew> slots_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
