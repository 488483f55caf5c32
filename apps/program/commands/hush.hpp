#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace atrium::cli {

/// While one lives, nothing reaches standard error.
class Hush {
public:
    Hush()
    {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    ~Hush()
    {
        dup2(kept_, STDERR_FILENO);
        close(kept_);
    }
    Hush(const Hush&) = delete;
    Hush& operator=(const Hush&) = delete;

private:
    int kept_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
};

} // namespace atrium::cli
