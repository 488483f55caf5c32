#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include <atrium/frame.hpp>

#include <sound/strength_map.hpp>

namespace atrium::sound {

namespace ambience {
class FieldBake;
}

inline constexpr int max_voices = 64;

/// A sound field, as snapshots hold it.
struct FieldResource {
    static constexpr std::string_view resource_type = "SoundField/1";

    FieldSettings settings;
    StrengthMap paint;
    std::shared_ptr<const ambience::FieldBake> bake{};
    /// A world cannot drop a resource. So a removed field stays as a blank one with this flag,
    /// until another field takes its place.
    bool removed = false;
    /// The resource itself is named by its number, so that it can be reused under another name.
    std::shared_ptr<const std::string> name{};

    /// The size of one pixel, in metres.
    [[nodiscard]] MapPoint pixel_size() const
    {
        return settings.area.sizes().cwiseQuotient(paint.size().cast<float>());
    }
    [[nodiscard]] MapPoint to_pixels(const MapPoint& place) const
    {
        return (place - settings.area.min()).cwiseQuotient(pixel_size());
    }

    /// The strength within an area, in square metres at full strength. Detail that is finer than
    /// `finest` metres is blurred.
    [[nodiscard]] double painted_in(const MapArea& area, float finest = 0) const;
    /// The mean strength in a square of `width` metres, which is continuous in its centre `place`.
    [[nodiscard]] float mean_near(const MapPoint& place, float width, float finest) const;

    void validate() const;
};

/// How far a point is within a layer from the ground up to `height`, from 0 to 1. It fades at the
/// top, and under the ground.
[[nodiscard]] float share_in_layer(float above_ground, float height);

/// Field names ignore case.
[[nodiscard]] inline bool same_name(std::string_view a, std::string_view b)
{
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return std::ranges::equal(a, b, {}, lower, lower);
}

/// Calls `visit(name, field)` for each field that has not been removed.
template <class Visitor>
void for_each_field(const Frame& frame, const Visitor& visit)
{
    const std::size_t count = frame.resource_names(FieldResource::resource_type).size();
    for (std::size_t id = 0; id < count; ++id) {
        if (const auto& field = frame.resource<FieldResource>(id); !field.removed) {
            visit(*field.name, field);
        }
    }
}

} // namespace atrium::sound
