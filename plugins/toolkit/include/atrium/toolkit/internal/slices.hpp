#pragma once

#include <algorithm>

#include <atrium/container.hpp>

namespace atrium::toolkit {

/// Calls `work(first, end)` for slices of about `size` that cover 0 to `count`, on any threads.
/// Too little for two slices is one call on the caller's.
template <class Work>
void share_slices(Workers& workers, std::size_t count, std::size_t size, const Work& work)
{
    if (count < 2 * size || workers.count() == 1) {
        work(0, count);
        return;
    }
    workers.share((count + size - 1) / size, [&](std::size_t slice) {
        work(slice * size, std::min(count, (slice + 1) * size));
    });
}

/// Answers a batch of rays by `trace(rays, answers)`, on any threads if it is large.
template <class Question, class Answer, class Trace>
void share_batch(Workers& workers, std::span<const Question> rays, std::span<Answer> answers,
                 const Trace& trace)
{
    share_slices(workers, rays.size(), 1024, [&](std::size_t first, std::size_t end) {
        trace(rays.subspan(first, end - first), answers.subspan(first, end - first));
    });
}

} // namespace atrium::toolkit
