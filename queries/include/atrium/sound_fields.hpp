#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <atrium/math.hpp>
#include <atrium/raster.hpp>

namespace atrium {

/// A place, and a rectangle, as seen from above: x and z in metres.
using MapPoint = Eigen::Vector2f;
using MapArea = Eigen::AlignedBox2f;

/// How a field's pixels are shared among its emitters. The bins are centred on the listener, and
/// never turn.
enum class FieldModel : std::uint8_t {
    sector,   ///< By bearing; and with `rings`, by where each sector's own sound lies.
    grid,     ///< By x and z.
    polar,    ///< By bearing, and by rings at fixed distances.
    gradient, ///< One emitter, toward where the sound grows the fastest.
};

struct FieldSettings {
    /// What its map is stretched over, with row 0 at the lowest z.
    MapArea area{};
    FieldModel model = FieldModel::sector;
    /// The most emitters that stand for it, up to 64.
    int voices = 8;
    /// Into how many the voices of one bearing are divided by distance. 0 leaves it to the model.
    int rings = 0;
    /// Metres, as seen from above, beyond which a pixel is not heard. It fades over the last fifth.
    float range = infinity;
    /// Above the terrain, or above y = 0 where there is none.
    float height = 0;
};

/// Every pixel whose centre is within `radius` of a line, and at least those that the line crosses.
struct Stroke {
    MapPoint from = MapPoint::Zero();
    MapPoint to = from;
    float radius = 0;
};

/// Sounds that are spread over the ground, such as rivers and woods, for Ambience and Audio. Get it
/// from World::service. For the writer's thread.
///
/// A strength is from 0 to 1, and is in proportion to the power of each square metre. Like other
/// edits, these take effect at the next build, and a call that throws changes nothing. Names ignore
/// case.
class SoundFields {
public:
    static constexpr std::string_view id = "SoundFields/1";
    static constexpr std::string_view plugin = "ambience";

    /// A map may be this many pixels wide and high.
    static constexpr int max_side = 8192;
    /// So many square metres at full strength are as loud as one source.
    static constexpr float area_of_a_source = 25;

    virtual void add(std::string_view name, const FieldSettings& settings,
                     const Raster& strength) = 0;
    virtual void remove(std::string_view name) = 0;
    /// Keeps its pixels.
    virtual void configure(std::string_view name, const FieldSettings& settings) = 0;
    /// With pending edits. Throws if there is no such field.
    [[nodiscard]] virtual FieldSettings settings(std::string_view name) const = 0;

    // Painting costs what it covers. Whatever lies beyond the map is left out.

    virtual void paint(std::string_view name, const Stroke& stroke, float strength) = 0;
    /// Every pixel whose centre is in `area`.
    virtual void fill(std::string_view name, const MapArea& area, float strength) = 0;
    /// Replaces the pixels from this one on.
    virtual void paste(std::string_view name, int column, int row, const Raster& strength) = 0;

    // A bake is a cache of every field's emitters, which is never needed. These two go by the last
    // build.

    /// Returns the bytes of a file. `spacing` is the metres between its samples, or 0 for 64 along
    /// each field's longer side. `progress` is told the share that is done.
    [[nodiscard]] virtual std::string bake(float spacing = 0,
                                           const std::function<void(double)>& progress = {}) = 0;
    /// Throws if the file is damaged, or was made of other fields or terrain. A field stops using
    /// it once that field or the terrain is edited.
    virtual void load_bake(const std::filesystem::path& file) = 0;

protected:
    ~SoundFields() = default;
};

} // namespace atrium
