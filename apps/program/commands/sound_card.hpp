#pragma once

#include <atrium/audio.hpp>

namespace atrium::cli {

/// Returns whether there is one. The drivers' own complaints are kept off standard error.
[[nodiscard]] bool open_sound_card(Audio& audio);

} // namespace atrium::cli
