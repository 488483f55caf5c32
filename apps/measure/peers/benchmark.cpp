// Runs the rows of the comparison with peers. Both sides do the same work on one thread, and take
// turns, so that a busy spell on the machine slows both. Times are the process's processor time. A
// row gives the median of each side's times, against the peer's fastest method. Their answers are
// compared too, since a wrong answer's time means nothing.

#include "benchmark.hpp"

#include <fmt/format.h>

#include <measure/models.hpp>

namespace atrium::measure {
namespace {

/// The scenes that a row runs on. All of them are the levels and the props.
enum class Scenes : std::uint8_t { all, props, cubes };

struct RowKind {
    std::string_view name;
    Scenes scenes;
    /// Null if the row's peer is not in this build.
    void (*run)(Benchmark&, Stage&);
};

#ifdef ATRIUM_EMBREE_AND_JOLT
#define ATRIUM_IF_INSTALLED(row) row
#else
#define ATRIUM_IF_INSTALLED(row) nullptr
#endif

constexpr auto row_kinds = std::to_array<RowKind>({
    {"ray_single", Scenes::all, ATRIUM_IF_INSTALLED(ray_single_row)},
    {"ray_batch", Scenes::all, ATRIUM_IF_INSTALLED(ray_batch_row)},
    {"ray_camera", Scenes::all, ATRIUM_IF_INSTALLED(ray_camera_row)},
    {"ray_any", Scenes::all, ATRIUM_IF_INSTALLED(ray_any_row)},
    {"ray_layers", Scenes::all, ATRIUM_IF_INSTALLED(ray_layers_row)},
    {"nearest", Scenes::all, ATRIUM_IF_INSTALLED(nearest_row)},
    {"sweep_sphere", Scenes::all, ATRIUM_IF_INSTALLED(sweep_sphere_row)},
    {"sweep_capsule", Scenes::all, ATRIUM_IF_INSTALLED(sweep_capsule_row)},
    {"sweep_box", Scenes::all, ATRIUM_IF_INSTALLED(sweep_box_row)},
    {"contacts", Scenes::all, ATRIUM_IF_INSTALLED(contacts_row)},
    {"overlap", Scenes::all, ATRIUM_IF_INSTALLED(overlap_row)},
    {"frustum", Scenes::props, frustum_row},
    {"frustum_exact", Scenes::props, frustum_exact_row},
    {"occlusion", Scenes::all, ATRIUM_IF_INSTALLED(occlusion_row)},
    {"build", Scenes::all, ATRIUM_IF_INSTALLED(build_row)},
    {"refit", Scenes::all, ATRIUM_IF_INSTALLED(refit_row)},
    {"move_few", Scenes::props, ATRIUM_IF_INSTALLED(move_few_row)},
    {"move_all", Scenes::props, ATRIUM_IF_INSTALLED(move_all_row)},
    {"replace_few", Scenes::props, ATRIUM_IF_INSTALLED(replace_few_row)},
    {"pairs_few", Scenes::cubes, pairs_few_row},
    {"pairs_all", Scenes::cubes, pairs_all_row},
    {"pairs_exact", Scenes::props, ATRIUM_IF_INSTALLED(pairs_exact_row)},
    {"mesh_collision", Scenes::all, mesh_collision_row},
    {"frame", Scenes::all, ATRIUM_IF_INSTALLED(frame_row)},
    {"bytes", Scenes::all, ATRIUM_IF_INSTALLED(bytes_row)},
    {"frame_bytes", Scenes::all, ATRIUM_IF_INSTALLED(frame_bytes_row)},
});

/// A model that is under 5 m across is scaled to 40 m, so that a character can stand on it.
Mesh large_enough(const Mesh& mesh)
{
    const float size = mesh.bounds().sizes().maxCoeff();
    if (size >= 5 || size == 0) {
        return mesh;
    }
    MeshPart part = *mesh.parts().front();
    for (Vec3& vertex : part.vertices) {
        vertex *= 40 / size;
    }
    return {std::move(part.vertices), std::move(part.triangles)};
}

TestScene scene_called(const std::string& name)
{
    if (name == "props") {
        return heaps_of_props(5'000);
    }
    if (name == "cubes") {
        return cloud_of_cubes(10'000);
    }
    if (name == "atrium" || name == "offices" || name == "hills") {
        return {name, name == "atrium" ? atrium_hall() : name == "hills" ? hills(400) : offices()};
    }
    const std::filesystem::path file = name;
    const TestScene scene = load_scenes({&file, 1}).front();
    return {scene.name, large_enough(scene.mesh)};
}

std::vector<std::string> scene_names(const Options& options)
{
    if (!options.scenes.empty()) {
        return options.scenes;
    }
    std::vector<std::string> names = options.files;
    if (names.empty()) {
        names = {"offices", "hills", "atrium"};
    }
    names.insert(names.end(), {"props", "cubes"});
    return names;
}

bool runs_on(const RowKind& kind, std::string_view scene)
{
    if (kind.scenes == Scenes::all) {
        return scene != "cubes";
    }
    return scene == (kind.scenes == Scenes::props ? "props" : "cubes");
}

/// The rows that were asked for and can be run. It says which cannot.
std::vector<RowKind> chosen_rows(const Options& options)
{
    std::vector<RowKind> kinds;
    std::vector<std::string_view> left_out;
    for (const RowKind& kind : row_kinds) {
        if (options.rows.empty() || std::ranges::count(options.rows, kind.name) > 0) {
            kind.run != nullptr ? kinds.push_back(kind) : left_out.push_back(kind.name);
        }
    }
    if (!left_out.empty()) {
        fmt::print(stderr, "This was built without Embree and Jolt, so it leaves out: {}\n",
                   fmt::join(left_out, ", "));
    }
    return kinds;
}

/// Drops the methods that are clearly slower after each of a few trials, until one is left.
PeerMethod fastest_of(std::vector<PeerMethod> methods, std::size_t rounds)
{
    // The first trial may find the caches cold, so it drops only the slowest.
    constexpr std::array margins{1.6, 1.25, 1.1, 1.0};
    std::vector<std::pair<double, PeerMethod>> left;
    left.reserve(methods.size());
    for (PeerMethod& method : methods) {
        left.emplace_back(infinity, std::move(method));
    }
    for (std::size_t trial = 0; trial < std::min(margins.size(), rounds) && left.size() > 1;
         ++trial) {
        for (auto& [least, method] : left) {
            least = std::min(least, method.turn());
        }
        std::ranges::sort(left, {}, [](const auto& each) { return each.first; });
        const double limit = margins[trial] * left.front().first;
        std::erase_if(left, [&](const auto& each) { return each.first > limit; });
    }
    return left.front().second;
}

} // namespace

TimedRun timed(std::size_t count, std::function<void()> work)
{
    return [count, all = std::move(work)] {
        return processor_seconds_for(all) / static_cast<double>(count);
    };
}

void Benchmark::run(std::string_view name, std::string_view scene, FunctionRef<void()> row)
{
    running_ = {std::string(name), std::string(scene)};
    try {
        row();
    } catch (const std::exception& error) {
        rows_.emplace_back(running_).error = error.what();
    }
}

void Benchmark::compare(std::string work, const TimedRun& own, std::vector<PeerMethod> methods)
{
    const PeerMethod fastest = fastest_of(std::move(methods), options_.rounds);
    std::vector<double> own_times;
    std::vector<double> peer_times;
    for (std::size_t round = 0; round < options_.rounds; ++round) {
        own_times.push_back(own());
        peer_times.push_back(fastest.turn());
    }
    add(std::move(work), fastest.name, median(own_times), median(peer_times));
}

void Benchmark::add(std::string work, std::string peer, double own_cost, double peer_cost)
{
    rows_.push_back(
        {running_.name, running_.scene, std::move(work), std::move(peer), own_cost, peer_cost});
}

void Benchmark::add_figure(std::string name, double value)
{
    rows_.back().figures.emplace_back(std::move(name), value);
}

void Benchmark::require_agreement(std::size_t differing, std::size_t answers, double allowed_share)
{
    Row& row = rows_.back();
    if (static_cast<double>(differing) > std::ceil(allowed_share * static_cast<double>(answers))) {
        row.error = fmt::format("{} of {} answers differ from the peer's", differing, answers);
    } else if (differing > 0) {
        add_figure("share_differing", static_cast<double>(differing) / answers);
    }
}

std::vector<std::string> row_names()
{
    std::vector<std::string> names;
    names.reserve(row_kinds.size());
    for (const RowKind& kind : row_kinds) {
        names.emplace_back(kind.name);
    }
    return names;
}

std::vector<Row> run_rows(const Options& options)
{
    const std::vector<RowKind> kinds = chosen_rows(options);
    // All are loaded first, so that a bad file is refused before anything is timed.
    std::vector<std::pair<std::string, TestScene>> scenes;
    for (const std::string& name : scene_names(options)) {
        if (std::ranges::any_of(kinds, [&](const RowKind& kind) { return runs_on(kind, name); })) {
            scenes.emplace_back(name, scene_called(name));
        }
    }
    if (scenes.empty()) {
        throw Error("none of these rows runs on these scenes");
    }
    Benchmark benchmark(options);
    for (auto& [name, scene] : scenes) {
        Stage stage(std::move(scene), options);
        for (const RowKind& kind : kinds) {
            if (runs_on(kind, name)) {
                benchmark.run(kind.name, stage.scene.name, [&] { kind.run(benchmark, stage); });
            }
        }
    }
    std::vector<Row> rows;
    for (const RowKind& kind : kinds) {
        std::ranges::copy_if(benchmark.rows(), std::back_inserter(rows),
                             [&](const Row& row) { return row.name == kind.name; });
    }
    return rows;
}

} // namespace atrium::measure
