#pragma once

#include <span>
#include <vector>

#include "reverb_effect.hpp"

namespace atrium::audio {

/// Gives each room that is heard a reverb of its own. A reverb stays with its room, so as the
/// listener walks on, the sends cross-fade and the old tail rings out. Every call needs a
/// Device::Current.
class ReverbBank {
public:
    /// Where to send a room's sound, and the amplitude that comes back of it.
    struct Input {
        ALuint slot = AL_EFFECTSLOT_NULL;
        float wet = 0;
        /// What the sender has to add at 250 Hz, since the effect's shelves only cut.
        float bass_db = 0;
    };

    /// For `rooms` at once.
    ReverbBank(std::size_t rooms, bool hrtf, float gain_db);

    void follow(std::span<const RoomReverb> heard, const Eigen::Matrix3f& to_listener, float dt);
    [[nodiscard]] Input input_of(RegionId room) const;

private:
    struct Unit {
        enum class State : std::uint8_t { free, fed, ringing };

        ReverbEffect effect;
        State state = State::free;
        RoomReverb target{};
        /// The seconds until one that is ringing is free.
        float rings_for = 0;

        void ring_out();
    };

    void seat(const RoomReverb& room);
    [[nodiscard]] std::ptrdiff_t free_count() const;

    std::vector<Unit> units_;
};

} // namespace atrium::audio
