#include "arguments.hpp"

#include <iostream>

#include <scene/extension.hpp>

#include <commands/configure.hpp>
#include <commands/map.hpp>
#include <commands/progress.hpp>
#include <scene/units.hpp>

namespace atrium::cli {

Value config_from(const Arguments& arguments)
{
    return configure({arguments.config, arguments.bindings, arguments.settings});
}

void print(const std::string& text)
{
    if (!(std::cout << text << std::flush)) {
        throw Error("cannot write to standard output");
    }
}

namespace {

std::unique_ptr<scene::SceneWorld> load_unchecked(const Arguments& arguments, scene::Bake bake)
{
    const Progress progress("Loading");
    return std::make_unique<scene::SceneWorld>(
        config_from(arguments), arguments.scene,
        [](const Warning& warning) { print_warning(warning.text); }, bake);
}

} // namespace

std::unique_ptr<scene::SceneWorld> load(const Arguments& arguments, scene::Bake bake)
{
    auto scene_world = load_unchecked(arguments, bake);
    scene::warn_of_wrong_units(*scene_world);
    return scene_world;
}

std::unique_ptr<scene::SceneWorld> load_in_metres(const Arguments& arguments)
{
    auto scene_world = load_unchecked(arguments, scene::Bake::strict);
    if (const auto problem = scene::find_wrong_units(*scene_world)) {
        throw Error(*problem);
    }
    return scene_world;
}

CLI::Validator number_within(double min, double max, const std::string& wanted)
{
    return {[=](const std::string& text) {
                double number = 0;
                const bool right =
                    CLI::detail::lexical_cast(text, number) && number >= min && number <= max;
                return right ? std::string() : "\"" + text + "\" is not " + wanted;
            },
            ""};
}

const CLI::Validator& not_empty()
{
    static const CLI::Validator validator(
        [](const std::string& text) { return text.empty() ? "the name is empty" : ""; }, "");
    return validator;
}

CLI::Validator ends_in(const std::string& wanted)
{
    return {[=](const std::string& name) {
                const std::string extension = scene::extension_of(name);
                return extension.empty() || extension == wanted ? std::string()
                                                                : "the name must end in " + wanted;
            },
            ""};
}

std::string picture_problem(const std::string& name)
{
    return is_picture_file(name) ? "" : "the name must end in .png or .svg";
}

CLI::App& add_bare_command(CLI::App& program, Arguments& arguments, const std::string& name,
                           const std::string& purpose)
{
    CLI::App& command = *program.add_subcommand(name, purpose);
    const std::string group = "Configuration";
    command.add_option("--config", arguments.config, "Read settings and bindings from this file")
        ->type_name("FILE")
        ->check(not_empty())
        ->group(group);
    command.add_option("--bind", arguments.bindings, "Choose what answers a query, or `all`")
        ->type_name("QUERY=STRUCTURE")
        ->check(binding_problem)
        ->allow_extra_args(false)
        ->group(group);
    command.add_option("--set", arguments.settings, "Change a setting of a structure or a plugin")
        ->type_name("NAME.KEY=VALUE")
        ->check(setting_problem)
        ->allow_extra_args(false)
        ->group(group);
    return command;
}

CLI::App& add_command(CLI::App& program, Arguments& arguments, const std::string& name,
                      const std::string& purpose)
{
    CLI::App& command = add_bare_command(program, arguments, name, purpose);
    command
        .add_option("SCENE", arguments.scene,
                    "A scene file, or a mesh, tile map, voxel file or height map")
        ->type_name("")
        ->check(not_empty())
        ->required();
    command.parse_complete_callback([&arguments] {
        for (const std::string& output : {arguments.output, arguments.trace}) {
            for (const std::string& input : {arguments.scene, arguments.requests}) {
                if (std::error_code ignored; std::filesystem::equivalent(input, output, ignored)) {
                    throw CLI::ValidationError(output, "it is read, so write to another file");
                }
            }
        }
    });
    return command;
}

} // namespace atrium::cli
