#pragma once

#include <atrium/acoustics.hpp>

#include "boundary.hpp"

// Conversions that the queries on sound and the simulation share.

namespace atrium::c {

[[nodiscard]] inline Endpoint endpoint_of(const atrium_endpoint& end)
{
    return {from_c(end.position), unpacked<ObjectId>(end.object)};
}

[[nodiscard]] inline atrium_propagation propagation_of(const Propagation& heard)
{
    atrium_propagation result{{},
                              to_c(heard.direction),
                              heard.width,
                              to_c(heard.departure),
                              heard.length,
                              heard.room,
                              heard.next_room,
                              heard.next_room_loss_db,
                              {}};
    std::ranges::copy(heard.loss_db, std::begin(result.loss_db));
    std::ranges::copy(heard.send_loss_db, std::begin(result.send_loss_db));
    return result;
}

[[nodiscard]] inline atrium_reverb reverb_of(const RoomReverb& room)
{
    const Reverb& reverb = room.reverb;
    atrium_reverb result{room.room,
                         {},
                         reverb.reflections_delay_s,
                         reverb.late_delay_s,
                         reverb.wet_db,
                         reverb.reflections_share,
                         to_c(reverb.pan),
                         reverb.mean_free_path,
                         {to_c(reverb.echo.direction), reverb.echo.distance, reverb.echo.loss_db},
                         {}};
    std::ranges::copy(room.tilt_db, std::begin(result.tilt_db));
    std::ranges::copy(reverb.decay_s, std::begin(result.decay_s));
    return result;
}

} // namespace atrium::c
