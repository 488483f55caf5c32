#pragma once

#include <string>

#include <gmock/gmock.h>

#include <atrium/error.hpp>

namespace atrium::testing {

/// Matches a callable that throws an Error whose text holds each of `words`.
template <class... Words>
auto refuses(const Words&... words)
{
    return ::testing::ThrowsMessage<Error>(
        ::testing::AllOf(::testing::_, ::testing::HasSubstr(std::string(words))...));
}

} // namespace atrium::testing
