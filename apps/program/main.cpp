// The `atrium` program. The files beside this one only parse arguments. The commands themselves are
// in `commands`, as a library that the demo, the viewer and the tests use too. They rely on `plan`,
// which draws floor plans and charts; `bench`, which times structures; and `check`, which compares
// a structure with brute_force.

#include <iostream>

#include "arguments.hpp"

namespace atrium::cli {
namespace {

int run(int count, const char* const* words)
{
    Arguments arguments;
    CLI::App program("Atrium keeps one copy of a world's geometry, and answers questions about it.",
                     "atrium");
    program.set_version_flag("--version", "atrium " ATRIUM_VERSION);
    program.require_subcommand(0, 1);
    program.get_formatter()->column_width(32);
    add_scene_commands(program, arguments);
    add_picture_commands(program, arguments);
    add_structure_commands(program, arguments);
    program.footer(R"(Examples:
  atrium info level.obj
  atrium map house.yaml -o plan.png
  atrium listen house.yaml -o walk.wav
  atrium view house.yaml

`atrium SUBCOMMAND --help` says more. The exit status is 0 when done, 1 for bad input or a
failure, and 2 for wrong usage.)");
    try {
        program.parse(count, words);
    } catch (const CLI::RuntimeError& error) {
        return error.get_exit_code();
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? exit_done : exit_usage;
    }
    if (program.get_subcommands().empty()) {
        std::cerr << program.help();
        return exit_usage;
    }
    return exit_done;
}

} // namespace
} // namespace atrium::cli

int main(int count, char** words)
{
    try {
        std::ios::sync_with_stdio(false);
        return atrium::cli::run(count, words);
    } catch (const std::exception& error) {
        std::cerr << "atrium: " << error.what() << '\n';
        return atrium::cli::exit_failure;
    }
}
