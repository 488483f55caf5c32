#pragma once

/// @file
/// The query that turns sound fields into a few point sources for one listener.

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include <atrium/acoustics.hpp>
#include <atrium/sound_fields.hpp>

namespace atrium {

/// A point source that stands for one part of a sound field, as one listener hears it.
struct Emitter {
    /// The field's name. The view lasts until the handle's next query.
    std::string_view field{};
    /// Which of the field's voices this is, counted from 0. As the listener moves, each bin's
    /// emitter moves smoothly, so keep one voice for each bin.
    int bin = 0;
    /// A point on the field in the direction of that part. It is as far away as all of the part
    /// would have to be in order to sound this loud.
    Vec3 position = Vec3::Zero();
    /// The part's share of the field's whole painted strength, from 0 to 1.
    float share = 0;
    /// The length of the TerrainPath from the listener to `position`, in metres.
    float length = 0;

    /// The level of all its pixels together at the listener, as on flat and open ground. It is in
    /// decibels relative to a source at 1 m.
    float level_db = -silence_db;
    /// What the terrain and foliage take from that level. The terrain's part is left out if the
    /// anchor is held under a roof.
    Bands loss_db{};
    /// How wide the part sounds, in degrees. It is 360 if the part is all round the listener.
    float spread = 0;
    /// The point to give to Acoustics as a source, in order to learn what buildings do to this
    /// emitter. It lies clear of the terrain, in the direction that the sound comes from and as far
    /// away as most of it, and out of doors if the part reaches there. The anchor of an indoor
    /// field stays under its roof, and Acoustics then finds the terrain's loss too.
    Vec3 anchor = Vec3::Zero();
    /// The share of its spread that no building hides, from 0 to 1. Terrain may still hide it.
    float in_sight = 1;
    /// Whether it was read from a bake, and not computed.
    bool baked = false;
    /// The part of `loss_db` that foliage takes, along the straight line to `anchor`.
    Bands foliage_db{};

    /// Returns what terrain and buildings together do to `level_db`. `of_anchor` is what Acoustics
    /// says of a source at `anchor`, and the result shares its paths.
    [[nodiscard]] Propagation heard(const Vec3& listener, Propagation of_anchor) const
    {
        // Acoustics has counted the foliage too.
        for (Bands* anchors_db : {&of_anchor.loss_db, &of_anchor.send_loss_db}) {
            for (std::size_t band = 0; band < foliage_db.size(); ++band) {
                float& db = (*anchors_db)[band];
                db = db < silence_db ? std::max(0.0F, db - foliage_db[band]) : db;
            }
        }
        // Most of a wide emitter may be hidden although its anchor is not.
        const float most_hidden = std::lerp(1.0F, 0.1F, std::min(spread / 30, 1.0F));
        const auto hidden = [&](std::size_t band) {
            return (1 - in_sight) *
                   std::min(most_hidden, std::pow(10.0F, -of_anchor.loss_db[band] / 10));
        };
        const float open = in_sight / std::max(in_sight + hidden(1), 1e-30F);
        const Vec3 way = open * (anchor - listener).normalized() + (1 - open) * of_anchor.direction;
        of_anchor.direction = way.norm() > 1e-3F ? Vec3(way.normalized()) : of_anchor.direction;
        of_anchor.width = std::lerp(std::max(of_anchor.width, std::min(spread / 2, 30.0F)),
                                    spread * in_sight, open);
        for (std::size_t band = 0; band < loss_db.size(); ++band) {
            of_anchor.loss_db[band] =
                std::min(silence_db, loss_db[band] - 10 * std::log10(in_sight + hidden(band)));
            of_anchor.send_loss_db[band] =
                std::min(silence_db, loss_db[band] + of_anchor.send_loss_db[band]);
        }
        return of_anchor;
    }
};

/// Turns each field of SoundFields into a few emitters. The cost grows with the logarithm of a
/// map's size. A position that is not finite throws an Error.
class Ambience : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Ambience/2";

    /// One sound field of the handle's snapshot.
    struct Field {
        /// Its name. The view lasts until the handle's next query.
        std::string_view name;
        /// Its settings as of that snapshot.
        FieldSettings settings;
    };

    /// What a plugin implements in order to answer Ambience. What it returns must last until its
    /// next call.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Ambience;
        /// Answers Ambience::emitters. An empty `field` stands for all of them.
        virtual std::span<const Emitter> emitters(const Endpoint& listener,
                                                  std::string_view field) = 0;
        /// Answers Ambience::fields, from the attached snapshot.
        virtual std::span<const Field> fields() = 0;
        /// Answers Ambience::painted, in square metres at full strength.
        virtual float painted(std::string_view field, const MapArea& area) = 0;
    };

    /// Returns the emitters of one field, or of all if none is named, ordered by field and then by
    /// bin. A bin with nothing in range has no emitter, and neither has a field that does not
    /// exist.
    [[nodiscard]] std::span<const Emitter> emitters(const Endpoint& listener,
                                                    std::string_view field = {}) &
    {
        return current<Interface>().emitters(listener, field);
    }

    /// Returns every field that has been built.
    [[nodiscard]] std::span<const Field> fields() & { return current<Interface>().fields(); }

    /// Returns a field's total strength within an area, as square metres at full strength.
    [[nodiscard]] float painted(std::string_view field, const MapArea& area)
    {
        return current<Interface>().painted(field, area);
    }
};

} // namespace atrium
