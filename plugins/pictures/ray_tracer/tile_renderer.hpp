#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/occlusion_ray.hpp>
#include <atrium/region_lookup.hpp>

#include "render_context.hpp"

namespace atrium::tracer {

/// Where in its pixel the sample of this number lies.
[[nodiscard]] Lens::Pixel sample_offset(int sample);

/// Traces and shades one tile at a time. Each kind of ray goes as one batch for the whole tile. It
/// belongs to one thread at a time.
class TileRenderer {
public:
    /// A tile is a row of square blocks, each of which a structure may trace as one beam.
    static constexpr int block_side = 8;
    static constexpr int tile_columns = 8 * block_side;

    /// The queries that the shot needs must be active, and it must outlive this.
    TileRenderer(const Snapshot& snapshot, const RenderContext& context);

    [[nodiscard]] OcclusionRay& occlusion() { return *occlusion_; }

    /// Draws the tile with this top left pixel.
    void paint(int column, int row, Picture& picture);

private:
    static constexpr std::size_t tile_pixels = tile_columns * block_side;

    /// The pixel that a ray belongs to, and the share of that pixel's colour that it carries.
    struct PathState {
        std::uint32_t pixel;
        float weight;
    };
    /// A hit that is waiting for its shadow ray and its occlusion rays.
    struct ShadingPoint {
        Radiance skylit;
        Radiance sunlit;
        /// Just off the face.
        Vec3 point;
        Vec3 normal;
        std::uint32_t pixel;
        float reach;
    };

    void list_pixels(int column, int row, int columns);
    void trace_sample();
    void look_for_floors();
    void paint_cut();
    void find_albedos();
    void shade(std::size_t index);
    void continue_path(std::size_t index, const Vec3& direction, float weight);
    void add_sunlight();
    void add_skylight();
    /// Returns whether each of `shadow_rays_` is blocked.
    [[nodiscard]] std::span<const bool> find_blocked();

    const RenderContext* context_;
    RayShooting rays_;
    std::optional<RegionLookup> rooms_;
    std::optional<OcclusionRay> occlusion_;

    int sample_ = 0;
    /// The column and row of each of the tile's pixels, block after block. Those beyond the picture
    /// repeat its edge.
    std::vector<Eigen::Vector2i> pixels_;
    std::array<Radiance, tile_pixels> sums_{};
    std::array<float, tile_pixels> depths_{};

    // The rays of the current bounce, and of the next.
    std::vector<Ray> batch_;
    std::vector<PathState> paths_;
    std::vector<Hit> hits_;
    std::vector<Radiance> albedos_;
    std::vector<Ray> next_batch_;
    std::vector<PathState> next_paths_;

    std::vector<ShadingPoint> shading_points_;
    std::vector<Ray> shadow_rays_;
    Eigen::Array<bool, Eigen::Dynamic, 1> blocked_;
    std::vector<Vec3> points_;
    std::vector<RegionId> regions_;
};

} // namespace atrium::tracer
