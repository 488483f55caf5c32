#pragma once

#include <filesystem>
#include <string>

#include <atrium/value.hpp>

namespace atrium::cli {

/// What `atrium plugins --json` prints: Container::survey.
[[nodiscard]] Value survey_plugins(const Value& config);

/// The same, for people.
[[nodiscard]] std::string plugins_text(const Value& survey);

/// The name that `plugin` stands for. If it is the path of a libNAME.so, that is NAME, and its
/// folder goes to the front of the configuration's `plugin_path`.
[[nodiscard]] std::string locate_plugin(const std::filesystem::path& plugin, Value& config);

} // namespace atrium::cli
