// A model of OpenAL Soft's EAX reverb, and its inverse.
//
// The effect is a feedback delay network, with two shelf filters in the loop. Its settings do not
// mean quite what they say: each shelf spills into the next band, and the level depends on the
// decay time and on the length of the lines. The model predicts the loss in one pass through the
// lines at any frequency, and from that each octave's decay time and the level. The fit functions
// invert it by damped fixed-point iteration. Everything here is a pure function, for any thread.

#include "reverb_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <sound/spectrum.hpp>

namespace atrium::sound::audio {
namespace {

// The ranges that the effect allows.
constexpr float shortest_decay_s = 0.1F;
constexpr float longest_decay_s = 20;
constexpr float least_decay_ratio = 0.1F;
/// The effect allows 2, but the frequencies beyond the shelf would then never decay.
constexpr float greatest_decay_ratio = 1.8F;

/// What a second-order shelf that is set to lose `loss_db` loses at `ratio` times its frequency.
float shelf_loss_db(float loss_db, float ratio)
{
    const float energy = sound::amplitude_from_db(-2 * loss_db);
    const float fourth = ratio * ratio * ratio * ratio;
    return loss_db + sound::db_from_energy((energy + fourth) / (1 + energy * fourth));
}

float shelves_loss_db(float bass_db, float treble_db, float hertz)
{
    return shelf_loss_db(bass_db, bass_shelf_hertz / hertz) +
           shelf_loss_db(treble_db, hertz / treble_shelf_hertz);
}

/// The loss per pass that a measurement of one octave would show. The frequencies that decay the
/// slowest outlast the rest, so this is a power mean that weights them the most.
float octave_pass_db(const Tail& tail, float treble_leak_db, float centre_hertz)
{
    // Frequencies about a third of an octave apart, as ratios to the centre.
    constexpr std::array parts{0.62F, 0.79F, 1.0F, 1.27F, 1.61F};
    const float mid_db = tail.pass_db();
    float sum = 0;
    for (const float part : parts) {
        const float hertz = part * centre_hertz;
        const float treble = hertz / band_hertz[sound::high_band];
        const float db = mid_db + treble_leak_db * treble * treble +
                         shelves_loss_db(mid_db / tail.bass_ratio - mid_db,
                                         mid_db / tail.treble_ratio - mid_db, hertz);
        sum += 1 / (db * db * db);
    }
    return std::cbrt(parts.size() / sum);
}

float allowed_ratio(float ratio, float decay_s)
{
    return std::clamp(ratio, std::max(least_decay_ratio, shortest_decay_s / decay_s),
                      std::min(greatest_decay_ratio, longest_decay_s / decay_s));
}

} // namespace

Tilt fit_tilt(float bass_db, float treble_db)
{
    // Deeper shelves would take as much from 1 kHz as from their own bands.
    constexpr float deepest_bass_db = 12;
    constexpr float deepest_treble_db = 31;
    float bass = 0;
    float treble = 0;
    // The bass shelf acts on 250 Hz by up to twice its setting, so its correction is damped.
    constexpr float bass_damping = 0.6F;
    constexpr int rounds = 8;
    for (int round = 0; round < rounds; ++round) {
        const float mid_db = shelves_loss_db(bass, treble, band_hertz[sound::mid_band]);
        const float bass_error =
            bass_db + mid_db - shelves_loss_db(bass, treble, band_hertz[sound::low_band]);
        const float treble_error =
            treble_db + mid_db - shelves_loss_db(bass, treble, band_hertz[sound::high_band]);
        bass = std::clamp(bass + bass_damping * bass_error, 0.0F, deepest_bass_db);
        treble = std::clamp(treble + treble_error, 0.0F, deepest_treble_db);
    }
    return {sound::amplitude_from_db(-bass), sound::amplitude_from_db(-treble),
            sound::amplitude_from_db(shelves_loss_db(bass, treble, band_hertz[sound::mid_band]))};
}

float ReverbModel::PanResponse::energy(const Vec3& pan) const
{
    const Vec3 share = pan / longest;
    return 1 + by_length * share.norm() + linear.dot(share) + square.dot(share.cwiseAbs2()) +
           up_ahead * share.y() * share.z();
}

Tail ReverbModel::fit_tail(float size, const Bands& decay_s) const
{
    Tail tail{size, std::clamp(decay_s[sound::mid_band], shortest_decay_s, longest_decay_s)};
    const auto excess = [&](std::size_t band) {
        return 60 * reverb_pass_s * size / std::max(decay_s[band], shortest_decay_s) -
               octave_pass_db(tail, treble_leak_db, band_hertz[band]);
    };
    // Each setting mainly moves its own band, so correcting each by that band's error converges.
    const auto corrected = [&](float ratio, float db) {
        const float inverse = std::max(1 / ratio + db / tail.pass_db(), 1 / greatest_decay_ratio);
        return allowed_ratio(1 / inverse, tail.decay_s);
    };
    // The corrections are damped, the bass's the most, since its shelf acts on 250 Hz by up to
    // twice its setting. One round may at most double the decay time.
    constexpr float mid_damping = 0.8F;
    constexpr float bass_damping = 0.5F;
    constexpr int rounds = 10;
    for (int round = 0; round < rounds; ++round) {
        const float mid_scale =
            std::max(1 + mid_damping * excess(sound::mid_band) / tail.pass_db(), 0.5F);
        tail.decay_s = std::clamp(tail.decay_s / mid_scale, shortest_decay_s, longest_decay_s);
        tail.bass_ratio = corrected(tail.bass_ratio, bass_damping * excess(sound::low_band));
        tail.treble_ratio = corrected(tail.treble_ratio, excess(sound::high_band));
    }
    return tail;
}

float ReverbModel::early_db(const Tail& tail) const
{
    return early.db - early.passes * tail.pass_db();
}

float ReverbModel::late_db(const Tail& tail) const
{
    // The effect scales its input so as to keep the energy of a tail with the mean decay time of
    // all frequencies up to 20 kHz, and most of those are treble.
    constexpr float bass_share = bass_shelf_hertz / 20000;
    constexpr float treble_share = 1 - treble_shelf_hertz / 20000;
    const float mean_ratio =
        1 + bass_share * (tail.bass_ratio - 1) + treble_share * (tail.treble_ratio - 1);
    const auto lost_share = [](float db) { return 1 - sound::amplitude_from_db(-2 * db); };
    const float pass_db = octave_pass_db(tail, treble_leak_db, band_hertz[sound::mid_band]);
    return late.db - late.passes * pass_db +
           sound::db_from_energy(lost_share(tail.pass_db() / mean_ratio) / lost_share(pass_db));
}

} // namespace atrium::sound::audio
