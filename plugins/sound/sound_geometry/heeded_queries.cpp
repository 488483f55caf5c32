#include "heeded_queries.hpp"

#include <algorithm>

namespace atrium::sound::geometry {

void HeededRays::attach(const QueryInputs& inputs)
{
    if (!rays_) {
        rays_.emplace(inputs.snapshot.query<RayShooting>());
    }
    rays_->pin(inputs.snapshot);
    foliage_.catch_up(inputs.snapshot, heeded_);
}

void HeededRays::closest(std::span<const Ray> rays, std::span<Hit> hits)
{
    rays = masked(rays);
    rays_->closest(rays, hits);
    for (std::size_t i = 0; foliage_.any() && i < rays.size(); ++i) {
        if (is_on_foliage(hits[i])) {
            hits[i] = first_past_foliage(rays[i]);
        }
    }
}

void HeededRays::any(std::span<const Ray> rays, std::span<bool> blocked)
{
    if (!foliage_.any()) {
        rays_->any(masked(rays), blocked);
        return;
    }
    hits_.resize(rays.size());
    closest(rays, hits_);
    std::ranges::transform(hits_, blocked.begin(),
                           [](const Hit& hit) { return static_cast<bool>(hit); });
}

std::span<const Hit> HeededRays::all(const Ray& ray)
{
    const std::span<const Hit> hits = rays_->all(masked({&ray, 1}).front());
    if (!foliage_.any()) {
        return hits;
    }
    hits_.assign(hits.begin(), hits.end());
    std::erase_if(hits_, [&](const Hit& hit) { return is_on_foliage(hit); });
    return hits_;
}

std::span<const Ray> HeededRays::masked(std::span<const Ray> rays)
{
    if (heeded_.layers() == all_layers) {
        return rays;
    }
    masked_.assign(rays.begin(), rays.end());
    for (Ray& ray : masked_) {
        ray.layers &= heeded_.layers();
    }
    return masked_;
}

bool HeededRays::is_on_foliage(const Hit& hit) const
{
    return hit && heeded_.is_foliage(hit.material);
}

// A ray that started again behind the foliage could miss a face that lies flush with it.
Hit HeededRays::first_past_foliage(const Ray& ray)
{
    for (const Hit& hit : rays_->all(ray)) {
        if (!is_on_foliage(hit)) {
            return hit;
        }
    }
    return {};
}

void HeededOcclusion::attach(const QueryInputs& inputs)
{
    if (!occlusion_) {
        occlusion_.emplace(inputs.snapshot.query<OcclusionRay>());
    }
    occlusion_->pin(inputs.snapshot);
    heeded_.read(inputs.snapshot.frame());
}

std::span<const Layer> HeededOcclusion::layers(const Segment& segment)
{
    Segment masked = segment;
    masked.layers &= heeded_.layers();
    const std::span<const Layer> found = occlusion_->layers(masked);
    if (std::ranges::none_of(found,
                             [&](const Layer& layer) { return heeded_.is_foliage(layer); })) {
        return found;
    }
    walls_.assign(found.begin(), found.end());
    std::erase_if(walls_, [&](const Layer& layer) { return heeded_.is_foliage(layer); });
    return walls_;
}

} // namespace atrium::sound::geometry
