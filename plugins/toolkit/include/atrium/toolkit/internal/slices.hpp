#pragma once

#include <algorithm>

#include <atrium/container.hpp>

namespace atrium::toolkit {

/// A parallel loop. It calls `work(first, end)`, on any threads, for slices of about `size` that
/// cover 0 to `count`. If there is too little for two slices, it makes one call on the caller's
/// thread.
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

/// Answers a batch of rays by `trace(rays, answers)`. A large batch is shared among threads, in
/// slices of 1,024 rays, which take long enough to be worth waking a thread for.
template <class Question, class Answer, class Trace>
void share_batch(Workers& workers, std::span<const Question> rays, std::span<Answer> answers,
                 const Trace& trace)
{
    share_slices(workers, rays.size(), 1024, [&](std::size_t first, std::size_t end) {
        trace(rays.subspan(first, end - first), answers.subspan(first, end - first));
    });
}

} // namespace atrium::toolkit
