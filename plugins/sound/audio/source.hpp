#pragma once

#include <memory>

#include <atrium/audio.hpp>
#include <sound/source_base.hpp>

#include "sound.hpp"

namespace atrium::sound::audio {

/// What the game has asked of one source. Its id is the one that the simulation gave it.
struct Source : sound::SourceBase {
    /// Null in a free slot.
    std::shared_ptr<const Sound> sound{};
    bool loop = false;
    bool paused = false;
    /// `gain` as the game gave it.
    float gain_db = 0;
    Cone cone{};
    int priority = 0;
};

} // namespace atrium::sound::audio
