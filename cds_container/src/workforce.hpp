#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atrium/container.hpp>

namespace atrium::cds {

class Workforce final : public Workers {
public:
    /// Counting the caller's; 0 for as many as there are cores.
    explicit Workforce(int threads)
        : threads_(can_use_tbb ? threads : 1),
          arena_(threads_ > 0 ? threads_ : tbb::task_arena::automatic)
    {
    }

    [[nodiscard]] int count() const override { return arena_.max_concurrency(); }
    void share(std::size_t jobs, FunctionRef<void(std::size_t)> job) override
    {
        share(jobs, true, job);
    }

    /// Waking threads takes longer than light jobs do, so the caller does those alone.
    void share(std::size_t jobs, bool heavy, FunctionRef<void(std::size_t)> job)
    {
        if (heavy && jobs > 1 && threads_ != 1) {
            // Isolated, so that the writer never takes up a store's job while it waits for its own.
            arena_.execute([&] {
                tbb::this_task_arena::isolate(
                    [&] { tbb::parallel_for(std::size_t{0}, jobs, job); });
            });
            return;
        }
        for (std::size_t i = 0; i < jobs; ++i) {
            job(i);
        }
    }

private:
#ifdef __SANITIZE_THREAD__
    /// ThreadSanitizer cannot see into a oneTBB that was built without it.
    static constexpr bool can_use_tbb = false;
#else
    static constexpr bool can_use_tbb = true;
#endif

    int threads_;
    tbb::task_arena arena_;
};

} // namespace atrium::cds
