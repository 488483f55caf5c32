#pragma once

#include <array>
#include <cstdint>

#include <atrium/frame.hpp>

namespace atrium::sound::acoustics {

/// Where the latest edits were, so that a measurement can be kept until one comes near it. Noting
/// an edit costs the same however many measurements there are.
class EditLog {
public:
    /// A point in the sequence of edits. Nothing is known about the time since 0.
    using Mark = std::uint64_t;

    void note(const Frame& earlier, const Frame& frame)
    {
        frame.for_each_change(earlier, [&](const Object* before, const Object* after) {
            for (const Object* object : {before, after}) {
                if (object != nullptr) {
                    boxes_[end_++ % capacity] = object->bounds;
                }
            }
        });
    }

    /// Whether an edit since `mark` may have touched `region`. It moves the mark up to now.
    [[nodiscard]] bool touches_since(Mark& mark, const Box& region) const
    {
        bool touches = end_ - mark > capacity;
        for (; !touches && mark < end_; ++mark) {
            touches = boxes_[mark % capacity].intersects(region);
        }
        mark = end_;
        return touches;
    }

private:
    /// Testing more boxes than this would take as long as measuring again.
    static constexpr Mark capacity = 512;

    std::array<Box, capacity> boxes_;
    Mark end_ = capacity + 1;
};

} // namespace atrium::sound::acoustics
