#pragma once

#include <bench/choice.hpp>

namespace atrium::bench {

/// The configuration with the chosen bindings, as YAML for a file in `folder`. Every other binding
/// and setting is kept.
[[nodiscard]] std::string tuned_config(Value config, const Inventory& inventory,
                                       const Choice& choice, const std::filesystem::path& folder);

} // namespace atrium::bench
