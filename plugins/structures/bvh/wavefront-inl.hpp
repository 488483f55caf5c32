// Wavefront tracing, for a batch of unrelated rays.
//
// One ray alone spends most of its time on mispredicted branches and on waiting for memory. So this
// keeps many rays in flight, each with a stack of its own. There is a queue for each kind of step:
// test a node of a mesh, or one of an upper level; test a leaf; enter an instance; and write the
// answer. Every ray in a queue takes that one step, without a branch, and then joins the queue for
// its next. The processor overlaps the steps of several rays.
//
// Between steps, each ray state is either idle or in exactly one queue. It all runs on one thread.
#if defined(ATRIUM_BVH_WAVEFRONT) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_WAVEFRONT
#undef ATRIUM_BVH_WAVEFRONT
#else
#define ATRIUM_BVH_WAVEFRONT
#endif

#include "children-inl.hpp"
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
    static constexpr bool wants_closest = Winner<Collector>::wants_closest;
    /// More rays hide more latency, but all their states must fit in the cache.
    static constexpr std::size_t rays_in_flight = 48;
    /// In entries. A ray that needs a deeper stack is traced alone.
    static constexpr std::size_t stack_size = 64;

    // Below leaf_bit, a child on a stack has bits that say which level it is in. The two upper
    // levels' leaves are instances, which have the first of them already.
    static constexpr std::uint32_t upper_bit = instance_bits ^ leaf_bit;
    static constexpr std::uint32_t top_level_bit = index_limit;
    /// A sentinel at the bottom of each stack. No child has its three top bits set.
    static constexpr std::uint32_t ray_done = 0xFFFFFFFF;

    struct RayState {
        HWY_INLINE RayState(const Ray& asked, std::size_t number)
            : limit(asked.max_distance), index(number), winner(asked)
        {
            children[0] = ray_done;
            keys[0] = 0;
        }

        HWY_INLINE std::uint32_t pop() { return children[--top]; }

        // What every step needs comes first and together, to touch few cache lines.
        const Node* nodes;
        const TrianglePacket* leaves;
        std::size_t top = 1;
        /// A copy of the winner's limit.
        float limit;
        /// These three are for the object that the ray entered last.
        LocalRay local;
        PartRef part;
        const Instances::Shape* shape;
        std::size_t index;
        Winner<Collector> winner;
        BoxTest in_world;
        alignas(64) std::array<std::uint32_t, stack_size> children;
        /// Each child's key from TouchedChildren, if the closest hit is wanted.
        std::array<std::uint32_t, stack_size> keys;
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
        /// Appends the chosen ones of eight rays of another queue.
        HWY_INLINE void take(const RayQueue& from, std::size_t first, LaneMask chosen,
                             std::size_t& end)
        {
            list_children(&from.slots[first], chosen, &slots[end]);
            end += list_children(&from.children[first], chosen, &children[end]);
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
        const Instances::Shape* const shape =
            only != nullptr ? &trees_.instances.shape(only->id.slot) : nullptr;
        RayQueue& queue =
            only != nullptr && shape->index.nodes.empty() ? at_nodes_ : at_upper_nodes_;
        std::size_t size = queue.size;
        std::size_t idle = idle_count_;
        for (std::size_t index = first; index < end; ++index) {
            const std::uint32_t slot = idle_[idle - 1];
            const Ray& ray = rays_[index];
            RayState& state = *new (&state_at(slot)) RayState(ray, index);
            if (!state.winner.ray.valid ||
                (only != nullptr && !toolkit::sees(ray.layers, ray.ignore, *only))) [[unlikely]] {
                answers_[index] = {};
                continue;
            }
            --idle;
            const std::uint32_t root =
                only != nullptr ? enter(state, *only, *shape) : enter_top(state);
            queue.slots[size] = slot;
            queue.children[size++] = root;
        }
        queue.size = size;
        idle_count_ = idle;
        return end;
    }

    /// Moves each ray of a queue to the queue for its next step, by the kind of child that it has
    /// come to.
    HWY_NOINLINE HWY_FLATTEN void requeue(RayQueue& queue)
    {
        const std::size_t count = std::exchange(queue.size, 0);
        std::size_t nodes = at_nodes_.size;
        std::size_t leaves = at_leaves_.size;
        std::size_t done = done_.size;
        for (std::size_t first = 0; first < count; first += width) {
            const std::uint32_t* const children = &stepped_.children[first];
            const LaneMask used = first_lanes(count - first);
            const LaneMask ends = top_bits(children);
            const LaneMask lower = used & ~top_bits<1>(children);
            const LaneMask finished = used & top_bits<2>(children);
            at_nodes_.take(stepped_, first, lower & ~ends, nodes);
            at_leaves_.take(stepped_, first, lower & ends, leaves);
            done += list_children(&stepped_.slots[first], finished, &done_.slots[done]);
            if (const LaneMask upper = used ^ lower ^ finished; upper != 0) {
                at_upper_nodes_.take(stepped_, first, upper & ~ends, at_upper_nodes_.size);
                at_instances_.take(stepped_, first, upper & ends, at_instances_.size);
            }
        }
        at_nodes_.size = nodes;
        at_leaves_.size = leaves;
        done_.size = done;
    }

    HWY_NOINLINE void step_all()
    {
        // A ray tests about twice as many nodes as leaves.
        for (int i = 0; i < 2 && at_upper_nodes_.size > 0; ++i) {
            step_upper_nodes();
        }
        if (at_instances_.size > 0) {
            step_instances();
        }
        step_nodes();
        step_nodes();
        step_leaves();
        write_answers();
    }

    HWY_NOINLINE HWY_FLATTEN void step_nodes()
    {
        const std::size_t count = at_nodes_.size;
        std::array<const Node*, rays_in_flight> nodes;
        for (std::size_t i = 0; i < count; ++i) {
            nodes[i] = prefetch(state_in(at_nodes_, i).nodes[at_nodes_.children[i]]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            RayState& state = state_at(stepped_.slots[i] = at_nodes_.slots[i]);
            stepped_.children[i] = descend(state, *nodes[i], state.local.boxes, 0);
        }
        requeue(at_nodes_);
    }

    HWY_NOINLINE HWY_FLATTEN void step_upper_nodes()
    {
        const std::size_t count = at_upper_nodes_.size;
        const Node* const top_level = trees_.top->data();
        for (std::size_t i = 0; i < count; ++i) {
            RayState& state = state_at(stepped_.slots[i] = at_upper_nodes_.slots[i]);
            const std::uint32_t child = at_upper_nodes_.children[i];
            const bool is_top = (child & top_level_bit) != 0;
            const Node* const nodes = is_top ? top_level : state.shape->index.nodes.data();
            stepped_.children[i] =
                descend(state, nodes[index_of(child)], is_top ? state.in_world : state.local.boxes,
                        child & (upper_bit | top_level_bit));
        }
        requeue(at_upper_nodes_);
    }

    /// Tests a node, and returns the ray's next child. `label` has the bits of the node's level.
    HWY_INLINE std::uint32_t descend(RayState& state, const Node& node, const BoxTest& boxes,
                                     std::uint32_t label) const
    {
        const SlabHits slab_hits = boxes.intersect(node.planes, state.limit);
        std::size_t top = state.top;
        std::uint32_t next = 0;
        if constexpr (wants_closest) {
            const TouchedChildren touched(slab_hits);
            // It is -1 if no child is touched, which pops one without a branch.
            const auto none = static_cast<std::int32_t>(touched.nearest) >> 31;
            const std::uint32_t nearest = node.children[touched.nearest_lane()] | label;
            next = nearest ^ ((nearest ^ state.children[top - 1]) & none);
            list_children(node.children.data(), touched.others, &state.children[top], label);
            top += list_children(touched.keys.data(), touched.others, &state.keys[top]) + none;
        } else {
            top += list_children(node.children.data(), slab_hits.touched(), &state.children[top],
                                 label);
            next = state.children[--top];
        }
        state.top = top;
        // A ray whose stack has no room for another node's children is finished alone.
        return top > stack_size - width ? trace_single(state) : next;
    }

    HWY_NOINLINE HWY_FLATTEN void step_leaves()
    {
        const std::size_t count = at_leaves_.size;
        std::array<const TrianglePacket*, rays_in_flight> leaves;
        for (std::size_t i = 0; i < count; ++i) {
            leaves[i] = prefetch(state_in(at_leaves_, i).leaves[index_of(at_leaves_.children[i])]);
        }
        std::array<Crossings, rays_in_flight> crossings;
        // Each entry is a position in the queue, above a mask of the lanes that are still to be
        // offered.
        std::array<std::uint32_t, rays_in_flight * width + 1> near;
        std::size_t near_count = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const RayState& state = state_in(at_leaves_, i);
            state.local.cross(*leaves[i], state.limit, crossings[i]);
            near[near_count] = i << width | crossings[i].possible;
            near_count += static_cast<std::size_t>(crossings[i].possible != 0);
        }
        const std::size_t met = near_count;
        for (std::size_t next = 0; next < near_count; ++next) {
            std::uint32_t entry = near[next];
            const std::size_t i = entry >> width;
            RayState& state = state_in(at_leaves_, i);
            if (state.winner.offer(state.local, state.part, *leaves[i], crossings[i],
                                   take_first(entry)) == Visit::stop) {
                state.top = 1;
                continue;
            }
            near[near_count] = entry;
            near_count += static_cast<std::size_t>((entry & all_lanes) != 0);
        }
        for (std::size_t next = 0; wants_closest && next < met; ++next) {
            RayState& state = state_in(at_leaves_, near[next] >> width);
            state.limit = state.winner.limit;
            state.top =
                keep_within(state.children.data(), state.keys.data(), state.top, state.limit);
        }
        for (std::size_t i = 0; i < count; ++i) {
            stepped_.children[i] = state_at(stepped_.slots[i] = at_leaves_.slots[i]).pop();
        }
        requeue(at_leaves_);
    }

    HWY_NOINLINE HWY_FLATTEN void step_instances()
    {
        const std::size_t count = at_instances_.size;
        for (const std::uint32_t instance : std::span(at_instances_.children.data(), count)) {
            if ((instance & top_level_bit) != 0) {
                prefetch(trees_.instances.object(index_of(instance)));
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            RayState& state = state_at(stepped_.slots[i] = at_instances_.slots[i]);
            stepped_.children[i] = enter_instance(state, at_instances_.children[i]);
        }
        requeue(at_instances_);
    }

    /// This and the other `enter` functions return the ray's next child.
    HWY_INLINE std::uint32_t enter_instance(RayState& state, std::uint32_t instance) const
    {
        const std::uint32_t index = index_of(instance);
        if ((instance & top_level_bit) == 0) {
            return enter_part(state, *state.shape, index);
        }
        const Object& object = trees_.instances.object(index);
        const Ray& ray = rays_[state.index];
        return toolkit::sees(ray.layers, ray.ignore, object)
                   ? enter(state, object, trees_.instances.shape(index))
                   : state.pop();
    }

    HWY_NOINLINE HWY_FLATTEN void write_answers()
    {
        std::array<RayState*, rays_in_flight + 1> led;
        std::size_t led_count = 0;
        std::size_t idle = idle_count_;
        for (const std::uint32_t slot :
             std::span(done_.slots.data(), std::exchange(done_.size, 0))) {
            RayState& state = state_at(slot);
            idle_[idle++] = slot;
            if constexpr (wants_closest) {
                // Few rays have a contact yet, so this most often writes a miss.
                state.winner.collector.answer(state.winner.ray, answers_[state.index]);
                led[led_count] = &state;
                led_count += static_cast<std::size_t>(state.winner.has_leader());
            } else {
                answers_[state.index] = state.winner.collector.found;
            }
        }
        idle_count_ = idle;
        if constexpr (wants_closest) {
            answer_leaders({led.data(), led_count});
        }
    }

    HWY_INLINE void answer_leaders(std::span<RayState* const> states)
    {
        std::array<Candidate, rays_in_flight> leaders;
        for (std::size_t i = 0; i < states.size(); ++i) {
            leaders[i] = states[i]->winner.leader(states[i]->local, states[i]->part.object);
        }
        constexpr std::size_t four = FourContacts::size;
        static_assert(rays_in_flight % four == 0);
        std::array<FourContacts, rays_in_flight / four> contacts;
        for (std::size_t first = 0; first < states.size(); first += four) {
            contacts[first / four].find([&](std::size_t i) HWY_ATTR {
                return leaders[std::min(first + i, states.size() - 1)];
            });
        }
        for (std::size_t i = 0; i < states.size(); ++i) {
            states[i]->winner.answer(contacts[i / four][i % four], answers_[states[i]->index]);
        }
    }

    static HWY_INLINE std::uint32_t enter_top(RayState& state)
    {
        set_in_world(state.in_world, state.winner.ray);
        return upper_bit | top_level_bit;
    }

    static HWY_INLINE std::uint32_t enter(RayState& state, const Object& object,
                                          const Instances::Shape& shape)
    {
        state.local.set(state.winner.ray, object);
        state.part.object = &object;
        state.shape = &shape;
        return shape.index.nodes.empty() ? enter_part(state, shape, 0) : upper_bit;
    }

    static HWY_INLINE std::uint32_t enter_part(RayState& state, const Instances::Shape& shape,
                                               std::uint32_t index)
    {
        const Instances::Part& part = *shape.parts[index];
        state.part.index = index;
        state.part.mesh = part.mesh.get();
        state.nodes = part.tree->nodes.data();
        state.leaves = part.tree->leaves.data();
        return 0;
    }

    ATRIUM_COLD HWY_NOINLINE std::uint32_t trace_single(RayState& state) const
    {
        Tracer(trees_, rays_[state.index], state.winner).trace();
        // The leader may be in an object that `local` was never set for.
        state.part.object = nullptr;
        return ray_done;
    }

    const Trees& trees_;
    std::span<const Ray> rays_;
    std::span<Answer> answers_;
    /// For nodes over triangles, and for those over objects or parts.
    RayQueue at_nodes_;
    RayQueue at_upper_nodes_;
    RayQueue at_leaves_;
    RayQueue at_instances_;
    RayQueue done_;
    /// The rays that have just taken a step, in the order of their queue.
    RayQueue stepped_;
    std::size_t idle_count_ = rays_in_flight;
    std::array<std::uint32_t, rays_in_flight> idle_;
    std::array<RaySlot, rays_in_flight> slots_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
