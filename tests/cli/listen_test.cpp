#include <cmath>

#include <cli/listen.hpp>
#include <cli/wav_file.hpp>

#include "staged.hpp"

namespace atrium::testing {
namespace {

class Listen : public Staged {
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
            *stage, folder.path() / "out.wav", seconds,
            [&](const cli::Performance& performance, double time, std::span<const float> stereo) {
                for (const float sample : stereo) {
                    energy += sample * sample;
                }
                if (std::fmod(time, 0.5) == 0) {
                    levels.push_back(10 * std::log10(std::exchange(energy, 0) / 48000 + 1e-20));
                    positions.push_back(audio.state(performance.source_id(0)).position);
                }
            });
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

TEST_F(Listen, ABadSoundLeavesTheOldFile)
{
    const std::filesystem::path old = folder.write("out.wav", "precious");
    EXPECT_THAT([&] { render("\nsources: [{name: a, sound: scene.yaml, position: [0, 0, 0]}]"); },
                refuses("scene.yaml:2", "sound"));
    EXPECT_EQ(content_of(old), "precious");
}

} // namespace
} // namespace atrium::testing
