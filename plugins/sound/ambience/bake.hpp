#pragma once

#include <functional>

#include "bins.hpp"

namespace atrium::ambience {

/// The terrain of one frame.
class TerrainState {
public:
    explicit TerrainState(const Frame& frame);

    /// Of its triangles in world space. The same in any run, unlike what operator== compares.
    [[nodiscard]] std::uint32_t checksum() const;
    /// Whether they have the very same meshes, in the same places.
    [[nodiscard]] bool operator==(const TerrainState& other) const;

private:
    std::vector<Object> objects_;
};

/// Of all that a field's bins depend on, but the terrain.
[[nodiscard]] std::uint32_t checksum_of(const Field& field);

/// A field's bins, as heard from the points of a lattice.
class FieldBake {
public:
    static constexpr float ear_height = 1.5F;
    /// Samples times voices.
    static constexpr std::size_t most_bins = std::size_t{1} << 22U;

    /// See SoundFields::bake.
    [[nodiscard]] static FieldBake make(const Field& field, Ground& ground, float spacing,
                                        const std::function<void(double)>& progress);

    /// Fills `blended` and returns true, if it knows what is heard at a place, from a `height`
    /// above the ground.
    bool blend(const MapPoint& place, float height, std::vector<Bin>& blended) const;

    std::uint32_t field_checksum = 0;
    MapPoint origin = MapPoint::Zero();
    float spacing = 1;
    int columns = 0;
    int rows = 0;
    int voices = 0;
    /// By sample: whether blending is true to the field in the cell that begins there.
    std::vector<bool> trusted;
    /// By sample, then by voice.
    std::vector<Bin> bins;
    /// What it holds for, once it is loaded.
    std::shared_ptr<const TerrainState> terrain;
};

} // namespace atrium::ambience
