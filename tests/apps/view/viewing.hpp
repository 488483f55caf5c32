#pragma once

#include <sstream>
#include <thread>

#include <scene/json.hpp>
#include <view/console.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::view {

using ::testing::HasSubstr;
using ::testing::Not;
using testing::refuses;

/// 10 by 4 m of floor, 3 m high.
inline const std::string hall = R"(objects:
  - {name: floor, box: {min: [-0.2, -0.2, -0.2], max: [10.2, 0, 4.2]}}
  - {name: roof, box: {min: [-0.2, 3, -0.2], max: [10.2, 3.2, 4.2]}}
  - {name: west, box: {min: [-0.2, 0, 0], max: [0, 3, 4]}}
  - {name: east, box: {min: [10, 0, 0], max: [10.2, 3, 4]}}
  - {name: north, box: {min: [-0.2, 0, -0.2], max: [10.2, 3, 0]}}
  - {name: south, box: {min: [-0.2, 0, 4], max: [10.2, 3, 4.2]}}
)";
inline const std::string divider = "  - {name: divider, box: {min: [5, 0, 0], max: [5.2, 3, 4]}}\n";
/// Across the hall, with a doorway from z = 1.5 to 2.5.
inline const std::string doorway = R"(  - {name: left, box: {min: [5, 0, 0], max: [5.2, 3, 1.5]}}
  - {name: right, box: {min: [5, 0, 2.5], max: [5.2, 3, 4]}}
  - {name: lintel, box: {min: [5, 2.1, 1.5], max: [5.2, 3, 2.5]}}
)";
inline const std::string listener = "listener: {position: [2, 1.6, 2], facing: [1, 0, 0]}\n";
/// With walls that leave no long tail from one measurement to the next.
inline const std::string radio =
    "materials: {concrete: {absorption: 0.5}}\n"
    "sources:\n  - {name: radio, sound: tune.wav, position: [8, 1, 0.7], loop: true}\n";

/// A session on a scene file, with no window and no sound card.
class Viewing : public ::testing::Test {
public:
    static constexpr int columns = 160;
    static constexpr int rows = 100;

    Viewing() { std::filesystem::copy_file(Scratch().test_sound(), folder.path() / "tune.wav"); }

    Session& open(const std::string& text, const char* name = "scene.yaml")
    {
        return session.emplace(default_config(), folder.write(name, text), Output::manual, log);
    }
    [[nodiscard]] World& world() { return session->editor.world(); }

    /// Returns the console's last line.
    std::string say(const std::string& line)
    {
        Console(*session).run(line);
        return log.lines().back().text;
    }

    void run(int frames, const Controls& controls = {})
    {
        for (int frame = 0; frame < frames; ++frame) {
            session->step(controls, 1.0F / 30);
        }
    }
    [[nodiscard]] std::size_t settled_rooms()
    {
        world().settle();
        run(1);
        return session->room_count();
    }
    const Picture& draw_until_at_rest()
    {
        session->preferences.occlusion = false;
        session->preferences.adaptive = false;
        do {
            run(1);
            session->draw(columns, rows, {});
            std::this_thread::yield();
        } while (!session->is_at_rest());
        return session->picture();
    }

    [[nodiscard]] Pointer at(const Vec3& point, bool shift = false)
    {
        const Lens lens(session->camera(), 10 * columns, 10 * rows);
        return {lens, lens.pixel_of(point), shift};
    }
    void drag(Tool tool, const Vec3& from, const Vec3& to, bool shift = false)
    {
        session->tools.tool = tool;
        session->tools.press(session->queries(), at(from, shift));
        session->tools.drag(session->queries(), at((from + to) / 2, shift));
        session->tools.release(session->queries(), at(to, shift));
    }
    void click(Tool tool, const Vec3& point) { drag(tool, point, point); }

    /// The energy in half a second of sound, once it has had as long to settle.
    [[nodiscard]] double level_db()
    {
        world().settle();
        run(1);
        Eigen::ArrayXf stereo(48'000);
        for (int half = 0; half < 2; ++half) {
            world().service<Audio>().mix({stereo.data(), static_cast<std::size_t>(stereo.size())});
        }
        return 10 * std::log10(stereo.square().mean() + 1e-20);
    }

    [[nodiscard]] std::string content_of(const char* name = "scene.yaml") const
    {
        return (std::ostringstream()
                << std::ifstream(folder.path() / name, std::ios::binary).rdbuf())
            .str();
    }

    testing::ScratchFolder folder;
    Log log;
    std::optional<Session> session;
};

} // namespace atrium::view
