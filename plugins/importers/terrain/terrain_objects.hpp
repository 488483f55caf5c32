#pragma once

#include <atrium/importers.hpp>
#include <atrium/terrains.hpp>

#include "height_map.hpp"

namespace atrium::importers {

/// Implements the Terrains service, and keeps the height map behind each of its objects.
class TerrainObjects final : public Terrains {
public:
    explicit TerrainObjects(World& world) : world_(&world), models_(world, "a height map") {}

    /// Makes the importer of the `terrain` key, with its `set_height` edit.
    [[nodiscard]] Importer importer() const;

    ObjectId add(ObjectSettings settings, const std::filesystem::path& file,
                 const Value& options) override;
    ObjectId add(ObjectSettings settings, const Raster& heights,
                 const Eigen::Vector2f& spacing) override;
    void set(ObjectId object, int column, int row, const Raster& heights) override;
    [[nodiscard]] float at(ObjectId object, int column, int row) const override;

private:
    [[nodiscard]] Imported read(const std::filesystem::path& file, const Value& options) const;
    [[nodiscard]] static Imported imported(HeightMap model);
    ObjectId add(ObjectSettings settings, const Imported& ground);

    World* world_;
    ObjectModels<HeightMap> models_;
};

/// Whether this is a .raw file of triangles, and not of heights. It is then a text, with nine or
/// more numbers on a line.
[[nodiscard]] bool is_raw_mesh(const std::filesystem::path& file);

} // namespace atrium::importers
