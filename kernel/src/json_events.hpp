#pragma once

#include <optional>
#include <string_view>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

namespace atrium {

/// Parses JSON (RFC 8259) into the events that yaml-cpp would give for it. That library refuses
/// some valid JSON: surrogate pairs, long keys, and line breaks or tabs in certain places.
///
/// Returns the place at which the text stops being JSON, or nothing if all of it is. The handler
/// must limit the depth, by throwing.
[[nodiscard]] std::optional<YAML::Mark> emit_json_events(std::string_view text,
                                                         YAML::EventHandler& handler);

} // namespace atrium
