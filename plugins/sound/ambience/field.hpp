#pragma once

#include <algorithm>
#include <optional>

#include <atrium/frame.hpp>

#include "strength_map.hpp"

namespace atrium::ambience {

class FieldBake;

inline constexpr int most_voices = 64;

/// A sound field, as snapshots hold it.
struct Field {
    static constexpr std::string_view resource_type = "SoundField/1";

    FieldSettings settings;
    Paint paint;
    std::shared_ptr<const FieldBake> bake{};
    /// A resource's name stays for good.
    bool removed = false;

    /// In metres.
    [[nodiscard]] MapPoint pixel_size() const
    {
        return settings.area.sizes().cwiseQuotient(paint.size().cast<float>());
    }
    [[nodiscard]] MapPoint to_pixels(const MapPoint& place) const
    {
        return (place - settings.area.min()).cwiseQuotient(pixel_size());
    }

    void validate() const;
};

[[nodiscard]] inline bool same_name(std::string_view a, std::string_view b)
{
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return std::ranges::equal(a, b, {}, lower, lower);
}

/// Calls `visit(name, field)`.
template <class Visitor>
void for_each_field(const Frame& frame, const Visitor& visit)
{
    const std::span<const std::string> names = frame.resource_names(Field::resource_type);
    for (std::size_t id = 0; id < names.size(); ++id) {
        if (const auto& field = frame.resource<Field>(id); !field.removed) {
            visit(names[id], field);
        }
    }
}

} // namespace atrium::ambience
