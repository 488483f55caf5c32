#pragma once

#include <functional>
#include <string>
#include <vector>

#include <measure/timing.hpp>

#include "rows.hpp"
#include "stage.hpp"

namespace atrium::measure {

/// Does the work once, and returns the seconds that each unit of it took.
using TimedRun = std::function<double()>;

/// Times the whole of `work`, which does `count` units.
[[nodiscard]] TimedRun timed(std::size_t count, std::function<void()> work);

/// One of a peer's ways to do a row's work, such as single rays or packets.
struct PeerMethod {
    std::string name;
    TimedRun turn;
};

/// Times the two sides of each row, and keeps the results.
class Benchmark {
public:
    explicit Benchmark(const Options& options) : options_(options) {}

    [[nodiscard]] const Options& options() const { return options_; }
    /// How many requests to make, of a kind that takes about as long as `rays_each` rays.
    [[nodiscard]] std::size_t requests(std::size_t rays_each) const
    {
        return std::max<std::size_t>(options_.rays / rays_each, 1);
    }

    /// Calls `row`, and gives its results this name and scene. If it throws, they have failed.
    void run(std::string_view name, std::string_view scene, FunctionRef<void()> row);

    /// Tries each of a peer's methods. Atrium and the fastest one then take turns, and the row gets
    /// their medians. The fastest method runs last, so its answers are the ones left to compare.
    void compare(std::string work, const TimedRun& own, std::vector<PeerMethod> methods);
    void add(std::string work, std::string peer, double own_cost, double peer_cost);

    // These apply to the last result.

    void add_figure(std::string name, double value);
    /// Fails it if more than a share of the answers differ, rounded up.
    void require_agreement(std::size_t differing, std::size_t answers, double allowed_share = 0);

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

private:
    const Options& options_;
    Row running_;
    std::vector<Row> rows_;
};

// The rows. Each adds a result for each of its cases.

void ray_single_row(Benchmark& benchmark, Stage& stage);
void ray_batch_row(Benchmark& benchmark, Stage& stage);
void ray_camera_row(Benchmark& benchmark, Stage& stage);
void ray_any_row(Benchmark& benchmark, Stage& stage);
void ray_layers_row(Benchmark& benchmark, Stage& stage);
void nearest_row(Benchmark& benchmark, Stage& stage);
void sweep_sphere_row(Benchmark& benchmark, Stage& stage);
void sweep_capsule_row(Benchmark& benchmark, Stage& stage);
void sweep_box_row(Benchmark& benchmark, Stage& stage);
void contacts_row(Benchmark& benchmark, Stage& stage);
void overlap_row(Benchmark& benchmark, Stage& stage);
void frustum_row(Benchmark& benchmark, Stage& stage);
void frustum_exact_row(Benchmark& benchmark, Stage& stage);
void occlusion_row(Benchmark& benchmark, Stage& stage);
void build_row(Benchmark& benchmark, Stage& stage);
void refit_row(Benchmark& benchmark, Stage& stage);
void move_few_row(Benchmark& benchmark, Stage& stage);
void move_all_row(Benchmark& benchmark, Stage& stage);
void replace_few_row(Benchmark& benchmark, Stage& stage);
void pairs_few_row(Benchmark& benchmark, Stage& stage);
void pairs_all_row(Benchmark& benchmark, Stage& stage);
void pairs_exact_row(Benchmark& benchmark, Stage& stage);
void mesh_collision_row(Benchmark& benchmark, Stage& stage);
void frame_row(Benchmark& benchmark, Stage& stage);
void bytes_row(Benchmark& benchmark, Stage& stage);
void frame_bytes_row(Benchmark& benchmark, Stage& stage);

} // namespace atrium::measure
