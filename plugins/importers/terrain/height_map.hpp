#pragma once

#include <vector>

#include <atrium/mesh.hpp>
#include <atrium/raster.hpp>

#include "object_models.hpp"

namespace atrium::importers {

/// What a height map's `spacing` may be.
inline constexpr Range sample_spacings{1e-4, 1e5};

/// Ground in square chunks of two triangles a cell. Their vertices are the only copy of the
/// heights.
class HeightMap {
public:
    HeightMap(const Raster& heights, const Eigen::Vector2f& spacing);

    [[nodiscard]] const Mesh& mesh() const { return mesh_; }
    [[nodiscard]] float at(int column, int row) const;
    /// If anything throws, it stays as it was.
    void set(int column, int row, const Raster& heights, Publish publish);

private:
    using Samples = Eigen::AlignedBox2i;

    /// Both of its ends are samples of the chunk.
    [[nodiscard]] Samples samples_of(const Eigen::Vector2i& chunk) const;
    [[nodiscard]] Mesh mesh_of(const Samples& samples, FunctionRef<float(int, int)> height) const;
    void require_within(const Eigen::Vector2i& sample) const;

    Eigen::Vector2i last_sample_;
    Eigen::Vector2f spacing_;
    int chunks_across_;
    std::vector<Mesh> chunks_;
    Mesh mesh_;
};

} // namespace atrium::importers
