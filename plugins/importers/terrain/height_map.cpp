#include "height_map.hpp"

#include <utility>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/terrains.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

/// The cells along a chunk's side. Smaller chunks make an edit cheaper, but give the mesh more
/// parts, each with a tree of its own.
constexpr int chunk_cells = 32;

/// Returns the chunk that holds a sample. On a border, that is the later one.
Eigen::Vector2i terrain_chunk_of(const Eigen::Vector2i& sample, const Eigen::Vector2i& last_sample)
{
    return sample.cwiseMin(last_sample - Eigen::Vector2i::Ones()).cwiseMax(0) / chunk_cells;
}

void check_heights(const Raster& heights)
{
    heights.validate();
    require(is_in_range(Eigen::VectorXf::Map(heights.values.data(), std::ssize(heights.values))),
            "a height must be finite, and within 1e9 m");
}

} // namespace

HeightMap::HeightMap(const Raster& heights, const Eigen::Vector2f& spacing)
    : last_sample_(heights.columns - 1, heights.rows - 1), spacing_(spacing),
      chunks_across_(terrain_chunk_of(last_sample_, last_sample_).x() + 1)
{
    check_limit(heights.values.size(), Terrains::max_samples, "samples");
    check_heights(heights);
    if (last_sample_.minCoeff() < 1) {
        throw Error("a height map needs at least 2 by 2 samples");
    }
    if (!(spacing.array() >= static_cast<float>(sample_spacings.min)).all() ||
        spacing.maxCoeff() > sample_spacings.max) {
        throw Error("a height map's spacing must be from 0.0001 to 100000");
    }
    for (int row = 0; row <= terrain_chunk_of(last_sample_, last_sample_).y(); ++row) {
        for (int column = 0; column < chunks_across_; ++column) {
            chunks_.push_back(
                mesh_of(samples_of({column, row}), [&](int x, int z) { return heights.at(x, z); }));
        }
    }
    mesh_ = Mesh::join(chunks_);
}

float HeightMap::at(int column, int row) const
{
    require_within({column, row});
    const Eigen::Vector2i chunk = terrain_chunk_of({column, row}, last_sample_);
    const SampleRange samples = samples_of(chunk);
    const MeshPart& part = *chunks_[chunk.y() * chunks_across_ + chunk.x()].parts().front();
    ATRIUM_ASSERT(samples.contains(Eigen::Vector2i(column, row)) &&
                  std::ssize(part.vertices) == (samples.sizes().array() + 1).prod());
    return part
        .vertices[(row - samples.min().y()) * (samples.sizes().x() + 1) + column -
                  samples.min().x()]
        .y();
}

void HeightMap::set(int column, int row, const Raster& heights, Publish publish)
{
    check_heights(heights);
    const Eigen::Vector2i first(column, row);
    require_within(first);
    const SampleRange changed(first,
                              first + Eigen::Vector2i(heights.columns - 1, heights.rows - 1));
    require_within(changed.max());
    const auto height = [&](int x, int z) {
        return changed.contains(Eigen::Vector2i(x, z)) ? heights.at(x - column, z - row) : at(x, z);
    };

    // The cells around a sample change with it.
    const SampleRange cells((first.array() - 1).max(0),
                            (changed.max().array() + 1).min(last_sample_.array()));
    const SampleRange touched(terrain_chunk_of(cells.min(), last_sample_),
                              terrain_chunk_of(changed.max(), last_sample_));
    HeightMap edited = *this;
    Box differs;
    for (int z = touched.min().y(); z <= touched.max().y(); ++z) {
        for (int x = touched.min().x(); x <= touched.max().x(); ++x) {
            Mesh& chunk = edited.chunks_[z * chunks_across_ + x];
            differs.extend(chunk.bounds());
            chunk = mesh_of(samples_of({x, z}), height);
            differs.extend(chunk.bounds());
        }
    }
    const Eigen::Vector2f low = cells.min().cast<float>().cwiseProduct(spacing_);
    const Eigen::Vector2f high = cells.max().cast<float>().cwiseProduct(spacing_);
    differs.clamp({Vec3(low.x(), -infinity, low.y()), Vec3(high.x(), infinity, high.y())});
    edited.mesh_ = Mesh::join(edited.chunks_);
    std::swap(*this, edited);
    try {
        publish(mesh_, differs);
    } catch (...) {
        std::swap(*this, edited);
        throw;
    }
}

HeightMap::SampleRange HeightMap::samples_of(const Eigen::Vector2i& chunk) const
{
    return {chunk * chunk_cells, ((chunk.array() + 1) * chunk_cells).min(last_sample_.array())};
}

Mesh HeightMap::mesh_of(const SampleRange& samples, FunctionRef<float(int, int)> height) const
{
    const auto across = static_cast<std::uint32_t>(samples.sizes().x() + 1);
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    vertices.reserve(across * (samples.sizes().y() + 1));
    triangles.reserve(2 * samples.volume());
    for (int row = samples.min().y(); row <= samples.max().y(); ++row) {
        for (int column = samples.min().x(); column <= samples.max().x(); ++column) {
            const auto here = static_cast<std::uint32_t>(vertices.size());
            vertices.emplace_back(static_cast<float>(column) * spacing_.x(), height(column, row),
                                  static_cast<float>(row) * spacing_.y());
            if (row > samples.min().y() && column > samples.min().x()) {
                triangles.push_back({here - across - 1, here - 1, here});
                triangles.push_back({here - across - 1, here, here - across});
            }
        }
    }
    return {std::move(vertices), std::move(triangles)};
}

void HeightMap::require_within(const Eigen::Vector2i& sample) const
{
    if (!SampleRange(Eigen::Vector2i::Zero(), last_sample_).contains(sample)) {
        const auto text = [](const Eigen::Vector2i& each) {
            return "[" + std::to_string(each.x()) + ", " + std::to_string(each.y()) + "]";
        };
        throw Error("the sample " + text(sample) + " is beyond the height map, which runs from " +
                    "[0, 0] to " + text(last_sample_));
    }
}

} // namespace atrium::importers
