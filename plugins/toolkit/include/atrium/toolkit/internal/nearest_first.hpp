#pragma once

// Depth-first search of a tree of boxes, which enters the nearest child first, and skips those that
// are beyond a limit that has shrunk since they were found. A `Test` is a SlabTest or a BallTest.

#include <utility>

#include <atrium/toolkit/internal/four_boxes.hpp>

namespace atrium::toolkit {

/// The children that are still to be entered.
template <std::size_t capacity>
class NearestFirst {
public:
    /// Those that are pushed from here on are sorted among themselves, above all earlier ones.
    void start_siblings() { first_sibling_ = count_; }

    [[nodiscard]] bool is_full() const { return count_ == capacity; }

    /// Of siblings at one distance, the highest `child` is entered first.
    void push(std::uint32_t child, float distance)
    {
        ATRIUM_ASSERT(!is_full() && !std::signbit(distance));
        std::uint64_t nearest =
            std::uint64_t{std::bit_cast<std::uint32_t>(distance)} << 32U | ~child;
        // Which is the nearer cannot be predicted, so this sorts without a branch on it.
        for (unsigned at = first_sibling_; at < count_; ++at) {
            const std::uint64_t other = entries_[at];
            const std::uint64_t lower = other < nearest ? other : nearest;
            entries_[at] = other ^ nearest ^ lower;
            nearest = lower;
        }
        entries_[count_++] = nearest;
    }

    /// Takes the next child that is within `limit`. Returns false if there is none.
    [[nodiscard]] bool pop(float limit, std::uint32_t& child)
    {
        while (count_ > 0) {
            const std::uint64_t entry = entries_[--count_];
            if (std::bit_cast<float>(static_cast<std::uint32_t>(entry >> 32U)) <= limit) {
                child = ~static_cast<std::uint32_t>(entry);
                return true;
            }
        }
        return false;
    }

private:
    unsigned count_ = 0;
    unsigned first_sibling_ = 0;
    /// Each has the bits of a distance above those of a child, and so sorts by the distance.
    std::array<std::uint64_t, capacity> entries_;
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
    using Stack = NearestFirst<stack_size>;

    [[nodiscard]] const Tree& tree() const { return static_cast<const Tree&>(*this); }

    template <class Test>
    ATRIUM_FLATTEN ATRIUM_NOINLINE Visit search(std::uint32_t child, Test& test, const Probe& probe,
                                                SlotVisitor visitor) const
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
    Visit push_children(std::uint32_t node, Stack& stack, Test& test, const Probe& probe,
                        SlotVisitor visitor) const
    {
        count_node(probe);
        // A ball starts with no limit, and searching a far object then is slow. So its stack is
        // sorted as a whole, which makes the search best first.
        if constexpr (!std::is_same_v<Test, BallTest>) {
            stack.start_siblings();
        }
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
        tree().for_each_child(node, [&](const Box& box, std::uint32_t child) {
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
