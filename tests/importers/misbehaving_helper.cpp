// A helper program that fails in the way that its argument names.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <list>

#include <fcntl.h>
#include <unistd.h>

#include "meshes/helper_process.hpp"

namespace {

int overflow_stack(int depth)
{
    volatile int kept = depth;
    return depth < 0 ? 0 : overflow_stack(depth + 1) + kept;
}

std::string misbehave(const std::string& way, const char* detail)
{
    atrium::importers::cap_helper({.megabytes = 100, .time = std::chrono::seconds(1)});
    std::puts("noise");
    std::fflush(stdout);
    std::fputs("noise", stderr);
    if (way == "abort") {
        std::abort();
    }
    if (way == "recurse") {
        return std::to_string(overflow_stack(0));
    }
    if (way == "die") {
        std::raise(SIGKILL);
    }
    for (std::list<std::string> hoard; way == "allocate";) {
        hoard.emplace_back(1U << 20U, 'x');
    }
    for (const volatile bool spins = way == "spin"; spins;) {
    }
    if (way == "block") {
        std::ofstream(detail) << getpid() << '\n';
        pause();
    }
    if (way == "look") {
        return fcntl(std::stoi(detail), F_GETFD) < 0 ? "closed" : "open";
    }
    std::string answer(std::stoul(detail), 'x');
    return answer;
}

} // namespace

int main(int /*count*/, char** arguments)
{
    atrium::importers::answer_host([&] { return misbehave(arguments[1], arguments[2]); });
}
