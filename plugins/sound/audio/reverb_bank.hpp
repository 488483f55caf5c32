#pragma once

#include <span>
#include <vector>

#include "reverb_effect.hpp"

namespace atrium::sound::audio {

/// Gives each room that is heard a reverb of its own. A reverb stays with its room, so as the
/// listener walks on, the sends cross-fade and the old tail rings out. Every call needs a
/// Device::Current.
class ReverbBank {
public:
    /// Where to send the sound that excites a room.
    struct Input {
        ALuint slot = AL_EFFECTSLOT_NULL;
        /// The amplitude that the listener hears of a send at full gain.
        float wet = 0;
        /// What the sender has to add at 250 Hz, since the effect's shelves only cut.
        float bass_db = 0;
    };

    /// How many effect slots a bank for so many rooms makes.
    [[nodiscard]] static std::size_t slots_for(std::size_t rooms);

    /// Up to `rooms` can take sound at once.
    ReverbBank(std::size_t rooms, bool hrtf, float gain_db);

    /// `heard` lists the rooms that should take sound. The others ring out.
    void update(std::span<const RoomReverb> heard, const Eigen::Matrix3f& to_listener, float dt);
    /// The slot is null if the room has no reverb.
    [[nodiscard]] Input input_of(RegionId room) const;

    /// From now on, only the loudest tail rings out in full. Each costs as much as ten voices.
    void bound_work() { is_bounded_ = true; }

private:
    /// One reverb of the pool. An active one takes sound, and a ringing one plays out its tail.
    struct Unit {
        enum class State : std::uint8_t { free, active, ringing };

        ReverbEffect effect;
        State state = State::free;
        RoomReverb target{};
        /// The time until a ringing unit is free.
        float ringing_s = 0;

        void ring_out();
    };

    void keep_loudest_tail();
    void assign(const RoomReverb& room);
    [[nodiscard]] std::ptrdiff_t free_count() const;

    std::vector<Unit> units_;
    bool is_bounded_ = false;
};

} // namespace atrium::sound::audio
