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
/// each ray in turn takes one step, which has no branch, and then joins the queue for its next kind
/// of step. The processor overlaps the steps of several rays.
template <class Collector, class Answer>
class Wavefront {
public:
    HWY_INLINE Wavefront(const Trees& trees, std::span<const Ray> rays, std::span<Answer> answers)
        : trees_(trees), rays_(rays), answers_(answers)
    {
        for (Slot& slot : slots_) {
            idle_.push(&slot.walker, true);
        }
    }

    /// Its answer is written by `finish` at the latest.
    HWY_INLINE void add(std::size_t index)
    {
        while (idle_.size == 0) {
            step_all();
        }
        const toolkit::WorldRay ray(rays_[index]);
        const Object* const only = trees_.only;
        if (!ray.valid || (only != nullptr && !sees(index, *only))) {
            answers_[index] = {};
            return;
        }
        Walker& walker = *new (idle_.walkers[--idle_.size]) Walker(ray, rays_[index], index);
        if (only != nullptr) {
            enter(walker, *only);
        } else {
            walker.boxes = walker.boxes_at_top = world_boxes(ray);
            walker.nodes = trees_.top->data();
        }
        at_nodes_.push(&walker, true);
    }

    HWY_INLINE void finish()
    {
        while (idle_.size < crew) {
            step_all();
        }
    }

private:
    static constexpr bool wants_closest = std::is_same_v<Collector, toolkit::ClosestContact>;
    static constexpr std::size_t crew = 48;
    /// A ray that needs more is traced alone.
    static constexpr std::size_t stack_size = 64;

    // Marks on a stack, which read as portals.
    static constexpr std::uint32_t part_done = ~0U;
    static constexpr std::uint32_t object_done = ~1U;
    static constexpr std::uint32_t ray_done = ~2U;

    struct Walker {
        HWY_INLINE Walker(const toolkit::WorldRay& world, const Ray& asked, std::size_t number)
            : collector{asked.max_distance}, ray(world), index(number)
        {
            Eight(0).store(distances.data());
            children[width - 1] = ray_done;
        }

        HWY_INLINE void push(std::uint32_t mark)
        {
            distances[top] = 0;
            children[top++] = mark;
        }

        /// Forgets up to eight entries that lie beyond a hit that was found since their push.
        [[nodiscard]] HWY_INLINE std::size_t live_top() const
        {
            if constexpr (wants_closest) {
                const LaneSet live = Eight::load(&distances[top - width]) <= collector.limit;
                return top - std::countl_zero(live << 24U | 1U << 23U);
            }
            return top;
        }

        BoxTest boxes;
        const Node* nodes;
        std::uint32_t current = 0;
        /// Below the first are eight entries, so that a vector can be read there.
        std::uint32_t top = width;
        const Leaf* leaves;
        LaneSet near;
        Collector collector;
        toolkit::ShearedRay local;
        toolkit::WorldRay ray;
        toolkit::TriangleRef part;
        /// Null at the top level.
        const Instances::Shape* shape = nullptr;
        std::size_t index;
        BoxTest boxes_at_top;
        std::array<float, stack_size> distances;
        std::array<std::uint32_t, stack_size> children;
    };

    /// Room for a walker, which `add` makes.
    union alignas(64) Slot {
        Slot() {} // NOLINT(modernize-use-equals-default): that would be deleted.
        Walker walker;
    };

    template <std::size_t capacity>
    struct Queue {
        HWY_INLINE void push(Walker* walker, bool wanted)
        {
            walkers[size] = walker;
            size += static_cast<std::size_t>(wanted);
        }

        std::size_t size = 0;
        std::array<Walker*, capacity + 1> walkers;
    };

    /// Has each walker of a queue choose its next child by `step`, and queues it for that.
    template <class Step>
    HWY_INLINE void advance(Queue<crew>& queue, const Step& step)
    {
        const std::span waiting(queue.walkers.data(), std::exchange(queue.size, 0));
        // In registers.
        Walker** nodes = at_nodes_.walkers.data() + at_nodes_.size;
        Walker** leaves = at_leaves_.walkers.data() + at_leaves_.size;
        Walker** portals = at_portals_.walkers.data() + at_portals_.size;
        Walker** done = done_.walkers.data() + done_.size;
        for (Walker* walker : waiting) {
            const std::uint32_t child = walker->current = step(*walker);
            *nodes = *leaves = *portals = *done = walker;
            const auto inner = static_cast<std::size_t>(!is_leaf(child));
            const auto plain = static_cast<std::size_t>(child < portal_bits);
            const auto ended = static_cast<std::size_t>(child == ray_done);
            nodes += inner;
            leaves += plain - inner;
            portals += 1 - plain - ended;
            done += ended;
        }
        at_nodes_.size = nodes - at_nodes_.walkers.data();
        at_leaves_.size = leaves - at_leaves_.walkers.data();
        at_portals_.size = portals - at_portals_.walkers.data();
        done_.size = done - done_.walkers.data();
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
        advance(at_nodes_, [&](Walker& walker) HWY_ATTR {
            const Node& node = walker.nodes[walker.current];
            const Passage passage =
                walker.boxes.spread().through(node.planes, walker.collector.limit);
            std::size_t top = walker.live_top();
            if (top > stack_size - width - 2) [[unlikely]] {
                return trace_alone(walker);
            }
            if constexpr (wants_closest) {
                top += list_far_to_near(node, passage.enter, passage.leave, &walker.children[top],
                                        &walker.distances[top]);
            } else {
                top += list_children(node, passage.touched(), &walker.children[top]);
            }
            walker.top = top - 1;
            return walker.children[top - 1];
        });
    }

    HWY_NOINLINE HWY_FLATTEN void step_leaves()
    {
        Queue<crew * width> touching;
        for (Walker* walker : std::span(at_leaves_.walkers.data(), at_leaves_.size)) {
            walker->near = near_line(walker->leaves[index_of(walker->current)], walker->local);
            touching.push(walker, walker->near != 0);
        }
        for (std::size_t i = 0; i < touching.size; ++i) {
            Walker& walker = *touching.walkers[i];
            if (offer(walker.ray, walker.local, walker.part,
                      walker.leaves[index_of(walker.current)], take_first(walker.near),
                      walker.collector) == Visit::stop) {
                walker.near = 0;
                walker.top = width;
            }
            touching.push(&walker, walker.near != 0);
        }
        advance(at_leaves_, [](Walker& walker) HWY_ATTR { return pop(walker); });
    }

    HWY_NOINLINE HWY_FLATTEN void step_portals()
    {
        advance(at_portals_, [&](Walker& walker) HWY_ATTR {
            if (walker.current == object_done) {
                walker.shape = nullptr;
                walker.boxes = walker.boxes_at_top;
                walker.nodes = trees_.top->data();
                return pop(walker);
            }
            if (walker.current == part_done) {
                walker.nodes = walker.shape->index.nodes.data();
                return pop(walker);
            }
            if (walker.shape != nullptr) {
                walker.push(part_done);
                enter_part(walker, index_of(walker.current));
                return 0U;
            }
            const Object& object = trees_.instances.object(index_of(walker.current));
            if (!sees(walker.index, object)) {
                return pop(walker);
            }
            walker.push(object_done);
            enter(walker, object);
            return 0U;
        });
    }

    HWY_NOINLINE HWY_FLATTEN void write_answers()
    {
        Queue<crew> hitting;
        for (Walker* walker : std::span(done_.walkers.data(), std::exchange(done_.size, 0))) {
            idle_.push(walker, true);
            if constexpr (wants_closest) {
                answers_[walker->index] = {};
                hitting.push(walker, walker->collector.best.has_value());
            } else {
                answers_[walker->index] = walker->collector.found;
            }
        }
        if constexpr (wants_closest) {
            for (const Walker* walker : std::span(hitting.walkers.data(), hitting.size)) {
                answers_[walker->index] = walker->collector.best->describe(walker->ray);
            }
        }
    }

    static HWY_INLINE std::uint32_t pop(Walker& walker)
    {
        walker.top = walker.live_top() - 1;
        return walker.children[walker.top];
    }

    [[nodiscard]] HWY_INLINE bool sees(std::size_t index, const Object& object) const
    {
        return toolkit::sees(rays_[index].layers, rays_[index].ignore, object);
    }

    HWY_INLINE void enter(Walker& walker, const Object& object) const
    {
        const LocalRay local(walker.ray, object);
        walker.local = local.sheared;
        walker.boxes = local.boxes;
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
    Queue<crew> at_nodes_;
    Queue<crew> at_leaves_;
    Queue<crew> at_portals_;
    Queue<crew> done_;
    Queue<crew> idle_;
    std::array<Slot, crew> slots_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
