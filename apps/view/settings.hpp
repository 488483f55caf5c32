#pragma once

#include <atrium/value.hpp>

#include "preferences.hpp"

// Preferences by name, for the console.

namespace atrium::view {

/// A map of them all.
[[nodiscard]] Value list_settings(const Preferences& preferences);

/// Throws, and changes nothing, if there is no such name or the value does not suit it.
void change_setting(Preferences& preferences, const std::string& name, const std::string& text);

} // namespace atrium::view
