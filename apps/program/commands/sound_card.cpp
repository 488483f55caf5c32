#include "sound_card.hpp"

#include <cstdlib>
#include <optional>

#include <atrium/detail/platform.hpp>

namespace atrium::cli {

bool open_sound_card(Audio& audio)
{
    // ALSA and OpenAL print a screenful about each device that they fail to open.
    std::optional<platform::SilencedStderr> silenced;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
    if (std::getenv("ALSOFT_LOGLEVEL") == nullptr) {
        silenced.emplace();
    }
    try {
        audio.open_sound_card();
        return true;
    } catch (const NoSoundCard&) {
        return false;
    }
}

} // namespace atrium::cli
