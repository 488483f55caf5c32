#include <atrium/detail/platform.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace atrium::platform {

void fail_assertion(const char* condition, const char* file, int line)
{
    std::fprintf(stderr, "%s:%d: Atrium's invariant does not hold: %s\n", file, line, condition);
    std::abort();
}

void advise_large_pages(void* start, std::size_t bytes)
{
    constexpr std::size_t large_page = std::size_t{2} << 20U; // bytes, on x86-64 and arm64
    if (std::align(large_page, large_page, start, bytes) != nullptr) {
        madvise(start, bytes / large_page * large_page, MADV_HUGEPAGE);
    }
}

std::size_t peak_resident_bytes()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

std::error_code sync_file(const std::filesystem::path& file)
{
    const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
    const int problem = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
    close(descriptor);
    return {problem, std::generic_category()};
}

bool stderr_is_terminal()
{
    return isatty(STDERR_FILENO) != 0;
}

SilencedStderr::SilencedStderr() : original_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))
{
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

SilencedStderr::~SilencedStderr()
{
    dup2(original_, STDERR_FILENO);
    close(original_);
}

} // namespace atrium::platform
