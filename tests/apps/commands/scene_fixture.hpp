#pragma once

#include <optional>
#include <sstream>

#include <scene/scene_world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {

class SceneFixture : public ::testing::Test {
public:
    scene::SceneWorld& load(const std::string& scene, const Value& config = default_config())
    {
        return scene_world.emplace(config, folder.write("scene.yaml", scene),
                                   [](const Warning&) {});
    }

    static std::string content_of(const std::filesystem::path& file)
    {
        return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
    }

    /// Entries of `objects`: six walls around 10 x 4 m of floor at this height, 2.8 m high, and one
    /// more across it at x = `divide`.
    static std::string storey(double floor, double divide)
    {
        std::ostringstream text;
        int count = 0;
        const auto add = [&](const std::string& min, const std::string& max) {
            text << "  - {name: '" << floor << '/' << count++ << "', position: [0, " << floor
                 << ", 0], box: {min: [" << min << "], max: [" << max << "]}}\n";
        };
        add("-0.2, -0.2, -0.2", "10.2, 0, 4.2");
        add("-0.2, 2.8, -0.2", "10.2, 3, 4.2");
        add("-0.2, 0, -0.2", "0, 2.8, 4.2");
        add("10, 0, -0.2", "10.2, 2.8, 4.2");
        add("0, 0, -0.2", "10, 2.8, 0");
        add("0, 0, 4", "10, 2.8, 4.2");
        add(std::to_string(divide) + ", 0, 0", std::to_string(divide + 0.2) + ", 2.8, 4");
        return text.str();
    }

    ScratchFolder folder;
    std::optional<scene::SceneWorld> scene_world;
};

} // namespace atrium::testing
