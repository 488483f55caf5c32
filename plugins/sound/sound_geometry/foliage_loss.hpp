#pragma once

#include <optional>
#include <vector>

#include <atrium/container.hpp>
#include <sound/field.hpp>
#include <sound/ground.hpp>
#include <sound/sound_foliage.hpp>

#include "foliage_count.hpp"

namespace atrium::sound::geometry {

/// Answers SoundFoliage. See foliage_loss.cpp.
class FoliageLoss final : public SoundFoliage::Interface {
public:
    void attach(const QueryInputs& inputs);

    Spectrum energy_left(const Route& route) override;

private:
    /// A stretch of a route that is in foliage, in metres from the listener.
    struct Stretch {
        float begin;
        float end;
        /// From 0 to 1. It is the share of those metres that count toward the cap.
        float density;
        Spectrum db_per_metre;
    };
    /// One straight leg of a route that is `total` metres long.
    struct Leg {
        Vec3 from;
        Vec3 direction;
        float begin;
        float end;
        float total;

        [[nodiscard]] Vec3 at(float metres) const { return from + direction * (metres - begin); }
    };

    void add_volumes(const Leg& leg);
    /// Adds the volumes between two points, which stand for the route from `begin` to `end`.
    void add_volumes_between(const Vec3& from, const Vec3& to, float begin, float end);
    void add_painted(const Leg& leg, const FieldResource& field);
    /// The ground's height, interpolated on a coarse lattice.
    [[nodiscard]] float ground_near(const MapPoint& place);
    [[nodiscard]] Spectrum loss_of_stretches();

    Heeded heeded_;
    FoliageCount volumes_;
    std::optional<OcclusionRay> occlusion_;
    /// The fields that have foliage. They live as long as the frame of `occlusion_`.
    std::vector<const FieldResource*> woods_;
    /// It is empty while `woods_` is.
    std::optional<Ground> ground_;

    // Scratch space.
    std::vector<Stretch> stretches_;
    std::vector<Stretch> current_;
};

} // namespace atrium::sound::geometry
