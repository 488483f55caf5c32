#pragma once

#include <vector>

#include <atrium/mesh.hpp>
#include <atrium/raster.hpp>

#include "object_models.hpp"

namespace atrium::importers {

/// The range of a height map's `spacing`, in metres.
inline constexpr Range sample_spacings{1e-4, 1e5};

/// A height field as a mesh of square chunks, with two triangles for each cell. An edit meshes only
/// the chunks that it touches. The vertices are the only copy of the heights, and a sample on a
/// chunk's border is stored, equally, in each chunk that shares it.
class HeightMap {
public:
    HeightMap(const Raster& heights, const Eigen::Vector2f& spacing);

    [[nodiscard]] const Mesh& mesh() const { return mesh_; }
    [[nodiscard]] float at(int column, int row) const;
    /// Replaces the heights from this sample on. If anything throws, the map stays as it was.
    void set(int column, int row, const Raster& heights, Publish publish);

private:
    using SampleRange = Eigen::AlignedBox2i;

    /// Returns the samples of a chunk, with both ends included.
    [[nodiscard]] SampleRange samples_of(const Eigen::Vector2i& chunk) const;
    [[nodiscard]] Mesh mesh_of(const SampleRange& samples,
                               FunctionRef<float(int, int)> height) const;
    void require_within(const Eigen::Vector2i& sample) const;

    Eigen::Vector2i last_sample_;
    Eigen::Vector2f spacing_;
    int chunks_across_;
    /// They are stored row after row, and each has one part.
    std::vector<Mesh> chunks_;
    Mesh mesh_;
};

} // namespace atrium::importers
