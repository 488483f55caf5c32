#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <atrium/value.hpp>

namespace atrium::cli {

/// The options --config, --bind and --set, which every command takes.
struct ConfigOptions {
    /// Empty for the default configuration.
    std::filesystem::path file{};
    /// Each is QUERY=STRUCTURE.
    std::vector<std::string> bindings{};
    /// Each is NAME.KEY=VALUE.
    std::vector<std::string> settings{};
};

/// These say what is wrong with the form of a --bind or a --set, or nothing if it is right.
[[nodiscard]] std::string binding_problem(const std::string& binding);
[[nodiscard]] std::string setting_problem(const std::string& setting);

/// Fills in the default bindings if the configuration has none. Then applies the bindings, and then
/// the settings, each in order. Their form must have been checked.
void apply_options(Value& config, const std::vector<std::string>& bindings,
                   const std::vector<std::string>& settings);

/// Reads the configuration, and applies the options to it.
[[nodiscard]] Value configure(const ConfigOptions& options);

} // namespace atrium::cli
