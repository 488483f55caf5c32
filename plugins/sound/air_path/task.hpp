#pragma once

#include <coroutine>
#include <utility>

namespace atrium::sound::air {

/// A coroutine that does a long job in slices. It does nothing until it is resumed, and ends a
/// slice with `co_await pause`. It can await another Task, whose slices are then its own.
/// Destroying it abandons the job.
class Task {
public:
    // NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static):
    // the language fixes these names.
    struct promise_type {
        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() noexcept { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        [[noreturn]] void unhandled_exception() { throw; }

        /// The task that this one is waiting for.
        Task* awaited = nullptr;
    };
    // NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

    static constexpr std::suspend_always pause{};

    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    ~Task()
    {
        if (handle_) {
            handle_.destroy();
        }
    }

    /// Runs one slice. Returns whether the job is done.
    [[nodiscard]] bool resume()
    {
        Task*& awaited = handle_.promise().awaited;
        if (!handle_.done() && (awaited == nullptr || awaited->resume())) {
            awaited = nullptr;
            handle_.resume();
        }
        return handle_.done();
    }

    bool await_ready() { return resume(); }
    void await_suspend(std::coroutine_handle<promise_type> waiting)
    {
        waiting.promise().awaited = this;
    }
    void await_resume() const {}

private:
    using Handle = std::coroutine_handle<promise_type>;

    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

} // namespace atrium::sound::air
