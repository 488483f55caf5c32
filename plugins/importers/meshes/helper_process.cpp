// Runs a parser in a process of its own, so that it cannot hurt the host. This is the only file of
// the importers that calls the operating system.
//
// The helper has one socket to the host. It sends one byte that says whether it succeeded, and then
// its answer or the cause of its failure. It reports even a crash that way, from a signal handler,
// because a host that ignores SIGCHLD or reaps every child cannot learn an exit status. The host's
// signal handlers, signal mask and descriptors are neither changed nor inherited.

#include "helper_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <new>
#include <string_view>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atrium/error.hpp>

namespace atrium::importers {
namespace {

constexpr int socket_to_host = 3;
constexpr char success_mark = '+';
constexpr char failure_mark = '-';
constexpr std::size_t max_answer_bytes = std::size_t{4} << 30U;

/// Returns 0 or an error number. Unlike fork, this copies no memory and takes no lock of the host.
int spawn_helper(pid_t& process, std::vector<std::string>& command, int socket)
{
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    // A preloaded sanitizer or overlay is meant for the host, and would not fit under the caps.
    std::vector<char*> variables;
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
        if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) {
            variables.push_back(*variable);
        }
    }
    variables.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, socket_to_host);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&files, socket_to_host + 1);
    // In a process group of its own, the helper misses a Ctrl-C that the host means to handle.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    const int problem =
        posix_spawn(&process, words[0], &files, &attributes, words.data(), variables.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

/// A running helper, which is gone once this is.
class HelperProcess {
public:
    explicit HelperProcess(std::vector<std::string> command)
    {
        std::array ends{-1, -1};
        const int problem = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0
                                ? errno
                                : spawn_helper(process_, command, ends[1]);
        close(ends[1]);
        socket_ = ends[0];
        if (problem != 0) {
            close(socket_);
            throw Error("cannot start " + command[0] + ": " +
                        std::generic_category().message(problem));
        }
    }
    HelperProcess(const HelperProcess&) = delete;
    HelperProcess& operator=(const HelperProcess&) = delete;
    ~HelperProcess()
    {
        close(socket_);
        // If the host has reaped the helper already, its id may be another process's by now.
        if (waitpid(process_, nullptr, WNOHANG) == 0) {
            kill(process_, SIGKILL);
            while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
            }
        }
    }

    /// Returns all that the helper sends. Throws if it stays silent for as long as `patience`.
    [[nodiscard]] std::string receive(std::chrono::seconds patience) const
    {
        using Clock = std::chrono::steady_clock;
        constexpr int poll_milliseconds = 100;
        std::string bytes;
        std::vector<char> block(std::size_t{1} << 18U);
        for (Clock::time_point heard = Clock::now(); bytes.size() <= max_answer_bytes;) {
            pollfd waiting{socket_, POLLIN, 0};
            poll(&waiting, 1, poll_milliseconds);
            const ssize_t count = recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
            if (count > 0) {
                bytes.append(block.data(), count);
                heard = Clock::now();
            } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
                return bytes;
            } else if (Clock::now() - heard > patience) {
                throw Error("its parser gave no answer within " + std::to_string(patience.count()) +
                            " s, which is the limit");
            }
        }
        throw Error("its geometry takes more than 4 GiB, which is the limit");
    }

private:
    pid_t process_ = 0;
    int socket_ = -1;
};

// These are worded beforehand, since nothing can be allocated when they are needed.
std::string memory_cap_message = "its parser ran out of memory";
std::string time_cap_message = "its parser ran out of processor time";

/// Safe in a signal handler.
[[noreturn]] void send_and_exit(char mark, std::string_view bytes)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (ssize_t count = write(socket_to_host, &mark, 1); count > 0 && !bytes.empty();) {
        count = write(socket_to_host, bytes.data(), bytes.size());
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    // This ends the stream even if a fork of the host holds a copy of the socket.
    shutdown(socket_to_host, SHUT_WR);
    _exit(mark == success_mark ? 0 : 1);
}

void report_signal(int signal)
{
    send_and_exit(failure_mark, signal == SIGXCPU
                                    ? std::string_view(time_cap_message)
                                    : "its parser crashed, so it is damaged or of an unknown kind");
}

/// Returns the limit that now holds.
rlim_t set_soft_limit(int resource, rlim_t wanted)
{
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(wanted, limit.rlim_max);
    setrlimit(resource, &limit);
    return limit.rlim_cur;
}

} // namespace

std::filesystem::path program_beside_plugin(const std::string& name)
{
    Dl_info plugin{};
    if (dladdr(&socket_to_host, &plugin) == 0) {
        throw Error("cannot find the folder of the plugin, which holds " + name);
    }
    // If the plugin is a symbolic link, the program may lie beside the link or the real file.
    std::error_code ignored;
    const auto beside = std::filesystem::path(plugin.dli_fname).replace_filename(name);
    return std::filesystem::exists(beside, ignored)
               ? beside
               : std::filesystem::canonical(plugin.dli_fname, ignored).replace_filename(name);
}

std::string run_helper(const std::filesystem::path& program, std::vector<std::string> arguments,
                       std::chrono::seconds patience)
{
    arguments.insert(arguments.begin(), program.string());
    std::string answer = HelperProcess(std::move(arguments)).receive(patience);
    if (answer.starts_with(failure_mark)) {
        throw Error(answer.substr(1));
    }
    if (!answer.starts_with(success_mark)) {
        throw Error(program.string() +
                    " ended without an answer; it was killed, or lacks a library that it needs");
    }
    answer.erase(0, 1);
    return answer;
}

void answer_host(const std::function<std::string()>& work)
{
    // The thread that started the helper waits for it, so it ends early only if the host does.
    // If that has happened already, the socket is closed.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (pollfd host{socket_to_host, 0, 0}; poll(&host, 1, 0) != 0) {
        _exit(1);
    }
    // If the machine runs short of memory, the system is to end the helper and not the host.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    set_soft_limit(RLIMIT_CORE, 0);

    // The handler has a stack of its own, so that it can report a stack overflow.
    static std::array<char, std::size_t{1} << 16U> handler_stack;
    stack_t stack{};
    stack.ss_sp = handler_stack.data();
    stack.ss_size = handler_stack.size();
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_handler = report_signal;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU}) {
        sigaction(signal, &action, nullptr);
    }
    std::set_new_handler([] { send_and_exit(failure_mark, memory_cap_message); });

    try {
        send_and_exit(success_mark, work());
    } catch (const std::exception& error) {
        send_and_exit(failure_mark, error.what());
    }
}

void cap_helper(const HelperCaps& caps)
{
    constexpr rlim_t megabyte = 1'000'000;
    const std::string limit = ", which is the limit for a file of its size";
    time_cap_message = "its parser took more than " +
                       std::to_string(set_soft_limit(RLIMIT_CPU, caps.time.count())) +
                       " s of processor time" + limit;
    memory_cap_message =
        "its parser needed more than " +
        std::to_string(set_soft_limit(RLIMIT_AS, caps.megabytes * megabyte) / megabyte) +
        " MB of memory" + limit;
}

} // namespace atrium::importers
