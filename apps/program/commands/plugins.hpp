#pragma once

#include <filesystem>
#include <string>

#include <atrium/value.hpp>

namespace atrium::cli {

/// What `atrium plugins --json` prints: Container::survey.
[[nodiscard]] Value survey_plugins(const Value& config);

/// Lays a survey out as the text that `atrium plugins` prints.
[[nodiscard]] std::string plugins_text(const Value& survey);

/// Returns the name of a plugin that the user gave by name or by path. For the path of a
/// libNAME.so, that is NAME, and the file's folder goes to the front of the configuration's
/// `plugin_path`.
[[nodiscard]] std::string locate_plugin(const std::filesystem::path& plugin, Value& config);

} // namespace atrium::cli
