#include <sound/field.hpp>

#include <atrium/detail/require.hpp>

namespace atrium::sound {
namespace {

void validate_effects(const FieldSettings& settings)
{
    const auto all_within = [](const Bands& bands, float least, float most) {
        return std::ranges::all_of(bands,
                                   [&](float each) { return each >= least && each <= most; });
    };
    if (const auto& foliage = settings.foliage) {
        require(foliage->height > 0 && foliage->height <= 1e6F,
                "the height of a field's foliage must be above 0, and at most 1e6 m");
        require(all_within(foliage->db_per_metre, 0, silence_db),
                "the db_per_metre of a field's foliage must be from 0 to 120");
    }
    if (const auto& reverb = settings.reverb) {
        require(all_within(reverb->decay_s, 0.01F, 100),
                "the decay_s of a field's reverb must be from 0.01 to 100");
        require(reverb->wet_db >= -silence_db && reverb->wet_db <= 40,
                "the wet_db of a field's reverb must be from -120 to 40");
        require(reverb->fade >= 0.1F && reverb->fade <= 1e6F,
                "the fade of a field's reverb must be from 0.1 to 1e6 m");
        require(reverb->height > 0 && reverb->height <= 1e6F,
                "the height of a field's reverb must be above 0, and at most 1e6 m");
    }
}

} // namespace

void FieldResource::validate() const
{
    require(is_in_range(settings.area.min()) && is_in_range(settings.area.max()) &&
                settings.area.sizes().minCoeff() >= 0.01F,
            "a field's area must be finite, with its max at least 0.01 above its min in x and z");
    require(pixel_size().maxCoeff() <= 100 * pixel_size().minCoeff(),
            "a field's area may stretch a pixel to at most 100 times as long as it is wide");
    require(settings.model <= FieldModel::gradient, "a field's model is not one of the four");
    require(settings.voices >= 1 && settings.voices <= max_voices,
            "a field's voices must be from 1 to 64");
    require(settings.rings >= 0 && settings.rings <= settings.voices,
            "a field cannot have more rings than voices, nor fewer than 0");
    require(settings.range >= 0.01F, "a field's range must be at least 0.01");
    require(std::abs(settings.height) <= 1e6F, "a field's height must be within 1e6 m");
    validate_effects(settings);
}

double FieldResource::painted_in(const MapArea& area, float finest) const
{
    const MapArea pixels(to_pixels(area.min()), to_pixels(area.max()));
    const float finest_side = std::max(1.0F, finest / pixel_size().maxCoeff());
    double sum = 0;
    paint.descend([&](const PixelSquare& square, const Moments& moments) {
        const float count = square.side * square.side;
        const float share = square.area().intersection(pixels).sizes().cwiseMax(0).prod() / count;
        // A square at full strength is the same all over.
        if (share > 0 && share < 1 && square.side > finest_side && moments.sum < count) {
            return true;
        }
        sum += share > 0 ? share * moments.sum : 0;
        return false;
    });
    return sum * pixel_size().prod();
}

float FieldResource::mean_near(const MapPoint& place, float width, float finest) const
{
    const MapArea square(place.array() - width / 2, place.array() + width / 2);
    return std::min(1.0F, static_cast<float>(painted_in(square, finest)) / (width * width));
}

float share_in_layer(float above_ground, float height)
{
    // Metres on either side of the top over which the layer fades. It also reaches this far under
    // the ground in full, and then fades, since that is known only roughly.
    constexpr float fade = 2;
    const float top_fade = std::clamp(height / 2, fade / 4, fade);
    return std::clamp(
        std::min(0.5F + (height - above_ground) / (2 * top_fade), 2 + above_ground / fade), 0.0F,
        1.0F);
}

} // namespace atrium::sound
