#include <fmt/format.h>

#include "viewing.hpp"

namespace atrium::view {
namespace {

class Overlay : public Viewing {
public:
    [[nodiscard]] std::vector<std::string> labels()
    {
        draw_until_at_rest();
        std::vector<std::string> texts;
        std::ranges::transform(session->labels(), std::back_inserter(texts),
                               &DebugDraw::Label::text);
        return texts;
    }
};

TEST_F(Overlay, EachChangesBothViews)
{
    open(hall + doorway +
         "  - {name: crate, box: {min: [3.5, -0.1, 1], max: [4, 1, 1.5]}, role: prop}\n" + radio +
         listener +
         "fields: [{name: brook, size: [8, 8], area: {min: [0, 0], max: [8, 4]}}]\n"
         "edits: [{op: paint, name: brook, area: {min: [4, 2], max: [5, 4]}}]\n");
    session->preferences.plan_metres = 12;
    say("face 1 -0.3 0");
    for (const bool plan : {false, true}) {
        session->preferences.plan = plan;
        say("hide all");
        const std::vector<Rgb> plain = draw_until_at_rest().pixels;
        for (const std::string word : {"paths", "rooms", "apertures", "reverb", "emitters",
                                       "fields", "cells", "collisions"}) {
            say("show " + word);
            EXPECT_NE(draw_until_at_rest().pixels, plain) << word;
            say("hide " + word);
            EXPECT_EQ(draw_until_at_rest().pixels, plain) << word;
        }
    }
}

TEST_F(Overlay, LabelsSayWhatTheQueriesDo)
{
    using ::testing::Contains;
    open(hall + doorway + radio + listener);
    say("set plan on");
    say("show rooms apertures");
    auto acoustics = world().query<Acoustics>();
    const Bands loss_db =
        acoustics.propagate({{8, 1, 0.7F}}, {session->walker.eye()}).paths.front().loss_db;
    const std::vector<std::string> shown = labels();
    EXPECT_THAT(shown, Contains("radio"));
    EXPECT_THAT(shown, Contains(fmt::format("round edges {:.0f} dB", fmt::join(loss_db, " / "))));
    EXPECT_THAT(shown, Contains("open, 2.1 m²"));
    EXPECT_THAT(shown, Contains("concrete 20 cm"));
    EXPECT_THAT(shown,
                Contains(::testing::MatchesRegex("room [0-9]+, (5[789]|6[01]) m³")).Times(2));
}

TEST_F(Overlay, EachStructureHasCellsOfItsOwnWhateverIsBound)
{
    open(hall + doorway + listener);
    say("show cells");
    std::set<std::vector<Rgb>> pictures;
    for (const std::string structure : {"bvh", "kdtree", "octree", "quadtree"}) {
        say("set cells " + structure);
        pictures.insert(draw_until_at_rest().pixels);
    }
    EXPECT_EQ(pictures.size(), 4);
    const std::vector<Rgb> last = session->picture().pixels;
    say("bind all kdtree");
    EXPECT_EQ(draw_until_at_rest().pixels, last);
    say("reload");
    session->draw(columns, rows, {});
    EXPECT_EQ(draw_until_at_rest().pixels, last);
}

TEST(Lines, AreHiddenByNearerSurfacesAndCutAtTheEye)
{
    Picture picture{40, 20, std::vector<Rgb>(800, 0), std::vector<float>(800, infinity)};
    for (std::size_t i = 0; i < picture.depths.size(); ++i) {
        picture.depths[i] = i % 40 < 20 ? 2 : infinity;
    }
    const DebugDraw::Pen pen{0xFFFFFF, 2, 1, 0};
    const std::array<DebugDraw::Line, 3> lines{{{{-1e6F, 0, -5}, {1e6F, 0, -5}, pen},
                                                {{0, -0.5F, 9}, {0, -0.5F, -1.5F}, pen},
                                                {{1, 1, 1}, {2, 2, 2}, pen}}};
    draw_lines(lines, Lens({}, 40, 20), 1, picture);
    EXPECT_EQ(picture.pixels[10 * 40 + 5], 0);
    EXPECT_EQ(picture.pixels[10 * 40 + 35], 0xFFFFFF);
    EXPECT_EQ(picture.pixels[19 * 40 + 20], 0xFFFFFF);
    EXPECT_TRUE(std::ranges::all_of(std::span(picture.pixels).first(8 * 40),
                                    [](Rgb pixel) { return pixel == 0; }));
}

} // namespace
} // namespace atrium::view
