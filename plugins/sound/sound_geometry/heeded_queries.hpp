#pragma once

#include <optional>
#include <vector>

#include <atrium/container.hpp>
#include <sound/sound_geometry.hpp>

#include "foliage_count.hpp"

namespace atrium::sound::geometry {

/// Answers SoundRays from RayShooting.
class HeededRays final : public SoundRays::Interface {
public:
    void attach(const QueryInputs& inputs);

    void set_layers(LayerMask layers) override { heeded_.set_layers(layers); }
    void closest(std::span<const Ray> rays, std::span<Hit> hits) override;
    void any(std::span<const Ray> rays, std::span<bool> blocked) override;
    std::span<const Hit> all(const Ray& ray) override;

private:
    /// The same rays, on the heeded layers only. They last until the next call.
    [[nodiscard]] std::span<const Ray> masked(std::span<const Ray> rays);
    [[nodiscard]] bool is_on_foliage(const Hit& hit) const;
    /// The first hit of a masked ray that is not on foliage, or a null hit.
    [[nodiscard]] Hit first_past_foliage(const Ray& ray);

    std::optional<RayShooting> rays_;
    Heeded heeded_;
    FoliageCount foliage_;
    std::vector<Ray> masked_;
    std::vector<Hit> hits_;
};

/// Answers SoundOcclusion from OcclusionRay.
class HeededOcclusion final : public SoundOcclusion::Interface {
public:
    void attach(const QueryInputs& inputs);

    void set_layers(LayerMask layers) override { heeded_.set_layers(layers); }
    std::span<const Layer> layers(const Segment& segment) override;

private:
    std::optional<OcclusionRay> occlusion_;
    Heeded heeded_;
    std::vector<Layer> walls_;
};

} // namespace atrium::sound::geometry
