#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/world.hpp>
#include <measure/scenes.hpp>

#include "../rows.hpp"

namespace atrium::measure {

/// Does the work once, and returns the seconds that each unit of it took.
using TimedRun = std::function<double()>;

/// One of a peer's ways to do a row's work, such as single rays or packets.
struct PeerMethod {
    std::string name;
    TimedRun turn;
};

/// Runs the rows that were asked for, and keeps their results.
class Benchmark {
public:
    /// If `names` is empty, every row is run.
    Benchmark(const Effort& effort, std::vector<std::string> names)
        : effort_(effort), names_(std::move(names))
    {
    }

    [[nodiscard]] const Effort& effort() const { return effort_; }
    [[nodiscard]] bool wants(std::string_view name) const;

    /// Tries each of a peer's methods. Atrium and the fastest one then take turns, and the row gets
    /// their medians. The fastest method runs last, so its answers are the ones left to compare.
    void compare(std::string_view name, std::string_view scene, const TimedRun& own,
                 const std::vector<PeerMethod>& methods);
    void add(Row row) { rows_.push_back(std::move(row)); }

    /// Throws, naming the last row, if more than `allowed` answers differ.
    void require_agreement(std::size_t differing, std::size_t answers, std::size_t allowed) const;

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

private:
    Effort effort_;
    std::vector<std::string> names_;
    std::vector<Row> rows_;
};

// Each of these runs the rows of its kind that were asked for.

void ray_rows(Benchmark& benchmark, const TestScene& scene);
void nearest_row(Benchmark& benchmark, const TestScene& scene);
void build_rows(Benchmark& benchmark, const TestScene& scene);
void mesh_collision_row(Benchmark& benchmark, const TestScene& scene);
void frame_rows(Benchmark& benchmark, const TestScene& scene);
void move_rows(Benchmark& benchmark);
void pair_rows(Benchmark& benchmark);

} // namespace atrium::measure
