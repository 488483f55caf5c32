#pragma once

#include <string>

#include <atrium/value.hpp>

namespace atrium::view {

/// YAML for `document`, which keeps as much as it can of `old_text`: its comments, its layout, and
/// the very lines of each entry that has not changed.
[[nodiscard]] std::string rewrite_yaml(const std::string& old_text, const Value& document);

/// Whether each comment of one text is also in the other.
[[nodiscard]] bool keeps_comments(const std::string& old_text, const std::string& new_text);

/// With a line for each entry of a list.
[[nodiscard]] std::string scene_json(const Value& document);

} // namespace atrium::view
