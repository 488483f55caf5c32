#pragma once

#include <atrium/ambience.hpp>
#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

#include "bake.hpp"

namespace atrium::ambience {

class AmbienceQuery final : public Ambience::Interface {
public:
    void attach(const QueryInputs& inputs);

    std::span<const Emitter> emitters(const Endpoint& listener, std::string_view only) override;
    std::span<const Ambience::Field> fields() override;
    float painted(std::string_view name, const MapArea& area) override;

private:
    struct Parts {
        explicit Parts(const Snapshot& snapshot)
            : rays(snapshot.query<RayShooting>()), ground(snapshot), binner(ground)
        {
        }

        RayShooting rays;
        Ground ground;
        Binner binner;
    };

    /// Whether the field's bake has filled `baked_`.
    bool look_up(const Field& field, const Vec3& listener);
    [[nodiscard]] Emitter emitter_of(const Field& field, const Bin& bin, const Endpoint& listener);
    [[nodiscard]] Vec3 anchor_of(const Field& field, const Bin& bin, const Vec3& listener);
    /// Where an anchor stands at a place, unless terrain hides it.
    [[nodiscard]] Vec3 lifted(const Field& field, const MapPoint& place);
    [[nodiscard]] bool is_indoors(const Field& field);
    [[nodiscard]] bool has_buildings() const;

    std::optional<Parts> parts_;
    /// Found when a bake asks for it.
    std::optional<TerrainState> terrain_;
    std::vector<Bin> baked_;
    std::vector<Emitter> emitters_;
    std::vector<Ambience::Field> fields_;
};

} // namespace atrium::ambience
