#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/world.hpp>

#include "../rows.hpp"
#include <measure/scenes.hpp>

namespace atrium::peers {

/// Does the work once, and returns the seconds that each unit of it took.
using Turn = std::function<double()>;

struct Rival {
    std::string name;
    Turn turn;
};

/// Runs the rows that were asked for, and keeps their results.
class Contest {
public:
    /// No names stand for all.
    Contest(const Effort& effort, std::vector<std::string> names)
        : effort_(effort), names_(std::move(names))
    {
    }

    [[nodiscard]] const Effort& effort() const { return effort_; }
    [[nodiscard]] bool wants(std::string_view name) const;

    /// Tries each of a peer's ways to do the work. Atrium and the fastest then take turns, and the
    /// row has their medians. That way is the last to have run.
    void race(std::string_view name, std::string_view scene, const Turn& own,
              const std::vector<Rival>& ways);
    void add(Row row) { rows_.push_back(std::move(row)); }

    /// Throws, naming the last row, if more than `allowed` answers differ.
    void require_agreement(std::size_t differing, std::size_t answers, std::size_t allowed) const;

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

private:
    Effort effort_;
    std::vector<std::string> names_;
    std::vector<Row> rows_;
};

/// The default configuration, on this many threads; 0 for all.
[[nodiscard]] Value config_with_threads(int threads);

/// The bytes that the C++ and C allocators have handed out.
[[nodiscard]] double heap_bytes();

void ray_rows(Contest& contest, const Scene& scene);
void nearest_row(Contest& contest, const Scene& scene);
void build_rows(Contest& contest, const Scene& scene);
void mesh_collision_row(Contest& contest, const Scene& scene);
void frame_rows(Contest& contest, const Scene& scene);
void move_rows(Contest& contest);
void pair_rows(Contest& contest);

} // namespace atrium::peers
