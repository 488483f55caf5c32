#include <atrium/ambience.hpp>
#include <atrium/hearing.hpp>

#include "reader.hpp"
#include "sound_types.hpp"

using namespace atrium;
using namespace atrium::c;

namespace {

atrium_heard_sound heard_sound_of(const HeardSound& heard)
{
    atrium_heard_sound result{{}, to_c(heard.direction), heard.length};
    std::ranges::copy(heard.loss_db, std::begin(result.loss_db));
    return result;
}

} // namespace

atrium_status atrium_propagate(atrium_reader* reader, const atrium_endpoint* sources, size_t count,
                               atrium_endpoint listener, atrium_propagation* heard)
{
    return guarded([&] {
        const auto& ends =
            non_null(reader, "reader")->converted(non_null(sources, count, "sources"), endpoint_of);
        std::vector<Propagation>& found = reader->scratch<Propagation>(count);
        reader->query<Acoustics>().propagate(ends, endpoint_of(listener), found);
        std::ranges::transform(found, non_null(heard, count, "heard").begin(), propagation_of);
    });
}

atrium_status atrium_hear(atrium_reader* reader, atrium_endpoint source,
                          const atrium_endpoint* listeners, size_t count, atrium_heard_sound* heard)
{
    return guarded([&] {
        const auto& ends = non_null(reader, "reader")
                               ->converted(non_null(listeners, count, "listeners"), endpoint_of);
        std::vector<HeardSound>& found = reader->scratch<HeardSound>(count);
        reader->query<Hearing>().hear(endpoint_of(source), ends, found);
        std::ranges::transform(found, non_null(heard, count, "heard").begin(), heard_sound_of);
    });
}

atrium_status atrium_reverb_at(atrium_reader* reader, atrium_endpoint listener,
                               atrium_reverb* reverb)
{
    return guarded([&] {
        *non_null(reverb, "reverb") = reverb_of(
            {no_region,
             non_null(reader, "reader")->query<Acoustics>().reverb(endpoint_of(listener))});
    });
}

atrium_status atrium_follow(atrium_reader* reader, const atrium_followed* sources, size_t count,
                            atrium_endpoint listener, float dt, atrium_propagation* heard)
{
    return guarded([&] {
        const auto& followed =
            non_null(reader, "reader")
                ->converted(non_null(sources, count, "sources"), [](const atrium_followed& source) {
                    return FollowedSource{source.id, endpoint_of(source.place), source.gain_db};
                });
        std::vector<Propagation>& found = reader->scratch<Propagation>(count);
        reader->query<Acoustics>().follow(followed, endpoint_of(listener), dt, found);
        std::ranges::transform(found, non_null(heard, count, "heard").begin(), propagation_of);
    });
}

atrium_status atrium_followed_reverbs(atrium_reader* reader, size_t most,
                                      const atrium_reverb** reverbs, size_t* count)
{
    return answer_list(
        reader, reverbs, count,
        [&](atrium_reader& own) { return own.query<Acoustics>().followed_reverbs(most); },
        reverb_of);
}

atrium_status atrium_emitters(atrium_reader* reader, atrium_endpoint listener,
                              const atrium_emitter** emitters, size_t* count)
{
    std::span<const Emitter> found;
    std::span<const std::string> names;
    const auto ask = [&](atrium_reader& own) {
        found = own.query<Ambience>().emitters(endpoint_of(listener));
        // The names are copied, since C needs each to end in a zero.
        names =
            own.converted(found, [](const Emitter& emitter) { return std::string(emitter.field); });
        return found;
    };
    return answer_list(reader, emitters, count, ask, [&](const Emitter& emitter) {
        atrium_emitter result{names[&emitter - found.data()].c_str(),
                              emitter.bin,
                              to_c(emitter.position),
                              emitter.share,
                              emitter.length,
                              emitter.level_db,
                              {},
                              emitter.spread,
                              to_c(emitter.anchor),
                              emitter.in_sight,
                              {}};
        std::ranges::copy(emitter.foliage_db, std::begin(result.foliage_db));
        std::ranges::copy(emitter.loss_db, std::begin(result.loss_db));
        return result;
    });
}

atrium_status atrium_emitter_heard(const atrium_emitter* emitter, atrium_vec3 listener,
                                   atrium_propagation* heard)
{
    return guarded([&] {
        const Emitter whole{.loss_db = std::to_array(non_null(emitter, "emitter")->loss_db),
                            .spread = emitter->spread,
                            .anchor = from_c(emitter->anchor),
                            .in_sight = emitter->in_sight,
                            .foliage_db = std::to_array(emitter->foliage_db)};
        const Propagation of_anchor{std::to_array(non_null(heard, "heard")->loss_db),
                                    from_c(heard->direction),
                                    heard->width,
                                    from_c(heard->departure),
                                    heard->length,
                                    heard->room,
                                    heard->next_room,
                                    heard->next_room_loss_db,
                                    std::to_array(heard->send_loss_db)};
        *heard = propagation_of(whole.heard(from_c(listener), of_anchor));
    });
}
