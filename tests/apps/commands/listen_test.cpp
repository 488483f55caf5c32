#include <cmath>
#include <map>

#include <commands/listen.hpp>
#include <commands/wav_file.hpp>

#include "scene_fixture.hpp"

namespace atrium::testing {
namespace {

class Listen : public SceneFixture {
public:
    /// A scene may name tone.wav, which lasts a second.
    Listen()
    {
        std::vector<float> tone(cli::wav_rate);
        for (std::size_t i = 0; i < tone.size(); ++i) {
            tone[i] = 0.5F * std::sin(static_cast<float>(i % 96) * 6.2831853F / 96);
        }
        cli::WavFile file(folder.path() / "tone.wav", 1);
        file.write(tone);
        file.commit();
    }

    /// Notes the first source's position, and the mix's level, in each half second.
    double render(const std::string& scene, std::optional<double> seconds = {})
    {
        auto& audio = load(scene).world().service<Audio>();
        double energy = 0;
        return cli::render_scene(
            *scene_world, folder.path() / "out.wav", {seconds, folder.path() / "out.csv"},
            [&](const cli::ScenePlayback& playback, double time, std::span<const float> stereo) {
                for (const float sample : stereo) {
                    energy += sample * sample;
                }
                if (std::fmod(time, 0.5) == 0) {
                    levels.push_back(10 * std::log10(std::exchange(energy, 0) / 48000 + 1e-20));
                    positions.push_back(audio.state(playback.source_id(0)).position);
                }
            });
    }

    /// A line of the trace, by column. No name may hold a comma.
    [[nodiscard]] std::map<std::string, std::string> traced(std::size_t line) const
    {
        std::istringstream text(content_of(folder.path() / "out.csv"));
        std::vector<std::string> lines;
        for (std::string each; std::getline(text, each);) {
            lines.push_back(each);
        }
        EXPECT_EQ(std::ranges::count(lines.at(line), ','), std::ranges::count(lines[0], ','));
        std::istringstream header(lines[0]);
        std::istringstream row(lines.at(line));
        std::map<std::string, std::string> cells;
        for (std::string name; std::getline(header, name, ',');) {
            std::getline(row, cells[name], ',');
        }
        return cells;
    }

    std::vector<double> levels;
    std::vector<Vec3> positions;
};

TEST_F(Listen, LastsUntilTheLastSoundHasDiedAway)
{
    EXPECT_EQ(render("sources: [{name: a, sound: tone.wav, position: [0, 0, -1], start: 1}]"), 4);
    EXPECT_LT(levels[1], -100);
    EXPECT_GT(levels[2], -30);
    EXPECT_LT(levels[7], -100);
    EXPECT_NEAR(std::filesystem::file_size(folder.path() / "out.wav"), 4 * 48000 * 8, 200);
}

TEST_F(Listen, DoesNotWriteOverOneOfItsOwnSounds)
{
    load("sources: [{name: a, sound: tone.wav, position: [0, 0, -1]}]");
    EXPECT_THAT([&] { cli::render_scene(*scene_world, folder.path() / "tone.wav"); },
                refuses("tone.wav", "sound of \"a\""));
}

TEST_F(Listen, TheTimelineMovesFadesAndStopsASource)
{
    render(R"(
sources: [{name: a, sound: tone.wav, position: [0, 0, -2], loop: true}]
timeline:
  - {at: 1, op: update, name: a, position: [0, 0, -4], gain_db: -6, over: 1}
  - {at: 3, op: remove, name: a})",
           4);
    EXPECT_NEAR(positions[2].z(), -3, 0.02);
    EXPECT_NEAR(levels[1] - levels[5], 12, 0.5);
    EXPECT_LT(levels[7], -100);
}

TEST_F(Listen, ASourceFollowsItsObjectAndOutlivesIt)
{
    render(R"(
objects: [{name: car, box: {min: [0, 0, 0], max: [2, 2, 2]}, role: prop}]
sources: [{name: car, sound: tone.wav, object: car, start: 0.3, loop: true}]
timeline:
  - {at: 0.1, op: update, name: car, position: [5, 0, 0]}
  - {at: 0.2, op: remove, name: car})",
           0.5);
    EXPECT_EQ(positions[0], Vec3(6, 1, 1));
}

TEST_F(Listen, TurningASourceAwayCostsWhatItsConeSays)
{
    render(R"(
sources: [{name: a, sound: tone.wav, position: [0, 0, -2], loop: true, facing: [0, 0, 1],
           cone: {inner_angle: 90, outer_angle: 180, outer_loss_db: 15}}]
timeline: [{at: 1, op: update, source: a, facing: [0, 0, -1], over: 0.2}])",
           2);
    EXPECT_NEAR(levels[1] - levels[3], 15, 0.5);
}

TEST_F(Listen, TracesEachSourceWhileItPlays)
{
    render(R"(
materials: {board: {loss_db: [20, 30, 40], thickness: 0.2}}
sources: [{name: '=1+"2"', sound: tone.wav, position: [8, 1.5, 2], start: 0.1}]
listener: {position: [2, 1.5, 2]}
objects:
)" + storey(0, 0.1) +
               "  - {name: a, material: board, box: {min: [5, 0, 0], max: [5.2, 2.8, 4]}}",
           0.5);
    EXPECT_EQ(traced(1)["time_s"], "0.000");
    EXPECT_EQ(traced(1)["source"], "");
    auto row = traced(10);
    EXPECT_EQ(row["time_s"], "0.450");
    EXPECT_EQ(row["source"], R"("'=1+""2""")");
    EXPECT_EQ(row["x"], "8.000");
    EXPECT_EQ(row["listener_x"], "2.000");
    EXPECT_NEAR(std::stod(row["loss_1000_db"]), 30, 1);
    EXPECT_NEAR(std::stod(row["direction_x"]), 1, 0.02);
    EXPECT_GT(std::stoi(row["room"]), 0);
    EXPECT_EQ(row["voice"], "1");
    EXPECT_GT(std::stod(row["decay_1000_s"]), 0.5);
}

TEST_F(Listen, RepeatsBitForBitThoughRoomsComeFromAWorker)
{
    const std::string scene = R"(
sources: [{name: a, sound: tone.wav, position: [8, 1.5, 2]}]
listener: {position: [2, 1.5, 2]}
timeline: [{at: 0.1, op: remove, name: 0/6}]
objects:
)" + storey(0, 5);
    render(scene, 0.4);
    const std::string first = content_of(folder.path() / "out.wav");
    EXPECT_NE(traced(1)["room"], "0") << "the rooms are there from the first step";
    render(scene, 0.4);
    EXPECT_TRUE(content_of(folder.path() / "out.wav") == first);
}

TEST_F(Listen, ATraceThatCannotBeWrittenLeavesTheOldSound)
{
    const std::filesystem::path old = folder.write("out.wav", "precious");
    EXPECT_THAT(
        [&] {
            cli::render_scene(load(""), old, {0.1, "/dev/full"});
        },
        refuses("/dev/full"));
    EXPECT_EQ(content_of(old), "precious");
}

TEST_F(Listen, ABadSoundLeavesTheOldFile)
{
    const std::filesystem::path old = folder.write("out.wav", "precious");
    EXPECT_THAT([&] { render("\nsources: [{name: a, sound: scene.yaml, position: [0, 0, 0]}]"); },
                refuses("scene.yaml:2", "sound"));
    EXPECT_EQ(content_of(old), "precious");
}

} // namespace
} // namespace atrium::testing
