#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include <atrium/acoustics.hpp>
#include <atrium/sound_fields.hpp>

namespace atrium {

/// Stands for one part of a sound field, as one listener hears it.
struct Emitter {
    std::string_view field{};
    /// Below the field's `voices`. As the listener moves, the emitter of each bin glides.
    int bin = 0;
    /// On the field, toward that part, and as far off as all of it would have to lie in order to be
    /// as loud.
    Vec3 position = Vec3::Zero();
    /// Of the field's whole painted strength.
    float share = 0;
    /// Of the TerrainPath from the listener to `position`.
    float length = 0;

    /// The sum over its pixels at the listener, on flat and open ground, against a source at 1 m.
    float level_db = -silence_db;
    /// What the terrain takes from that; none if a roof holds the anchor down.
    Bands loss_db{};
    /// In degrees, up to 360 where it is all round.
    float spread = 0;
    /// Out of doors if that part reaches there, clear of the terrain, in the direction that it
    /// comes from, and as far off as most of it. Give it to Acoustics, to learn what buildings do.
    /// An indoor field's stays under its roof, and Acoustics then finds the terrain's loss too.
    Vec3 anchor = Vec3::Zero();
    /// The share of its spread that nothing but terrain may hide.
    float in_sight = 1;
    /// Whether it comes from a bake.
    bool baked = false;

    /// What terrain and buildings together do to `level_db`, given how the anchor is heard.
    [[nodiscard]] Propagation heard(const Vec3& listener, Propagation of_anchor) const
    {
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

/// Turns the fields of SoundFields into a few emitters each. Its cost grows with the logarithm of a
/// map's size. A position that is not finite is an error.
class Ambience : public QueryHandle {
public:
    static constexpr std::string_view id = "Ambience/1";

    struct Field {
        std::string_view name;
        FieldSettings settings;
    };

    class Interface : public Query {
    public:
        using Type = Ambience;
        virtual std::span<const Emitter> emitters(const Endpoint& listener,
                                                  std::string_view field) = 0;
        virtual std::span<const Field> fields() = 0;
        virtual float painted(std::string_view field, const MapArea& area) = 0;
    };

    /// Those of one field, or of all, in the order of their fields and bins. A bin with nothing in
    /// range has none, and neither has a field that does not exist.
    [[nodiscard]] std::span<const Emitter> emitters(const Endpoint& listener,
                                                    std::string_view field = {}) &
    {
        return current<Interface>().emitters(listener, field);
    }

    [[nodiscard]] std::span<const Field> fields() & { return current<Interface>().fields(); }

    /// A field's strength within an area, in square metres at full strength.
    [[nodiscard]] float painted(std::string_view field, const MapArea& area)
    {
        return current<Interface>().painted(field, area);
    }
};

} // namespace atrium
