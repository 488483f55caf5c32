#pragma once

#include <coroutine>
#include <utility>

namespace atrium::sound::air {

/// A coroutine that does a long job in slices. It does nothing until it is resumed, and ends a
/// slice with `co_await pause`. Destroying it abandons the job.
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
        if (!handle_.done()) {
            handle_.resume();
        }
        return handle_.done();
    }

private:
    using Handle = std::coroutine_handle<promise_type>;

    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

} // namespace atrium::sound::air
