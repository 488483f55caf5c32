#include <view/progressive_renderer.hpp>

#include <gtest/gtest.h>

namespace atrium::view {
namespace {

/// Stands in for a ray tracer of a known speed. Each sample is one level brighter than the last.
struct Timed {
    /// Returns the seconds that the frame would have taken.
    double frame(bool moves)
    {
        inputs.camera.position.x() += moves ? 1 : 0;
        double seconds = 0;
        renderer.render_frame(inputs, [&](const Camera& /*camera*/, const RenderSettings& settings,
                                          Picture& picture) {
            picture.pixels.assign(static_cast<std::size_t>(picture.columns) * picture.rows,
                                  0x020202 * settings.first_sample);
            picture.depths.resize(picture.pixels.size());
            const int rows = std::min(settings.end_row, picture.rows) - settings.first_row;
            return seconds =
                       seconds_a_pixel * (1 + settings.occlusion_rays) * rows * picture.columns;
        });
        return seconds;
    }

    double seconds_a_pixel;
    ProgressiveRenderer::Inputs inputs{{}, {.samples = 5}, 320, 200};
    ProgressiveRenderer renderer{};
};

TEST(ProgressiveRenderer, FindsTheResolutionThatFillsAFrame)
{
    Timed timed{1e-6};
    for (const double slowdown : {1.0, 10.0, 0.1}) {
        timed.seconds_a_pixel *= slowdown;
        for (int frame = 0; frame < 12; ++frame) {
            timed.frame(true);
        }
        EXPECT_NEAR(timed.frame(true), ProgressiveRenderer::seconds_per_frame,
                    0.25 * ProgressiveRenderer::seconds_per_frame);
        EXPECT_NEAR(1.0 * timed.renderer.picture().columns / timed.renderer.picture().rows, 1.6,
                    0.05);
    }
}

TEST(ProgressiveRenderer, KeepsItsSizeIfItIsNotToAdapt)
{
    Timed timed{1e-4};
    timed.inputs.adapts = false;
    timed.frame(true);
    timed.frame(true);
    EXPECT_EQ(timed.renderer.picture().columns, 320);
}

TEST(ProgressiveRenderer, AveragesItsSamplesAtFullSizeWhileAtRest)
{
    Timed timed{1e-6};
    while (timed.frame(false) > 0) {
    }
    EXPECT_TRUE(timed.renderer.is_finished());
    EXPECT_EQ(timed.renderer.picture().pixels, std::vector<Rgb>(320 * 200, 0x040404));
}

TEST(ProgressiveRenderer, NeverStallsOnASlowStructure)
{
    Timed timed{1e-8};
    timed.frame(true);
    timed.frame(true);
    timed.seconds_a_pixel = 3e-4;
    timed.renderer.reset_timing();
    EXPECT_LT(timed.frame(true), 0.1);
    while (!timed.renderer.is_finished()) {
        ASSERT_LT(timed.frame(false), 0.25);
    }
}

} // namespace
} // namespace atrium::view
