#pragma once

/// @file
/// The service for sounds that are spread over the ground, such as rivers and woods.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <atrium/material.hpp>
#include <atrium/math.hpp>
#include <atrium/raster.hpp>

namespace atrium {

/// A place as seen from above: the world's x and z, in metres.
using MapPoint = Eigen::Vector2f;
/// A rectangle as seen from above, in the world's x and z.
using MapArea = Eigen::AlignedBox2f;

/// What dense foliage takes from sound, in decibels for each metre, by table A.1 of ISO 9613-2. The
/// figure for 5 kHz lies between those for 4 and 8 kHz.
inline constexpr Bands dense_foliage_db_per_metre{0.04F, 0.06F, 0.10F};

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

/// Makes a field a vegetation map, which muffles every sound that passes through it. A pixel's
/// strength is how dense the foliage is there.
struct FieldFoliage {
    /// How many metres it reaches above the terrain, or above y = 0 where there is no terrain.
    float height = 15;
    /// The loss for each metre at full strength. The default is that of the material `foliage`.
    Bands db_per_metre = dense_foliage_db_per_metre;
};

/// Makes a field a reverb map. Out of doors, its reverb takes the place of the traced one, as far
/// as the field is painted round the listener.
struct FieldReverb {
    /// Reverb::decay_s at full strength. Each time must be from 0.01 to 100 seconds.
    Bands decay_s{1, 1, 1};
    /// Reverb::wet_db at full strength. It must be from -120 to 40.
    float wet_db = -20;
    /// Over how many metres it fades at an edge of the paint. It must be at least 0.1.
    float fade = 10;
    /// How many metres it reaches above the terrain, or above y = 0 where there is no terrain.
    float height = 30;
};

/// Where a sound field lies, how it is played, and what it does to other sounds.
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
    /// If it is set, the painted ground is covered in foliage.
    std::optional<FieldFoliage> foliage{};
    /// If it is set, the painted ground has this reverb.
    std::optional<FieldReverb> reverb{};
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
    static constexpr std::string_view id = "SoundFields/2";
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
