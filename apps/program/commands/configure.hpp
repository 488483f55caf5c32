#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <atrium/value.hpp>

namespace atrium::cli {

struct ConfigOptions {
    /// Empty for the default configuration.
    std::filesystem::path file{};
    /// Each is QUERY=STRUCTURE.
    std::vector<std::string> bindings{};
    /// Each is NAME.KEY=VALUE.
    std::vector<std::string> settings{};
};

/// What is wrong with the form of a --bind or a --set; empty if nothing is.
[[nodiscard]] std::string binding_problem(const std::string& binding);
[[nodiscard]] std::string setting_problem(const std::string& setting);

/// Applies the bindings, then the settings, in order. Their form is right.
void apply_options(Value& config, const std::vector<std::string>& bindings,
                   const std::vector<std::string>& settings);

/// The configuration with its options applied.
[[nodiscard]] Value configure(const ConfigOptions& options);

} // namespace atrium::cli
