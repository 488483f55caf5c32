// Wavefront tracing, for a batch of unrelated rays.
//
// One ray alone spends most of its time on mispredicted branches and on waiting for memory. So this
// keeps many rays in flight, each with a stack of its own. There is a queue for each kind of step:
// test a node, test a leaf, enter an instance, and write the answer. Every ray in a queue takes
// that one step, without a branch, and then joins the queue for its next. The processor overlaps
// the steps of several rays.
//
// Between steps, each ray state is either idle or in exactly one queue. It all runs on one thread.
#if defined(ATRIUM_BVH_WAVEFRONT) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_WAVEFRONT
#undef ATRIUM_BVH_WAVEFRONT
#else
#define ATRIUM_BVH_WAVEFRONT
#endif

#include "tracer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Traces one batch for its closest hits, or for any hit.
template <class Collector, class Answer>
class Wavefront {
public:
    HWY_INLINE Wavefront(const Trees& trees, std::span<const Ray> rays, std::span<Answer> answers)
        : trees_(trees), rays_(rays), answers_(answers)
    {
        for (std::uint32_t i = 0; i < rays_in_flight; ++i) {
            idle_[i] = i * sizeof(RaySlot);
        }
    }

    /// Starts the rays from `first` to `end`. Their answers are written by `finish` at the latest.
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
        while (idle_count_ < rays_in_flight) {
            step_all();
        }
    }

private:
    static constexpr bool wants_closest = std::is_same_v<Collector, toolkit::ClosestContact>;
    /// More rays hide more latency, but all their states must fit in the cache.
    static constexpr std::size_t rays_in_flight = 48;
    /// In entries. A ray that needs a deeper stack is traced alone.
    static constexpr std::size_t stack_size = 64;

    /// A child on a stack is labelled with its tree's level, in the two bits above its index.
    enum Level : std::uint8_t { triangles, parts, objects };
    static constexpr std::uint32_t label_bits = 3 * index_limit;
    /// A sentinel at the bottom of each stack. No child has its three top bits set.
    static constexpr std::uint32_t ray_done = 0xFFFFFFFF;

    static HWY_INLINE std::size_t level_of(std::uint32_t child) { return child / index_limit % 4; }
    static HWY_INLINE std::uint32_t root_at(Level level) { return level * index_limit; }

    struct RayState {
        HWY_INLINE RayState(const Ray& asked, std::size_t number)
            : limit(asked.max_distance), ray(asked), index(number), collector{asked.max_distance}
        {
            Float8(0).store(distances.data());
            children[width - 1] = ray_done;
        }

        /// The top of the stack, after dropping up to eight entries that lie beyond the nearest hit
        /// so far.
        [[nodiscard]] HWY_INLINE std::size_t live_top() const
        {
            if constexpr (wants_closest) {
                const LaneMask live = Float8::load(&distances[top - width]) <= limit;
                return top - width + (std::countl_zero(2 * live + 1) ^ 31);
            }
            return top;
        }

        HWY_INLINE std::uint32_t pop()
        {
            top = live_top() - 1;
            return children[top];
        }

        // What every step needs comes first and together, to touch few cache lines. `nodes` has the
        // tree that the ray is in at each level.
        std::array<const Node*, 3> nodes;
        const TrianglePacket* leaves;
        /// The stack starts at entry eight, so that a whole vector can always be read below its
        /// top.
        std::size_t top = width;
        /// A copy of the collector's limit.
        float limit;
        alignas(64) BoxTest in_world;
        /// These three are for the object that the ray entered last.
        LocalRay local;
        const Instances::Shape* shape;
        toolkit::TriangleRef part;
        toolkit::WorldRay ray;
        std::size_t index;
        Collector collector;
        alignas(64) std::array<std::uint32_t, stack_size> children;
        std::array<float, stack_size> distances;
    };

    /// Storage for a ray's state, which `start` constructs.
    union alignas(64) RaySlot {
        RaySlot() {} // NOLINT(modernize-use-equals-default): that would be deleted.
        RayState state;
        /// It takes an odd number of cache lines, or the same field of every state would compete
        /// for one cache set.
        std::array<std::byte, (sizeof(RayState) / 64 | 1U) * 64> bytes;
    };

    /// Rays by their slots, and the child that each has come to.
    struct RayQueue {
        HWY_INLINE void take(const std::uint32_t* slots_from, const std::uint32_t* children_from,
                             LaneMask chosen)
        {
            list_children(slots_from, chosen, &slots[size]);
            size += list_children(children_from, chosen, &children[size]);
        }

        std::size_t size = 0;
        std::array<std::uint32_t, rays_in_flight + width> slots;
        std::array<std::uint32_t, rays_in_flight + width> children;
    };

    /// A slot is named by its offset in bytes, which saves a multiplication.
    [[nodiscard]] HWY_INLINE RayState& state_at(std::uint32_t slot)
    {
        return reinterpret_cast<RaySlot*>(reinterpret_cast<std::byte*>(slots_.data()) + slot)
            ->state;
    }

    [[nodiscard]] HWY_INLINE RayState& state_in(const RayQueue& queue, std::size_t position)
    {
        return state_at(queue.slots[position]);
    }

    /// Returns `end`.
    HWY_NOINLINE HWY_FLATTEN std::size_t start(std::size_t first, std::size_t end)
    {
        const Object* const only = trees_.only;
        for (std::size_t index = first; index < end; ++index) {
            const std::uint32_t slot = idle_[idle_count_ - 1];
            RayState& state = *new (&state_at(slot)) RayState(rays_[index], index);
            if (!state.ray.valid || (only != nullptr && !sees(state, *only))) {
                answers_[index] = {};
                continue;
            }
            --idle_count_;
            at_nodes_.slots[at_nodes_.size] = slot;
            at_nodes_.children[at_nodes_.size++] =
                only != nullptr ? enter(state, *only) : enter_top(state);
        }
        return end;
    }

    /// Moves each ray of a queue to the queue for its next step, by the kind of child that it has
    /// come to.
    HWY_INLINE void requeue(RayQueue& queue)
    {
        const std::size_t count = std::exchange(queue.size, 0);
        for (std::size_t first = 0; first < count; first += width) {
            const auto slots = simd::load<std::array<std::uint32_t, width>>(&queue.slots[first]);
            const auto children =
                simd::load<std::array<std::uint32_t, width>>(&queue.children[first]);
            const LaneMask used = all_lanes >> (width - std::min(count - first, width));
            const LaneMask not_inner = used & top_bits(children.data());
            const LaneMask instances = not_inner & top_bits<1>(children.data());
            const LaneMask done = instances & top_bits<2>(children.data());
            at_nodes_.take(slots.data(), children.data(), used ^ not_inner);
            at_leaves_.take(slots.data(), children.data(), not_inner ^ instances);
            at_instances_.take(slots.data(), children.data(), instances ^ done);
            done_.size += list_children(slots.data(), done, &done_.slots[done_.size]);
        }
    }

    HWY_NOINLINE void step_all()
    {
        step_nodes();
        step_nodes();
        step_leaves();
        if (at_instances_.size > 0) {
            step_instances();
        }
        write_answers();
    }

    HWY_NOINLINE HWY_FLATTEN void step_nodes()
    {
        const std::size_t count = at_nodes_.size;
        std::array<const Node*, rays_in_flight> nodes;
        std::array<Float8, rays_in_flight> enters;
        std::array<Float8, rays_in_flight> leaves;
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint32_t child = at_nodes_.children[i];
            nodes[i] = prefetch(state_in(at_nodes_, i).nodes[level_of(child)][index_of(child)]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            RayState& state = state_in(at_nodes_, i);
            const std::uint32_t child = at_nodes_.children[i];
            const BoxTest* const boxes =
                level_of(child) == objects ? &state.in_world : &state.local.boxes;
            const SlabHits slab_hits = boxes->broadcast().intersect(nodes[i]->planes, state.limit);
            if constexpr (wants_closest) {
                enters[i] = slab_hits.enter;
                leaves[i] = slab_hits.leave;
                state.top = state.live_top();
            } else {
                const std::size_t top = state.top;
                set_top(state, top + list_children(nodes[i]->children.data(), slab_hits.touched(),
                                                   &state.children[top], child & label_bits));
            }
        }
        for (std::size_t i = 0; wants_closest && i < count; ++i) {
            RayState& state = state_in(at_nodes_, i);
            const std::uint32_t child = at_nodes_.children[i];
            const std::size_t top = state.top;
            set_top(state,
                    top + list_far_to_near(*nodes[i], enters[i], leaves[i], &state.children[top],
                                           &state.distances[top], child & label_bits));
        }
        // This is a loop of its own, since reading what a vector has just written may stall.
        for (std::size_t i = 0; i < count; ++i) {
            RayState& state = state_in(at_nodes_, i);
            at_nodes_.children[i] = state.children[--state.top];
        }
        requeue(at_nodes_);
    }

    /// A ray whose stack has no room for another node's children is finished alone.
    HWY_INLINE void set_top(RayState& state, std::size_t top) const
    {
        state.top = top;
        if (top > stack_size - width) [[unlikely]] {
            trace_single(state);
        }
    }

    HWY_NOINLINE HWY_FLATTEN void step_leaves()
    {
        const std::size_t count = at_leaves_.size;
        std::array<const TrianglePacket*, rays_in_flight> leaves;
        for (std::size_t i = 0; i < count; ++i) {
            leaves[i] = prefetch(state_in(at_leaves_, i).leaves[index_of(at_leaves_.children[i])]);
        }
        // Each entry is a position in the queue, above a mask of the lanes that are still to be
        // tested.
        std::array<std::uint32_t, rays_in_flight * width + 1> near;
        std::size_t near_count = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const LaneMask touched =
                candidate_triangles(*leaves[i], state_in(at_leaves_, i).local.shear);
            near[near_count] = i << width | touched;
            near_count += static_cast<std::size_t>(touched != 0);
        }
        for (std::size_t next = 0; next < near_count; ++next) {
            std::uint32_t entry = near[next];
            RayState& state = state_in(at_leaves_, entry >> width);
            const TrianglePacket& leaf = *leaves[entry >> width];
            if (state.local.intersect(state.ray, state.part, leaf, take_first(entry),
                                      state.collector) == Visit::stop) {
                state.top = width;
                continue;
            }
            state.limit = state.collector.limit;
            near[near_count] = entry;
            near_count += static_cast<std::size_t>((entry & all_lanes) != 0);
        }
        for (std::size_t i = 0; i < count; ++i) {
            at_leaves_.children[i] = state_in(at_leaves_, i).pop();
        }
        requeue(at_leaves_);
    }

    HWY_NOINLINE HWY_FLATTEN void step_instances()
    {
        const std::size_t count = at_instances_.size;
        for (const std::uint32_t instance : std::span(at_instances_.children.data(), count)) {
            if (level_of(instance) == objects) {
                prefetch(trees_.instances.object(index_of(instance)));
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            at_instances_.children[i] =
                enter_instance(state_in(at_instances_, i), at_instances_.children[i]);
        }
        requeue(at_instances_);
    }

    /// This and the other `enter` functions return the ray's next child.
    HWY_INLINE std::uint32_t enter_instance(RayState& state, std::uint32_t instance) const
    {
        if (level_of(instance) == parts) {
            return enter_part(state, index_of(instance));
        }
        const Object& object = trees_.instances.object(index_of(instance));
        return sees(state, object) ? enter(state, object) : state.pop();
    }

    HWY_NOINLINE HWY_FLATTEN void write_answers()
    {
        std::array<const RayState*, rays_in_flight + 1> hitting;
        std::size_t hit_count = 0;
        for (const std::uint32_t slot :
             std::span(done_.slots.data(), std::exchange(done_.size, 0))) {
            const RayState& state = state_at(slot);
            idle_[idle_count_++] = slot;
            if constexpr (wants_closest) {
                toolkit::copy(toolkit::miss, answers_[state.index]);
                hitting[hit_count] = &state;
                hit_count += static_cast<std::size_t>(state.collector.found);
            } else {
                answers_[state.index] = state.collector.found;
            }
        }
        if constexpr (wants_closest) {
            for (const RayState* state : std::span(hitting.data(), hit_count)) {
                state->collector.best.describe(state->ray, answers_[state->index]);
            }
        }
    }

    [[nodiscard]] HWY_INLINE bool sees(const RayState& state, const Object& object) const
    {
        return toolkit::sees(rays_[state.index].layers, rays_[state.index].ignore, object);
    }

    HWY_INLINE std::uint32_t enter_top(RayState& state) const
    {
        set_in_world(state.in_world, state.ray);
        state.nodes[objects] = trees_.top->data();
        return root_at(objects);
    }

    HWY_INLINE std::uint32_t enter(RayState& state, const Object& object) const
    {
        state.local.set(state.ray, object);
        state.part.object = &object;
        state.shape = &trees_.instances.shape(object.id.slot);
        state.nodes[parts] = state.shape->index.nodes.data();
        return state.shape->index.nodes.empty() ? enter_part(state, 0) : root_at(parts);
    }

    static HWY_INLINE std::uint32_t enter_part(RayState& state, std::uint32_t index)
    {
        const Instances::Part& part = *state.shape->parts[index];
        state.part.part = index;
        state.part.mesh = part.mesh.get();
        state.nodes[triangles] = part.tree->nodes.data();
        state.leaves = part.tree->leaves.data();
        return root_at(triangles);
    }

    ATRIUM_COLD HWY_NOINLINE void trace_single(RayState& state) const
    {
        Tracer(trees_, rays_[state.index], state.ray, state.collector).trace();
        state.top = width;
    }

    const Trees& trees_;
    std::span<const Ray> rays_;
    std::span<Answer> answers_;
    RayQueue at_nodes_;
    RayQueue at_leaves_;
    RayQueue at_instances_;
    RayQueue done_;
    std::size_t idle_count_ = rays_in_flight;
    std::array<std::uint32_t, rays_in_flight> idle_;
    std::array<RaySlot, rays_in_flight> slots_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
