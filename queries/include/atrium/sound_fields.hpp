#pragma once

/// @file
/// The service for sounds that are spread over the ground, such as rivers and woods.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <atrium/math.hpp>
#include <atrium/raster.hpp>

namespace atrium {

/// A place as seen from above: the world's x and z, in metres.
using MapPoint = Eigen::Vector2f;
/// A rectangle as seen from above, in the world's x and z.
using MapArea = Eigen::AlignedBox2f;

/// How a field's pixels are sorted into bins, each of which is played by one emitter. The bins are
/// centred on the listener, but do not turn with the listener.
enum class FieldModel : std::uint8_t {
    /// Each bin is a range of bearings. With `rings`, each is divided by distance too, according to
    /// where its own sound lies.
    sector,
    /// The bins are the cells of a grid in x and z.
    grid,
    /// The bins are ranges of bearings, divided into rings at fixed distances.
    polar,
    /// There is one emitter, in the direction in which the sound grows louder the fastest.
    gradient,
};

/// Where a sound field lies, and how it is played.
struct FieldSettings {
    /// The rectangle that its map is stretched over. Row 0 is at the lowest z.
    MapArea area{};
    /// How its pixels are shared among its emitters.
    FieldModel model = FieldModel::sector;
    /// The most emitters that play it at once, from 1 to 64.
    int voices = 8;
    /// Into how many rings of distance the voices of one bearing are divided. With 0, the model
    /// chooses.
    int rings = 0;
    /// Pixels that are farther than this many metres, as seen from above, are not heard. They fade
    /// over the last fifth of the range.
    float range = infinity;
    /// How many metres above the terrain the sound is, or above y = 0 where there is no terrain.
    float height = 0;
};

/// A brush stroke. It covers every pixel whose centre is within `radius` of a line, and at least
/// those that the line crosses.
struct Stroke {
    /// One end of the line.
    MapPoint from = MapPoint::Zero();
    /// The other end. If it is left out, the stroke is a disc.
    MapPoint to = from;
    /// Half of the stroke's width, in metres.
    float radius = 0;
};

/// Keeps the sounds that are spread over the ground, such as rivers and woods, for Ambience and
/// Audio. Get it from World::service, and use it on the writer's thread.
///
/// A field is a map of strengths from 0 to 1, each in proportion to the sound power of a square
/// metre. As with other edits, a change takes effect at the next build, and a call that throws
/// changes nothing. Names ignore case, and one that is unknown throws an Error. Painting costs time
/// in proportion to the pixels that it covers, and whatever lies beyond the map is left out.
class SoundFields {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "SoundFields/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "ambience";

    /// The most pixels along each side of a map.
    static constexpr int max_side = 8192;
    /// This many square metres at full strength are as loud as one point source.
    static constexpr float area_of_a_source = 25;

    /// Adds a field, with a copy of `strength` as its map. Throws if the name is empty or taken, or
    /// if a setting or a strength is out of range.
    virtual void add(std::string_view name, const FieldSettings& settings,
                     const Raster& strength) = 0;
    /// Removes a field and its map.
    virtual void remove(std::string_view name) = 0;
    /// Replaces a field's settings, and keeps its pixels.
    virtual void configure(std::string_view name, const FieldSettings& settings) = 0;
    /// Returns a field's settings, with pending edits.
    [[nodiscard]] virtual FieldSettings settings(std::string_view name) const = 0;

    /// Sets the pixels under a stroke to `strength`.
    virtual void paint(std::string_view name, const Stroke& stroke, float strength) = 0;
    /// Sets every pixel whose centre is in `area` to `strength`.
    virtual void fill(std::string_view name, const MapArea& area, float strength) = 0;
    /// Replaces a rectangle of pixels, whose first is at this column and row.
    virtual void paste(std::string_view name, int column, int row, const Raster& strength) = 0;

    /// Precomputes every field's emitters as of the last build, and returns the bytes of a file. A
    /// bake is only a cache, and is never required. `spacing` is the metres between its samples, or
    /// 0 for 64 samples along each field's longer side. `progress` is called with the share that is
    /// done.
    [[nodiscard]] virtual std::string bake(float spacing = 0,
                                           const std::function<void(double)>& progress = {}) = 0;
    /// Uses a file that bake() made. Throws if it is damaged, or was made of other fields or
    /// terrain than the last build has. A field stops using it once that field or the terrain is
    /// edited.
    virtual void load_bake(const std::filesystem::path& file) = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~SoundFields() = default;
};

} // namespace atrium
