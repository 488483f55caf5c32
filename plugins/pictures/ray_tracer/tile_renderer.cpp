// Traces a tile breadth first: all its camera rays as one batch, then all the rays of each further
// bounce, then the shadow rays and the occlusion rays. Batches let the structure use packets and
// wavefronts. Samples follow a fixed low-discrepancy sequence, so a picture is the same on any
// number of threads.

#include "tile_renderer.hpp"

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/trace_through.hpp>

#include "lighting.hpp"
#include "section.hpp"

namespace atrium::tracer {
namespace {

/// It ends the rays between two mirrors, and limits how many ceilings a plan sees through.
constexpr int max_bounces = 6;
/// A ray that carries less than this share of its pixel is not followed, since it would hardly
/// show.
constexpr float min_weight = 0.03F;
/// The share of the sky's light that occlusion can take away. The rest stands in for bounced light.
constexpr float occluded_share = 0.9F;

constexpr Rgb plan_background = 0x20242C;
constexpr Rgb plan_wall = 0x39404E;
constexpr Rgb plan_face = 0x14161B;
constexpr Rgb no_room = 0x9A9A9A;

/// Steps of Roberts' R2 sequence, which fill a square evenly however many are taken.
Eigen::Vector2f r2_point(std::uint32_t step, std::uint32_t x, std::uint32_t y)
{
    return Eigen::Vector2<std::uint32_t>((x + step * 0xC13FA9A9U) >> 8U,
                                         (y + step * 0x91E10DA5U) >> 8U)
               .cast<float>() *
           0x1p-24F;
}

std::uint32_t scrambled(std::uint32_t number)
{
    for (int round = 0; round < 3; ++round) {
        number = (number ^ number >> 15U) * 0x9E3779B1U;
    }
    return number;
}

/// Maps a point of the unit square to a direction, cosine-weighted about the normal, as a matt face
/// takes its light.
Vec3 cosine_direction(const Vec3& normal, const Eigen::Vector2f& square)
{
    const float height = 1 - 2 * square.x();
    const float radius = std::sqrt(1 - height * height);
    const float angle = 2 * std::numbers::pi_v<float> * square.y();
    return 1.01F * normal + Vec3(radius * std::cos(angle), height, radius * std::sin(angle));
}

Vec3 facing(const Hit& hit, const Ray& ray)
{
    return hit.normal * std::copysign(1.0F, -hit.normal.dot(ray.direction));
}

/// Counts the nodes that a structure tests, through Traversal, to find a ray's first hit.
ATRIUM_NOINLINE std::uint64_t count_nodes(const Traversal& structure, const Ray& ray)
{
    std::uint64_t nodes = 0;
    Hit hit;
    toolkit::closest_hits({&ray, 1}, {&hit, 1}, toolkit::TraceThrough{&structure, &nodes});
    return nodes;
}

/// Compresses bright light, as Reinhard's operator does, so that a sunlit face keeps its colour.
Radiance tone_mapped(const Radiance& light)
{
    return light * 1.18F / (1 + 0.35F * light);
}

} // namespace

Lens::Pixel sample_offset(int sample)
{
    return r2_point(sample, 1U << 31U, 1U << 31U);
}

TileRenderer::TileRenderer(const Snapshot& snapshot, const RenderContext& context)
    : context_(&context), rays_(snapshot.query<RayShooting>())
{
    if (context.settings.colouring == Colouring::room) {
        rooms_ = snapshot.query<RegionLookup>();
    }
    if (context.lens.is_plan()) {
        occlusion_ = snapshot.query<OcclusionRay>();
    }
}

ATRIUM_FLATTEN void TileRenderer::paint(int column, int row, Picture& picture)
{
    const RenderSettings& settings = context_->settings;
    list_pixels(column, row, picture.columns);
    sums_.fill(Radiance{});
    // Samples go last to first, so that the depths which remain are the first one's.
    for (int i = settings.samples; i-- > 0;) {
        sample_ = settings.first_sample + i;
        trace_sample();
    }
    const float share = 1 / static_cast<float>(settings.samples);
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
        const std::size_t at =
            static_cast<std::size_t>(pixels_[i].y()) * picture.columns + pixels_[i].x();
        const Radiance mean = sums_[i] * share;
        picture.pixels[at] =
            to_rgb(settings.colouring == Colouring::nodes ? mean : tone_mapped(mean));
        picture.depths[at] = depths_[i];
    }
}

void TileRenderer::list_pixels(int column, int row, int columns)
{
    constexpr int block_pixels = block_side * block_side;
    const int blocks = (std::min(tile_columns, columns - column) + block_side - 1) / block_side;
    pixels_.resize(blocks * block_pixels);
    for (int i = 0; i < blocks * block_pixels; ++i) {
        pixels_[i].x() =
            std::min(column + i / block_pixels * block_side + i % block_side, columns - 1);
        pixels_[i].y() =
            std::min(row + i % block_pixels / block_side, context_->settings.end_row - 1);
    }
}

void TileRenderer::trace_sample()
{
    const Lens& lens = context_->lens;
    const Lens::Pixel within = sample_offset(sample_);
    batch_.resize(pixels_.size());
    paths_.resize(pixels_.size());
    hits_.resize(pixels_.size());
    for (std::uint32_t i = 0; i < pixels_.size(); ++i) {
        batch_[i] = lens.ray(pixels_[i].cast<float>() + within);
        paths_[i] = {i, 1};
    }
    rays_.closest(batch_, hits_);
    if (lens.is_plan()) {
        look_for_floors();
    }
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
        depths_[i] = hits_[i] ? lens.depth_of(hits_[i].point) : infinity;
    }
    if (context_->settings.colouring == Colouring::nodes) {
        for (std::size_t i = 0; i < pixels_.size(); ++i) {
            // A little shading shows what is being looked at.
            const float relief =
                hits_[i] ? 0.75F + 0.25F * facing(hits_[i], batch_[i]).dot(toward_sun()) : 0.75F;
            sums_[i] += relief * heat_colour(count_nodes(*context_->structure, batch_[i]));
        }
        return;
    }
    if (lens.is_plan()) {
        paint_cut();
    }

    shading_points_.clear();
    for (int bounce = 0; bounce < max_bounces; ++bounce) {
        if (bounce > 0) {
            hits_.resize(batch_.size());
            rays_.closest(batch_, hits_);
        }
        find_albedos();
        next_batch_.clear();
        next_paths_.clear();
        for (std::size_t i = 0; i < batch_.size(); ++i) {
            shade(i);
        }
        if (next_batch_.empty()) {
            break;
        }
        batch_.swap(next_batch_);
        paths_.swap(next_paths_);
    }
    add_sunlight();
    add_skylight();
}

/// A plan sees through ceilings. Where there is rock at the cut, or nothing below it, it looks from
/// above the whole world.
void TileRenderer::look_for_floors()
{
    const float top = context_->bounds.max().y() + 1;
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
        const bool in_rock =
            context_->section->at(pixels_[i].x(), pixels_[i].y()).fill == Section::Fill::rock;
        if ((in_rock || !hits_[i]) && batch_[i].origin.y() < top) {
            batch_[i].origin.y() = top;
            hits_[i] = rays_.closest(batch_[i]).value_or(Hit());
        }
        for (int left = max_bounces; left > 0 && hits_[i] && hits_[i].normal.y() < 0; --left) {
            const Vec3 below = hits_[i].point - Vec3(0, toolkit::clearance(hits_[i].point), 0);
            const std::optional<Hit> next = rays_.closest(below, batch_[i].direction);
            if (!next) {
                break;
            }
            hits_[i] = *next;
        }
    }
}

/// Draws the cross-section, and takes from each path the share that it hides.
void TileRenderer::paint_cut()
{
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
        const Section::Sample cut = context_->section->at(pixels_[i].x(), pixels_[i].y());
        if (cut.fill == Section::Fill::air) {
            continue;
        }
        Radiance colour = radiance_of(cut.fill == Section::Fill::face ? plan_face : plan_wall);
        if (cut.fill == Section::Fill::rock) {
            paths_[i].weight = hits_[i] ? 0.3F : 0;
            colour = radiance_of(plan_background);
        } else {
            paths_[i].weight = 0;
            depths_[i] = 0;
            const Radiance* mark = context_->mark_of(cut.object);
            const float tint = cut.fill == Section::Fill::wall ? 0.2F : 0.02F;
            colour = mark != nullptr ? *mark
                                     : colour + tint * context_->appearances[cut.material].albedo;
        }
        sums_[i] += (1 - paths_[i].weight) * colour;
    }
}

void TileRenderer::find_albedos()
{
    albedos_.resize(hits_.size());
    if (!rooms_) {
        for (std::size_t i = 0; i < hits_.size(); ++i) {
            albedos_[i] = context_->appearances[hits_[i].material].albedo;
        }
        return;
    }
    points_.resize(hits_.size());
    regions_.resize(hits_.size());
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        const float off = std::max(0.05F, toolkit::clearance(hits_[i].point));
        points_[i] = hits_[i] ? Vec3(hits_[i].point + off * facing(hits_[i], batch_[i]))
                              : Vec3::Constant(infinity);
    }
    rooms_->at(points_, regions_);
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        if (i > 0 && regions_[i] == regions_[i - 1]) {
            albedos_[i] = albedos_[i - 1];
        } else {
            const std::optional<Region> region = rooms_->find(regions_[i]);
            albedos_[i] =
                region && !region->outside ? distinct_colour(region->id) : radiance_of(no_room);
        }
    }
}

void TileRenderer::shade(std::size_t index)
{
    const RenderContext& context = *context_;
    const RenderSettings& settings = context.settings;
    const bool is_plan = context.lens.is_plan();
    const Hit& hit = hits_[index];
    const Vec3& direction = batch_[index].direction;
    const float shrink = 1 / direction.norm();
    auto [pixel, weight] = paths_[index];
    Radiance& sum = sums_[pixel];
    if (!hit || weight == 0) {
        sum += weight * (is_plan ? radiance_of(plan_background) : sky(direction.y() * shrink));
        return;
    }
    const Vec3 normal = facing(hit, batch_[index]);
    const float slant = std::abs(hit.normal.dot(direction)) * shrink;
    const float hazy = is_plan ? 0 : hit.distance / (hit.distance + context.haze_metres);
    sum += weight * hazy * haze();
    weight *= 1 - hazy;

    Radiance albedo = albedos_[index];
    const Appearance& appearance = context.appearances[hit.material];
    if (const Radiance* mark = context.mark_of(hit.object)) {
        // It glows, so that it is seen in any light.
        albedo = 0.6F * *mark;
        sum += weight * 0.35F * *mark;
    } else if (appearance.mirror > 0) {
        const float glance = (1 - slant) * (1 - slant);
        // Schlick's approximation: at a glance, everything mirrors more.
        const float mirror =
            appearance.mirror + 0.6F * (1 - appearance.mirror) * glance * glance * (1 - slant);
        continue_path(index, direction * shrink + 2 * slant * normal, weight * mirror);
        continue_path(index, direction * shrink, weight * (1 - mirror) * appearance.clear);
        weight *= (1 - mirror) * (1 - appearance.clear);
    }
    const float size = context.lens.pixel_metres(hit.distance);
    if (settings.grid) {
        albedo *= 1 - 0.35F * grid_cover(hit.point, normal, size / std::max(slant, 0.05F));
    }
    // A plan is dimmer, for what is drawn over it.
    albedo *= is_plan ? 0.55F * weight : weight;

    sum += albedo *
           lamplight(slant, is_plan ? std::min(std::abs(depths_[pixel]) * 2, 30.0F) : hit.distance);
    const bool has_shadows = settings.shadows && !is_plan;
    const Radiance sunlit = albedo * sunlight(normal);
    const Radiance skylit = albedo * skylight(normal);
    if (!has_shadows) {
        sum += 0.45F * sunlit;
    }
    if (settings.occlusion_rays == 0) {
        sum += 0.9F * skylit;
    }
    if (has_shadows || settings.occlusion_rays > 0) {
        shading_points_.push_back(
            {skylit, has_shadows ? sunlit : Radiance{},
             hit.point + toolkit::clearance(hit.point) * (normal - direction * shrink), normal,
             pixel, std::max(1.5F, 25 * size)});
    }
}

void TileRenderer::continue_path(std::size_t index, const Vec3& direction, float weight)
{
    if (weight >= min_weight) {
        const Hit& hit = hits_[index];
        const Vec3 off = hit.normal.dot(direction) > 0 ? hit.normal : Vec3(-hit.normal);
        next_batch_.push_back({hit.point + toolkit::clearance(hit.point) * off, direction});
        next_paths_.push_back({paths_[index].pixel, weight});
    }
}

std::span<const bool> TileRenderer::find_blocked()
{
    blocked_.resize(std::max(blocked_.size(), static_cast<Eigen::Index>(shadow_rays_.size())));
    const std::span blocked(blocked_.data(), shadow_rays_.size());
    rays_.any(shadow_rays_, blocked);
    return blocked;
}

void TileRenderer::add_sunlight()
{
    const auto is_lit = [](const ShadingPoint& shading) { return shading.sunlit[1] > 0; };
    shadow_rays_.clear();
    for (const ShadingPoint& shading : shading_points_) {
        if (is_lit(shading)) {
            shadow_rays_.push_back({shading.point, toward_sun()});
        }
    }
    auto blocked = find_blocked().begin();
    for (const ShadingPoint& shading : shading_points_) {
        if (is_lit(shading) && !*blocked++) {
            sums_[shading.pixel] += shading.sunlit;
        }
    }
}

void TileRenderer::add_skylight()
{
    const int count = context_->settings.occlusion_rays;
    for (int ray = 0; ray < count; ++ray) {
        shadow_rays_.clear();
        for (const ShadingPoint& shading : shading_points_) {
            // Each pixel starts elsewhere in the sequence, so what noise is left has no pattern.
            const std::uint32_t start = scrambled(pixels_[shading.pixel].y() * Picture::max_side +
                                                  pixels_[shading.pixel].x());
            const Eigen::Vector2f square = r2_point(sample_ * count + ray, start, start << 16U);
            shadow_rays_.push_back(
                {shading.point, cosine_direction(shading.normal, square), shading.reach});
        }
        const std::span<const bool> blocked = find_blocked();
        for (std::size_t i = 0; i < shading_points_.size(); ++i) {
            const float share = blocked[i] ? 1 - occluded_share : 1;
            sums_[shading_points_[i].pixel] +=
                shading_points_[i].skylit * (share / static_cast<float>(count));
        }
    }
}

} // namespace atrium::tracer
