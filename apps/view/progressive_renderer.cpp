// Keeps a ray-traced view responsive on the processor alone. While the view changes, it uses
// dynamic resolution: each frame has as many pixels as the last frames' speed allows. Once the view
// is still, it uses progressive refinement: each frame renders one band of rows at a higher
// resolution, and averages it with the earlier samples of those rows.

#include "progressive_renderer.hpp"

#include <algorithm>

namespace atrium::view {
namespace {

/// However slow the rays are, a picture has this many pixels.
constexpr double least_pixels = 256;
/// The ray tracer's tiles are this high.
constexpr int least_band = 8;
/// What a sample with ambient occlusion is taken to cost, against one without, until one is timed.
constexpr double occlusion_cost = 4;

std::uint64_t spread(Rgb pixel)
{
    return std::uint64_t{pixel >> 16U} << 40U | std::uint64_t{pixel >> 8U & 255U} << 20U |
           (pixel & 255U);
}

Rgb mean_of(std::uint64_t sum, int count)
{
    const std::uint64_t share = (1U << 20U) / count;
    const auto channel = [&](unsigned shift) {
        return static_cast<Rgb>(((sum >> shift & 0xFFFFFU) * share + (1U << 19U)) >> 20U);
    };
    return channel(40) << 16U | channel(20) << 8U | channel(0);
}

} // namespace

bool ProgressiveRenderer::render_frame(const Inputs& inputs, Render render)
{
    const bool is_new = std::exchange(inputs_, inputs) != inputs;
    if (is_new || (sample_ < 0 && blank(affordable_pixels()).columns > 1.5 * picture_.columns)) {
        draw_whole(render);
        return true;
    }
    if (is_finished()) {
        return false;
    }
    if (sample_ < 0) {
        enlarge();
    }
    refine_band(render);
    return true;
}

Picture ProgressiveRenderer::blank(double pixels) const
{
    const double scale = std::min(1.0, std::sqrt(pixels / inputs_.columns / inputs_.rows));
    const auto scaled = [&](int side) {
        return std::max(1, static_cast<int>(std::lround(side * scale)));
    };
    return {scaled(inputs_.columns), scaled(inputs_.rows)};
}

double ProgressiveRenderer::affordable_pixels() const
{
    return inputs_.adapts ? std::max(seconds_per_frame / seconds_per_pixel_, least_pixels)
                          : infinity;
}

void ProgressiveRenderer::draw_whole(Render render)
{
    // It keeps its size through small changes of speed, which would make it shimmer.
    const Picture size = blank(affordable_pixels());
    const Picture same = blank(static_cast<double>(picture_.pixels.size()));
    const bool stays =
        size.columns < inputs_.columns && std::abs(same.columns - size.columns) < size.columns / 10;
    picture_.columns = stays ? same.columns : size.columns;
    picture_.rows = stays ? same.rows : size.rows;

    RenderSettings quick = inputs_.settings;
    quick.samples = 1;
    quick.occlusion_rays = 0;
    const double measured =
        render(inputs_.camera, quick, picture_) / picture_.columns / picture_.rows;
    // One slow frame is usually caused by another thread, so the estimate moves only half way, in
    // its logarithm. A much faster frame is believed at once.
    seconds_per_pixel_ =
        measured < seconds_per_pixel_ / 4 ? measured : std::sqrt(measured * seconds_per_pixel_);
    sample_ = -1;
}

void ProgressiveRenderer::enlarge()
{
    // The width is limited so that the smallest band can be drawn in three frames' time.
    const double widest = 3 * affordable_pixels() / least_band / occlusion_cost;
    band_ = blank(
        std::max<double>(widest * widest * inputs_.rows / inputs_.columns, picture_.pixels.size()));
    Picture large = band_;
    large.pixels.reserve(static_cast<std::size_t>(large.columns) * large.rows);
    large.depths.reserve(large.pixels.capacity());
    for (int row = 0; row < large.rows; ++row) {
        const int first = row * picture_.rows / large.rows * picture_.columns;
        for (int column = 0; column < large.columns; ++column) {
            const int from = first + column * picture_.columns / large.columns;
            large.pixels.push_back(picture_.pixels[from]);
            large.depths.push_back(picture_.depths[from]);
        }
    }
    picture_ = std::move(large);
    sums_.assign(picture_.pixels.size(), 0);
    sample_ = 0;
    row_ = 0;
    seconds_per_row_ = seconds_per_pixel_ * picture_.columns;
}

void ProgressiveRenderer::refine_band(Render render)
{
    const double bands =
        std::min(seconds_per_frame / seconds_per_row_, 1.0 * picture_.rows + least_band) /
        least_band;
    RenderSettings settings = inputs_.settings;
    settings.samples = 1;
    settings.first_sample = sample_;
    settings.first_row = row_;
    settings.end_row =
        std::min(picture_.rows, row_ + std::max(static_cast<int>(bands), 1) * least_band);
    // The first sample has no ambient occlusion, so that no band of noise sweeps down the picture.
    settings.occlusion_rays = sample_ == 0 ? 0 : settings.occlusion_rays;
    seconds_per_row_ = render(inputs_.camera, settings, band_) / (settings.end_row - row_);

    const std::size_t first = static_cast<std::size_t>(row_) * picture_.columns;
    const std::size_t end = static_cast<std::size_t>(settings.end_row) * picture_.columns;
    for (std::size_t i = first; i < end; ++i) {
        picture_.pixels[i] = mean_of(sums_[i] += spread(band_.pixels[i]), sample_ + 1);
    }
    if (sample_ == 0) {
        std::copy(&band_.depths[first], band_.depths.data() + end, &picture_.depths[first]);
    }
    row_ = settings.end_row % picture_.rows;
    if (row_ == 0 && sample_++ == 0) {
        seconds_per_row_ *= occlusion_cost;
    }
}

} // namespace atrium::view
