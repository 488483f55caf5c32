#include <view/progressive_renderer.hpp>

#include <gtest/gtest.h>

namespace atrium::view {
namespace {

/// Stands in for a ray tracer of a known speed. Each sample is one level brighter than the last.
struct Timed {
    /// Returns the seconds that the frame would have taken.
    double frame(bool moves)
    {
        subject.camera.position.x() += moves ? 1 : 0;
        double seconds = 0;
        film.expose(subject, [&](const Camera& /*camera*/, const RenderSettings& settings,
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
    Film::Subject subject{{}, {.samples = 5}, 320, 200};
    Film film{};
};

TEST(Film, FindsTheResolutionThatFillsAFrame)
{
    Timed timed{1e-6};
    for (const double slowdown : {1.0, 10.0, 0.1}) {
        timed.seconds_a_pixel *= slowdown;
        for (int frame = 0; frame < 12; ++frame) {
            timed.frame(true);
        }
        EXPECT_NEAR(timed.frame(true), Film::seconds_a_frame, 0.25 * Film::seconds_a_frame);
        EXPECT_NEAR(1.0 * timed.film.picture().columns / timed.film.picture().rows, 1.6, 0.05);
    }
}

TEST(Film, KeepsItsSizeIfItIsNotToAdapt)
{
    Timed timed{1e-4};
    timed.subject.adapts = false;
    timed.frame(true);
    timed.frame(true);
    EXPECT_EQ(timed.film.picture().columns, 320);
}

TEST(Film, AveragesItsSamplesAtFullSizeWhileAtRest)
{
    Timed timed{1e-6};
    while (timed.frame(false) > 0) {
    }
    EXPECT_TRUE(timed.film.is_finished());
    EXPECT_EQ(timed.film.picture().pixels, std::vector<Rgb>(320 * 200, 0x040404));
}

TEST(Film, NeverStallsOnASlowStructure)
{
    Timed timed{1e-8};
    timed.frame(true);
    timed.frame(true);
    timed.seconds_a_pixel = 3e-4;
    timed.film.forget_speed();
    EXPECT_LT(timed.frame(true), 0.1);
    while (!timed.film.is_finished()) {
        ASSERT_LT(timed.frame(false), 0.25);
    }
}

} // namespace
} // namespace atrium::view
