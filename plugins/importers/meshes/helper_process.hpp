#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace atrium::importers {

// The host's side.

/// The path of a program that is installed beside the plugin.
[[nodiscard]] std::filesystem::path program_beside_plugin(const std::string& name);

/// Runs a helper program and returns its answer. Throws Error with the cause if the helper refuses,
/// crashes, passes a cap, or has not begun to answer within `patience`. Thread: any.
[[nodiscard]] std::string run_helper(const std::filesystem::path& program,
                                     std::vector<std::string> arguments,
                                     std::chrono::seconds patience);

// The helper's side.

struct HelperCaps {
    /// Address space, which includes the program and its libraries.
    std::uint64_t megabytes = 0;
    /// Processor time since the helper started.
    std::chrono::seconds time{};
};

/// Sends the host what `work` returns, or the text of what it throws, and ends the process.
[[noreturn]] void answer_host(const std::function<std::string()>& work);

/// May be called again to raise the caps. The host's hard limits stay if they are lower.
void cap_helper(const HelperCaps& caps);

} // namespace atrium::importers
