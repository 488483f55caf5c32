#pragma once

#include <cfenv>
#include <cstddef>
#include <filesystem>
#include <system_error>

#include <atrium/export.hpp>

// Whatever depends on the compiler or the operating system, so that a port changes only this file
// and platform.cpp. Vector types are in <atrium/toolkit/detail/simd.hpp>.

#define ATRIUM_ALWAYS_INLINE [[gnu::always_inline]]
#define ATRIUM_NOINLINE [[gnu::noinline]]
/// Inlines everything that the function calls.
#define ATRIUM_FLATTEN [[gnu::flatten]]
/// Keeps a function that seldom runs away from the hot code.
#define ATRIUM_COLD [[gnu::cold]]
#define ATRIUM_PRAGMA(text) _Pragma(#text)
/// Unrolls the next loop up to `times` times.
#define ATRIUM_UNROLL(times) ATRIUM_PRAGMA(GCC unroll times)

/// States one of Atrium's own invariants. Without NDEBUG, as in the debug and sanitizer builds, a
/// false condition aborts. With it, the condition is compiled but never evaluated. Bad input is no
/// broken invariant, and gets an Error instead.
#ifdef NDEBUG
#define ATRIUM_ASSERT(...) static_cast<void>(sizeof(static_cast<bool>(__VA_ARGS__)))
#else
#define ATRIUM_ASSERT(...)                                                                         \
    ::atrium::platform::check_invariant(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__,    \
                                        __LINE__)
#endif

namespace atrium::platform {

/// Prints the broken invariant to standard error, and aborts.
[[noreturn]] ATRIUM_API void fail_assertion(const char* condition, const char* file, int line);

ATRIUM_ALWAYS_INLINE constexpr void check_invariant(bool holds, const char* condition,
                                                    const char* file, int line)
{
    if (!holds) {
        fail_assertion(condition, file, line);
    }
}

/// In bytes, on x86-64 and on most arm64 processors.
inline constexpr std::size_t cache_line = 64;

/// Four floats in one SIMD register, for the kernel, which cannot include the toolkit's vectors.
using Float4 [[gnu::vector_size(4 * sizeof(float))]] = float;

/// Starts to fetch the cache line that holds `address`, which need not be valid.
ATRIUM_ALWAYS_INLINE inline void prefetch(const void* address)
{
    __builtin_prefetch(address);
}

/// Starts to fetch every cache line of `item`.
template <class Item>
ATRIUM_ALWAYS_INLINE inline void prefetch_whole(const Item& item)
{
    ATRIUM_UNROLL(8)
    for (std::size_t offset = 0; offset < sizeof(Item); offset += cache_line) {
        prefetch(reinterpret_cast<const char*>(&item) + offset);
    }
}

/// While one lives, a floating-point exception on this thread raises no signal. Engines unmask
/// those exceptions in debug builds, but Atrium relies on IEEE arithmetic: a ray along an axis
/// divides by zero, and unused SIMD lanes hold anything. So every call from the host that computes
/// holds one. Threads that are started meanwhile inherit the mask.
class MaskedFloatTraps {
public:
    MaskedFloatTraps() : restores_(may_trap())
    {
        if (restores_) [[unlikely]] {
            std::feholdexcept(&host_);
        }
    }
    /// Also restores the host's flags, so that nothing raised meanwhile can trap later.
    ~MaskedFloatTraps()
    {
        if (restores_) [[unlikely]] {
            std::fesetenv(&host_);
        }
    }
    MaskedFloatTraps(const MaskedFloatTraps&) = delete;
    MaskedFloatTraps& operator=(const MaskedFloatTraps&) = delete;

private:
    /// One instruction on x86-64, where saving the whole environment would take as long as a ray.
    static bool may_trap()
    {
#ifdef __SSE__
        constexpr unsigned all_masked = 0x1F80; // the six mask bits of MXCSR
        return (__builtin_ia32_stmxcsr() & all_masked) != all_masked;
#else
        return true;
#endif
    }

    bool restores_;
    std::fenv_t host_;
};

/// Asks the system to back as much of this memory as it can with large pages. It is only a hint.
ATRIUM_API void advise_large_pages(void* start, std::size_t bytes);

/// The most memory that this process has had resident at one time.
[[nodiscard]] ATRIUM_API std::size_t peak_resident_bytes();

[[nodiscard]] ATRIUM_API long process_id();

/// Waits until the file's content is on the disk.
[[nodiscard]] ATRIUM_API std::error_code sync_file(const std::filesystem::path& file);

[[nodiscard]] ATRIUM_API bool stderr_is_terminal();

/// While one lives, nothing that the process writes reaches standard error. It is for programs
/// that call a library which prints its own complaints.
class ATRIUM_API SilencedStderr {
public:
    SilencedStderr();
    ~SilencedStderr();
    SilencedStderr(const SilencedStderr&) = delete;
    SilencedStderr& operator=(const SilencedStderr&) = delete;

private:
    int original_;
};

} // namespace atrium::platform
