#pragma once

#include <atrium/error.hpp>
#include <atrium/value.hpp>

namespace atrium::scene {

/// Runs `action`, and adds the file, line and key of `cause` to any Error that it throws.
template <class Action>
decltype(auto) blame(const Value& cause, const Action& action)
{
    try {
        return action();
    } catch (const Error& error) {
        cause.fail(error.what());
    }
}

} // namespace atrium::scene
