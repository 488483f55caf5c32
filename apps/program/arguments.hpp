#pragma once

#include <optional>

#include <CLI/CLI.hpp>

#include <bench/report.hpp>

#include <commands/render.hpp>

// What the commands share as they read the command line.

namespace atrium::cli {

enum ExitStatus : std::uint8_t { exit_done, exit_failure, exit_usage };

struct Arguments {
    std::string scene;
    std::string config;
    std::vector<std::string> bindings;
    std::vector<std::string> settings;
    std::string output;
    std::optional<double> seconds;
    std::string trace;
    bool json = false;
    std::optional<float> height;
    std::string storey;
    std::vector<float> area;
    std::vector<std::string> paths;
    bool no_paths = false;
    std::optional<std::string> loudness;
    float spacing = 0;
    std::string requests;
    bench::Options bench{.count_visits = true};
    std::string plugin;
    unsigned rounds = 40;
    unsigned seed = 1;
    std::string size;
    RenderOptions render;
    std::vector<float> position;
    std::vector<float> facing;
};

[[nodiscard]] Value config_from(const Arguments& arguments);
/// Warns of a level that cannot be in metres.
[[nodiscard]] std::unique_ptr<scene::SceneWorld> load(const Arguments& arguments,
                                                      scene::Bake bake = scene::Bake::strict);
/// Throws for such a level, since a command that needs its rooms would be of no use.
[[nodiscard]] std::unique_ptr<scene::SceneWorld> load_in_metres(const Arguments& arguments);
void print(const std::string& text);

/// Unlike CLI::Range, it refuses "nan".
[[nodiscard]] CLI::Validator number_within(double min, double max, const std::string& wanted);
[[nodiscard]] const CLI::Validator& not_empty();
/// Accepts a file name with this extension, or with none, as a device has.
[[nodiscard]] CLI::Validator ends_in(const std::string& wanted);
[[nodiscard]] std::string picture_problem(const std::string& name);

/// Adds a command that takes the options which change the configuration.
CLI::App& add_bare_command(CLI::App& program, Arguments& arguments, const std::string& name,
                           const std::string& purpose);
/// Adds a command that takes those options and a scene.
CLI::App& add_command(CLI::App& program, Arguments& arguments, const std::string& name,
                      const std::string& purpose);

/// query, listen, info and bake.
void add_scene_commands(CLI::App& program, Arguments& arguments);
/// map, render and view.
void add_picture_commands(CLI::App& program, Arguments& arguments);
/// bench, tune, plugins and check.
void add_structure_commands(CLI::App& program, Arguments& arguments);

} // namespace atrium::cli
