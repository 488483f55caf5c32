#include "sound_card.hpp"

#include <cstdlib>
#include <optional>

#include "hush.hpp"

namespace atrium::cli {

bool open_sound_card(Audio& audio)
{
    // ALSA and OpenAL print a screenful about each device that they fail to open.
    std::optional<Hush> hush;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
    if (std::getenv("ALSOFT_LOGLEVEL") == nullptr) {
        hush.emplace();
    }
    try {
        audio.open_sound_card();
        return true;
    } catch (const NoSoundCard&) {
        return false;
    }
}

} // namespace atrium::cli
