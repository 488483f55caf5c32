#pragma once

#include <array>
#include <atomic>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::simulation {

/// Passes the newest of a series of values from one thread to another, and neither ever waits.
///
/// At any time one buffer is the writer's, one is the reader's, and one lies between them. Each
/// side trades its own for the middle one in a single atomic exchange, so the three indices are
/// always different. A value that is not fetched in time is overwritten.
template <class Value>
class TripleBuffer {
public:
    /// The writer's buffer. It holds some old value, whose memory can be reused.
    [[nodiscard]] Value& back() { return buffers_[back_]; }

    /// Hands the writer's buffer over.
    void publish()
    {
        const unsigned previous = middle_.exchange(back_ | unread, std::memory_order_acq_rel);
        ATRIUM_ASSERT((previous & ~unread) != back_);
        back_ = previous & ~unread;
    }

    /// For the reader. If a value has been published since the last call, swaps it into `value`.
    /// What `value` held goes back to the writer, so the reader neither allocates nor frees.
    bool fetch(Value& value) noexcept
    {
        if ((middle_.load(std::memory_order_relaxed) & unread) == 0) {
            return false;
        }
        const unsigned previous = middle_.exchange(front_, std::memory_order_acq_rel);
        ATRIUM_ASSERT((previous & ~unread) != front_);
        front_ = previous & ~unread;
        std::swap(value, buffers_[front_]);
        return true;
    }

private:
    /// A flag in `middle_`, above the bits of the index.
    static constexpr unsigned unread = 4;

    std::array<Value, 3> buffers_{};
    unsigned back_ = 0;
    std::atomic<unsigned> middle_ = 1;
    unsigned front_ = 2;
};

} // namespace atrium::sound::simulation
