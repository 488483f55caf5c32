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
            idle_[walker] = walker * sizeof(Slot);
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
    static constexpr std::size_t crew = 48;
    /// A ray that needs more is traced alone.
    static constexpr std::size_t stack_size = 64;

    /// A child on a stack is labelled with its tree's level, in the two bits above its index.
    enum Level : std::uint8_t { triangles, parts, objects };
    static constexpr std::uint32_t label_bits = 3 * index_limit;
    /// At the bottom of a stack. No other child has three top bits.
    static constexpr std::uint32_t ray_done = 0xFFFFFFFF;

    static HWY_INLINE std::size_t level_of(std::uint32_t child) { return child / index_limit % 4; }
    static HWY_INLINE std::uint32_t root_at(Level level) { return level * index_limit; }

    struct Walker {
        HWY_INLINE Walker(const Ray& asked, std::size_t number)
            : limit(asked.max_distance), ray(asked), index(number), collector{asked.max_distance}
        {
            Eight(0).store(distances.data());
            children[width - 1] = ray_done;
        }

        /// Less up to eight entries that lie beyond a hit that was found since their push.
        [[nodiscard]] HWY_INLINE std::size_t live_top() const
        {
            if constexpr (wants_closest) {
                const LaneSet live = Eight::load(&distances[top - width]) <= limit;
                return top - width + (std::countl_zero(2 * live + 1) ^ 31);
            }
            return top;
        }

        HWY_INLINE std::uint32_t pop()
        {
            top = live_top() - 1;
            return children[top];
        }

        // What every step needs comes first and together, since all walkers must fit in the cache.
        /// By level.
        std::array<const Node*, 3> nodes;
        const Leaf* leaves;
        /// Below the first are eight entries, so that a vector can be read there.
        std::size_t top = width;
        /// The collector's.
        float limit;
        alignas(64) BoxTest in_world;
        /// These are of the object that it entered last.
        LocalRay local;
        const Instances::Shape* shape;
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
        /// An odd number of cache lines, or the same field of every walker would want the same set.
        std::array<std::byte, (sizeof(Walker) / 64 | 1U) * 64> bytes;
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

    /// Slots go by their offsets in bytes, which the processor adds for nothing.
    [[nodiscard]] HWY_INLINE Walker& walker_at(std::uint32_t slot)
    {
        return reinterpret_cast<Slot*>(reinterpret_cast<std::byte*>(slots_.data()) + slot)->walker;
    }

    [[nodiscard]] HWY_INLINE Walker& walker_in(const Queue& queue, std::size_t place)
    {
        return walker_at(queue.slots[place]);
    }

    /// Returns `end`.
    HWY_NOINLINE HWY_FLATTEN std::size_t start(std::size_t first, std::size_t end)
    {
        const Object* const only = trees_.only;
        for (std::size_t index = first; index < end; ++index) {
            const std::uint32_t slot = idle_[idle_count_ - 1];
            Walker& walker = *new (&walker_at(slot)) Walker(rays_[index], index);
            if (!walker.ray.valid || (only != nullptr && !sees(walker, *only))) {
                answers_[index] = {};
                continue;
            }
            --idle_count_;
            at_nodes_.slots[at_nodes_.size] = slot;
            at_nodes_.children[at_nodes_.size++] =
                only != nullptr ? enter(walker, *only) : enter_top(walker);
        }
        return end;
    }

    /// Empties a queue whose children have just been replaced by the next, into those for their
    /// kinds.
    HWY_INLINE void sort_out(Queue& queue)
    {
        const std::size_t count = std::exchange(queue.size, 0);
        for (std::size_t first = 0; first < count; first += width) {
            const auto slots = simd::load<std::array<std::uint32_t, width>>(&queue.slots[first]);
            const auto children =
                simd::load<std::array<std::uint32_t, width>>(&queue.children[first]);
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
            const std::uint32_t child = at_nodes_.children[i];
            nodes[i] = prefetch(walker_in(at_nodes_, i).nodes[level_of(child)][index_of(child)]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            Walker& walker = walker_in(at_nodes_, i);
            const std::uint32_t child = at_nodes_.children[i];
            const BoxTest* const boxes =
                level_of(child) == objects ? &walker.in_world : &walker.local.boxes;
            const Passage passage = boxes->spread().through(nodes[i]->planes, walker.limit);
            if constexpr (wants_closest) {
                enters[i] = passage.enter;
                leaves[i] = passage.leave;
                walker.top = walker.live_top();
            } else {
                const std::size_t top = walker.top;
                set_top(walker, top + list_children(nodes[i]->children.data(), passage.touched(),
                                                    &walker.children[top], child & label_bits));
            }
        }
        for (std::size_t i = 0; wants_closest && i < count; ++i) {
            Walker& walker = walker_in(at_nodes_, i);
            const std::uint32_t child = at_nodes_.children[i];
            const std::size_t top = walker.top;
            set_top(walker,
                    top + list_far_to_near(*nodes[i], enters[i], leaves[i], &walker.children[top],
                                           &walker.distances[top], child & label_bits));
        }
        // Apart, since reading what a vector has just written may stall.
        for (std::size_t i = 0; i < count; ++i) {
            Walker& walker = walker_in(at_nodes_, i);
            at_nodes_.children[i] = walker.children[--walker.top];
        }
        sort_out(at_nodes_);
    }

    /// Leaves room for a node's children.
    HWY_INLINE void set_top(Walker& walker, std::size_t top) const
    {
        walker.top = top;
        if (top > stack_size - width) [[unlikely]] {
            trace_alone(walker);
        }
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
        const std::size_t count = at_portals_.size;
        for (const std::uint32_t portal : std::span(at_portals_.children.data(), count)) {
            if (level_of(portal) == objects) {
                prefetch(trees_.instances.object(index_of(portal)));
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            at_portals_.children[i] = pass(walker_in(at_portals_, i), at_portals_.children[i]);
        }
        sort_out(at_portals_);
    }

    /// This and the three that enter return the next child.
    HWY_INLINE std::uint32_t pass(Walker& walker, std::uint32_t portal) const
    {
        if (level_of(portal) == parts) {
            return enter_part(walker, index_of(portal));
        }
        const Object& object = trees_.instances.object(index_of(portal));
        return sees(walker, object) ? enter(walker, object) : walker.pop();
    }

    HWY_NOINLINE HWY_FLATTEN void write_answers()
    {
        std::array<const Walker*, crew + 1> hitting;
        std::size_t hit_count = 0;
        for (const std::uint32_t slot :
             std::span(done_.slots.data(), std::exchange(done_.size, 0))) {
            const Walker& walker = walker_at(slot);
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

    HWY_INLINE std::uint32_t enter_top(Walker& walker) const
    {
        aim_in_world(walker.in_world, walker.ray);
        walker.nodes[objects] = trees_.top->data();
        return root_at(objects);
    }

    HWY_INLINE std::uint32_t enter(Walker& walker, const Object& object) const
    {
        walker.local.aim(walker.ray, object);
        walker.part.object = &object;
        walker.shape = &trees_.instances.shape(object.id.slot);
        walker.nodes[parts] = walker.shape->index.nodes.data();
        return walker.shape->index.nodes.empty() ? enter_part(walker, 0) : root_at(parts);
    }

    static HWY_INLINE std::uint32_t enter_part(Walker& walker, std::uint32_t index)
    {
        const Instances::Part& part = *walker.shape->parts[index];
        walker.part.part = index;
        walker.part.mesh = part.mesh.get();
        walker.nodes[triangles] = part.tree->nodes.data();
        walker.leaves = part.tree->leaves.data();
        return root_at(triangles);
    }

    ATRIUM_COLD HWY_NOINLINE void trace_alone(Walker& walker) const
    {
        Tracer(trees_, rays_[walker.index], walker.ray, walker.collector).trace();
        walker.top = width;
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
