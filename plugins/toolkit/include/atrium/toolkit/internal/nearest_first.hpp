#pragma once

// Depth-first search of a tree of boxes, which enters the nearest child first, and skips those that
// are beyond a limit that has shrunk since they were found. A `Test` is a SlabTest or a BallTest.

#include <utility>

#include <atrium/toolkit/internal/four_boxes.hpp>

namespace atrium::toolkit {

/// The children that are still to be entered.
template <class Child, std::size_t capacity>
class NearestFirst {
public:
    /// Those that are pushed from here on are sorted among themselves, above all earlier ones.
    void start_siblings() { first_sibling_ = count_; }

    [[nodiscard]] bool is_full() const { return count_ == capacity; }

    void push(const Child& child, float distance)
    {
        ATRIUM_ASSERT(!is_full());
        std::size_t at = count_++;
        for (; at > first_sibling_ && entries_[at - 1].distance < distance; --at) {
            entries_[at] = entries_[at - 1];
        }
        entries_[at] = {child, distance};
    }

    /// Takes the next child that is within `limit`. Returns false if there is none.
    [[nodiscard]] bool pop(float limit, Child& child)
    {
        while (count_ > 0) {
            if (entries_[--count_].distance <= limit) {
                child = entries_[count_].child;
                return true;
            }
        }
        return false;
    }

private:
    struct Entry {
        Child child;
        float distance;
    };

    std::size_t count_ = 0;
    std::size_t first_sibling_ = 0;
    std::array<Entry, capacity> entries_;
};

/// Calls `reach(lane, distance)` for each of the boxes that passes the test, and that `probe`
/// wants.
template <class Test, class Reach>
void for_each_reached(const FourBoxes& boxes, const Test& test, const Probe& probe,
                      const Reach& reach)
{
    const FourHits hits = test(boxes);
    for (unsigned lanes = hits.lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        if (probe.wanted == nullptr || (*probe.wanted)(boxes.box(lane))) {
            reach(lane, hits.distances[lane]);
        }
    }
}

/// Gives the searches that TwoLevel wants to the view of a tree over objects. `Tree` derives from
/// this, and has:
/// - `root()`, which returns a child, or `no_child` if the tree is empty;
/// - `for_each_child(node, offer)`, which calls `offer(box, child)` with boxes that the tree holds.
///
/// A child is the index of a node, or an object's slot with `object_bit` set.
template <class Tree>
class ObjectSearches {
public:
    using SlotVisitor = FunctionRef<Visit(std::uint32_t slot)>;

    static constexpr std::uint32_t object_bit = 1U << 31U;
    static constexpr std::uint32_t no_child = 0xFFFFFFFF;

    Visit visit(const Probe& probe, SlotVisitor visitor) const
    {
        SlabTest test(probe);
        return search(tree().root(), test, probe, visitor);
    }

    Visit visit_nearest(const Vec3& point, const float& radius, SlotVisitor visitor) const
    {
        BallTest test(point, radius);
        return search(tree().root(), test, Probe(), visitor);
    }

private:
    friend Tree;
    ObjectSearches() = default;

    /// In children. These trees have no limit on their depth, so a search that fills its stack goes
    /// on by recursion.
    static constexpr std::size_t stack_size = 64;
    using Stack = NearestFirst<std::uint32_t, stack_size>;

    [[nodiscard]] const Tree& tree() const { return static_cast<const Tree&>(*this); }

    template <class Test>
    Visit search(std::uint32_t child, Test& test, const Probe& probe, SlotVisitor visitor) const
    {
        Stack stack;
        for (bool goes_on = child != no_child; goes_on; goes_on = stack.pop(test.limit(), child)) {
            const bool is_object = (child & object_bit) != 0;
            if ((is_object ? visitor(child ^ object_bit)
                           : push_children(child, stack, test, probe, visitor)) == Visit::stop) {
                return Visit::stop;
            }
            if (is_object) {
                test.refresh();
            }
        }
        return Visit::more;
    }

    template <class Test>
    ATRIUM_ALWAYS_INLINE inline Visit push_children(std::uint32_t node, Stack& stack, Test& test,
                                                    const Probe& probe, SlotVisitor visitor) const
    {
        count_node(probe);
        stack.start_siblings();
        Visit state = Visit::more;
        std::array<const Box*, 4> boxes;
        std::array<std::uint32_t, 4> children;
        std::size_t count = 0;
        const auto push = [&](int lane, float distance) {
            if (!stack.is_full()) [[likely]] {
                stack.push(children[lane], distance);
            } else if (state == Visit::more) {
                state = search(children[lane], test, probe, visitor);
            }
        };
        const auto test_gathered = [&] {
            for_each_reached(FourBoxes(boxes, std::exchange(count, 0)), test, probe, push);
        };
        tree().for_each_child(node, [&](const Box& box, std::uint32_t child) ATRIUM_INLINE_LAMBDA {
            if (count == boxes.size()) {
                test_gathered();
            }
            boxes[count] = &box;
            children[count++] = child;
        });
        if (count > 0) {
            test_gathered();
        }
        return state;
    }
};

} // namespace atrium::toolkit
