#pragma once

#include <future>
#include <utility>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atrium/container.hpp>

namespace atrium::cds {

/// A world's thread pool: a oneTBB task arena of its own, which the writer, the store workers and
/// large batches of queries share. Any thread may use it.
class Workforce final : public Workers {
public:
    /// `threads` counts the caller's. With 0, there are as many as there are cores.
    explicit Workforce(int threads)
        : threads_(threads), arena_(threads_ > 0 ? threads_ : tbb::task_arena::automatic)
    {
    }

    [[nodiscard]] int count() const override { return arena_.max_concurrency(); }
    void share(std::size_t jobs, FunctionRef<void(std::size_t)> job) override
    {
        share(jobs, true, job);
    }

    /// Waking threads takes longer than light jobs do, so unless they are `heavy` the caller runs
    /// them all.
    void share(std::size_t jobs, bool heavy, FunctionRef<void(std::size_t)> job)
    {
        if (!heavy || jobs < 2 || threads_ == 1) {
            for (std::size_t i = 0; i < jobs; ++i) {
                job(i);
            }
        } else if (can_use_tbb) {
            share_in_arena(jobs, job);
        } else {
            share_with_a_new_thread(jobs, job);
        }
    }

private:
    /// Marks its thread as running a job, for as long as it lives.
    class JobScope {
    public:
        explicit JobScope(bool& flag) : flag_(flag), outer_(std::exchange(flag, true)) {}
        JobScope(const JobScope&) = delete;
        JobScope& operator=(const JobScope&) = delete;
        ~JobScope() { flag_ = outer_; }

    private:
        bool& flag_;
        bool outer_;
    };

    void share_in_arena(std::size_t jobs, FunctionRef<void(std::size_t)> job)
    {
        const auto each = [&](std::size_t index) {
            const JobScope within(is_within_job_.local());
            job(index);
        };
        const auto all = [&] {
            // Without a context of its own, an exception in another job would silently cancel
            // these.
            tbb::task_group_context context(tbb::task_group_context::isolated);
            tbb::parallel_for(std::size_t{0}, jobs, each, tbb::simple_partitioner(), context);
        };
        // The jobs are isolated, so that the writer never picks up a store's job while it waits for
        // its own. Nested calls are not isolated again, or a waiting thread could not help them.
        is_within_job_.local() ? all()
                               : arena_.execute([&] { tbb::this_task_arena::isolate(all); });
    }

    /// This is for ThreadSanitizer. Each of two threads takes every other job, so that a race shows
    /// whichever thread is the quicker.
    static void share_with_a_new_thread(std::size_t jobs, FunctionRef<void(std::size_t)> job)
    {
        const auto every_other = [&](std::size_t first) {
            for (std::size_t i = first; i < jobs; i += 2) {
                job(i);
            }
        };
        auto odd = std::async(std::launch::async, every_other, 1);
        every_other(0);
        odd.get();
    }

#ifdef __SANITIZE_THREAD__
    /// ThreadSanitizer cannot see into a oneTBB that was built without it.
    static constexpr bool can_use_tbb = false;
#else
    static constexpr bool can_use_tbb = true;
#endif

    int threads_;
    /// A thread_local would be simpler, but in a loaded library it crashes LeakSanitizer.
    tbb::enumerable_thread_specific<bool> is_within_job_{false};
    tbb::task_arena arena_;
};

} // namespace atrium::cds
