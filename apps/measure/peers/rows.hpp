#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What the command line needs of the benchmark.

namespace atrium::measure {

/// One kind of work on one scene, done by Atrium and by a peer.
struct Row {
    std::string name;
    std::string scene;
    /// Tells apart the cases of a row that has several, such as long and short rays.
    std::string work{};
    /// The peer's name, and after a comma the method that was its fastest.
    std::string peer{};
    /// Seconds for one unit of the work, or bytes.
    double own_cost = 0;
    double peer_cost = 0;
    /// Other results by name. Those that end in "seconds" are times.
    std::vector<std::pair<std::string, double>> figures{};
    /// Why the row failed. It is empty if the row did not.
    std::string error{};

    /// Above 1, Atrium is the faster or the smaller.
    [[nodiscard]] double ratio() const { return peer_cost / own_cost; }
};

struct Options {
    /// Meshes and height maps, to run beside the props.
    std::vector<std::string> files;
    /// If there are any, only these scenes are run. Each is a file or a generated scene's name.
    std::vector<std::string> scenes;
    /// If there are any, only these rows are run.
    std::vector<std::string> rows;
    /// The rays in each round. Slower requests number a fixed share of this.
    std::size_t rays = 100'000;
    /// The turns that each side takes.
    std::size_t rounds = 11;
    /// The frames of a row in which props move. Slower rows take a fixed share of this.
    std::size_t frames = 1'000;
    /// Whether to keep both sides from using AVX-512.
    bool avx2 = false;
};

[[nodiscard]] std::vector<std::string> row_names();

/// Returns the name of the instruction set that SIMD code runs in. Call it before making a world.
[[nodiscard]] std::string choose_instruction_set(const Options& options);

/// Runs the rows, and returns them in the order of row_names(). One that throws, or whose two sides
/// differ by more than rounding explains, has an error and does not stop the rest.
[[nodiscard]] std::vector<Row> run_rows(const Options& options);

/// Prints how uneven `build` is among 100,000 props, and the bytes that each of them takes.
void print_spikes(const Options& options);

void print_json(const std::vector<Row>& rows, std::string_view instruction_set);
/// With the geometric mean and the worst ratio of each row that has several.
void print_table(const std::vector<Row>& rows);
/// One line for each name, with a column for each scene.
void print_markdown(const std::vector<Row>& rows);
/// Of the means and the worst ratios, as PNG or SVG by the file's extension.
void write_chart(const std::vector<Row>& rows, const std::filesystem::path& picture);

} // namespace atrium::measure
