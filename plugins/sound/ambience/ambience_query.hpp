#pragma once

#include <atrium/ambience.hpp>
#include <atrium/container.hpp>
#include <sound/sound_foliage.hpp>
#include <sound/sound_geometry.hpp>

#include "bake.hpp"

namespace atrium::sound::ambience {

/// Turns each bin of each field into an emitter.
class AmbienceQuery final : public Ambience::Interface {
public:
    void attach(const QueryInputs& inputs);

    std::span<const Emitter> emitters(const Endpoint& listener, std::string_view only) override;
    std::span<const Ambience::Field> fields() override;
    float painted(std::string_view name, const MapArea& area) override;

private:
    struct Parts {
        explicit Parts(const Snapshot& snapshot)
            : rays(snapshot.query<SoundRays>()), foliage(snapshot.query<SoundFoliage>()),
              ground(snapshot), bin_builder(ground)
        {
        }

        SoundRays rays;
        SoundFoliage foliage;
        Ground ground;
        BinBuilder bin_builder;
    };

    /// Fills `baked_` from the field's bake. Returns false if there is none that holds here.
    bool read_from_bake(const FieldResource& field, const Vec3& listener);
    [[nodiscard]] Emitter emitter_of(const FieldResource& field, const Bin& bin,
                                     const Endpoint& listener);
    [[nodiscard]] Vec3 anchor_of(const FieldResource& field, const Bin& bin, const Vec3& listener);
    void add_foliage(Emitter& emitter, const Vec3& listener);
    /// Where an anchor at this place stands, unless the terrain hides it.
    [[nodiscard]] Vec3 lifted(const FieldResource& field, const MapPoint& place);
    [[nodiscard]] bool is_indoors(const FieldResource& field);
    [[nodiscard]] bool has_buildings() const;

    std::optional<Parts> parts_;
    /// The terrain of the bake that was last checked against this snapshot's, and the result.
    std::shared_ptr<const TerrainState> checked_terrain_;
    bool terrain_matches_ = false;
    std::vector<Bin> baked_;
    std::vector<Emitter> emitters_;
    std::vector<Ambience::Field> fields_;
};

} // namespace atrium::sound::ambience
