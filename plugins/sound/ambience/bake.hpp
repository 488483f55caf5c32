#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bins.hpp"

namespace atrium::sound::ambience {

/// Identifies the terrain of one frame, within one run. It keeps no mesh alive, since a bake may
/// stay attached to a field long after its terrain has been replaced.
class TerrainState {
public:
    explicit TerrainState(const Frame& frame);

    /// Whether both have the very same mesh parts, in the same places.
    [[nodiscard]] bool operator==(const TerrainState& other) const;

private:
    struct PlacedPart {
        std::weak_ptr<const MeshPart> part;
        Vec3 position;
        Eigen::Matrix3f linear;
    };

    std::vector<PlacedPart> parts_;
};

/// A checksum of the terrain's triangles and placing, which is the same in every run.
[[nodiscard]] std::uint32_t checksum_of_terrain(const Frame& frame);

/// A checksum of all that a field's bins depend on, except the terrain.
[[nodiscard]] std::uint32_t checksum_of(const FieldResource& field);

/// A field's bins, as heard from the points of a lattice. See bake.cpp.
class FieldBake {
public:
    /// Metres above the ground at which the samples are taken: about a standing listener's.
    static constexpr float ear_height = 1.5F;
    /// The limit on samples times voices, which bounds a field's bake to 235 MB of memory.
    static constexpr std::size_t max_bins = std::size_t{1} << 22U;

    /// See SoundFields::bake.
    [[nodiscard]] static FieldBake make(const FieldResource& field, Ground& ground, float spacing,
                                        const std::function<void(double)>& progress);

    /// Interpolates the bins for a listener at a place, `height` metres above the ground. Returns
    /// false if the bake does not hold there.
    bool blend(const MapPoint& place, float height, std::vector<Bin>& blended) const;

    std::uint32_t field_checksum = 0;
    MapPoint origin = MapPoint::Zero();
    float spacing = 1;
    int columns = 0;
    int rows = 0;
    int voices = 0;
    /// For each sample, whether interpolation is accurate in the cell that begins there.
    std::vector<bool> trusted;
    /// By sample, then by voice.
    std::vector<Bin> bins;
    /// The terrain that it is valid for. It is set when the bake is loaded.
    std::shared_ptr<const TerrainState> terrain;
};

/// The content of a bake file. docs/methods/fields.md has the layout, and bake_file.cpp the code.
struct BakeFile {
    static constexpr std::size_t max_bytes = std::size_t{1} << 30U;

    std::uint32_t terrain_checksum = 0;
    std::vector<std::pair<std::string, FieldBake>> fields;

    [[nodiscard]] std::string to_bytes() const;
    [[nodiscard]] static BakeFile read(const std::filesystem::path& file);
};

} // namespace atrium::sound::ambience
