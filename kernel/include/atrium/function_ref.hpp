#pragma once

/// @file
/// A callback parameter that never allocates.

#include <memory>
#include <type_traits>
#include <utility>

namespace atrium {

/// A reference to a callable. Only the form `FunctionRef<Result(Arguments...)>` is defined.
template <class Signature>
class FunctionRef;

/// A reference to a lambda or another function object. Unlike std::function, it neither copies nor
/// allocates. The callable must outlive it, as a string must outlive a string_view, so use it for
/// parameters and do not store it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    /// Refers to `callable`, which must be callable when const.
    template <class Callable>
        requires(!std::is_same_v<Callable, FunctionRef> &&
                 std::is_invocable_r_v<Result, const Callable&, Arguments...>)
    FunctionRef(const Callable& callable) noexcept
        : callable_(std::addressof(callable)),
          call_([](const void* erased, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
          })
    {
    }

    /// Calls the callable, on this thread.
    Result operator()(Arguments... arguments) const
    {
        return call_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace atrium
