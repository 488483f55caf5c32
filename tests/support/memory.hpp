#pragma once

#include <malloc.h>

#include <cstddef>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): a sanitizer's own.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace atrium::testing {

/// How much heap memory the whole process has allocated and not yet freed. A sanitizer replaces
/// the allocator, so under one this asks the sanitizer.
inline double megabytes_in_use()
{
    const std::size_t bytes = __sanitizer_get_current_allocated_bytes != nullptr
                                  ? __sanitizer_get_current_allocated_bytes()
                                  : mallinfo2().uordblks + mallinfo2().hblkhd;
    return static_cast<double>(bytes) / 1e6;
}

} // namespace atrium::testing
