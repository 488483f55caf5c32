#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include <bench/inventory.hpp>
#include <bench/workload.hpp>

namespace atrium::bench {

/// The structure whose answers are right by definition.
inline constexpr const char* oracle = "brute_force";

/// What is to be measured.
struct BenchSetup {
    Value config;
    std::filesystem::path scene;
    Inventory inventory;
    Workload workload;
};

struct Options {
    /// About the most seconds to spend timing one query on one structure.
    double cap = 0.25;
    /// Empty for all.
    Names structures{};
    Names queries{};
    bool count_visits = false;
    /// Comparing also leaves out the rooms of a structure that finds a different kind of room, such
    /// as those of a two-dimensional plan.
    bool compare_answers = false;
    /// Told the share of the work that is done.
    std::function<void(double)> progress = [](double) {};
};

/// For one request.
struct Visits {
    double nodes = 0;
    double triangles = 0;
};

/// One query on one structure.
struct Measurement {
    /// For one request.
    double seconds = 0;
    /// How many were timed.
    std::size_t requests = 0;
    std::optional<Visits> visits{};
    /// Whether its answers differed from those of its reference structure. It is false unless
    /// answers were compared.
    bool differs = false;
    /// If it was answered from the rooms of a plan.
    std::optional<float> plan_height{};
    /// How much longer than `seconds` a request took in the slowest run.
    double spread = 0;
    /// Whether the query had nothing to work on. `seconds` is then no measure of speed.
    bool is_idle = false;
};

/// What it costs to build a structure, or a store on top of one, and to keep it current.
struct Upkeep {
    double build_seconds = 0;
    /// For one frame.
    double update_seconds = 0;
};

struct StructureResults {
    Upkeep upkeep{};
    std::size_t bytes = 0;
    /// These three are by query. Those that share a store have the same upkeep, paid once.
    std::map<std::string, Measurement> cells{};
    std::map<std::string, Upkeep> stores{};
    /// For each query that was skipped as too slow, the seconds that it was predicted to take.
    std::map<std::string, double> left_out{};
};

/// By structure.
using Results = std::map<std::string, StructureResults>;

/// Whether a query was measured, and had nothing to work on wherever it was.
[[nodiscard]] bool is_idle(const Results& results, const std::string& query);

/// Plays the workload on each structure, in worlds of its own.
[[nodiscard]] Results measure(const BenchSetup& setup, const Options& options);

} // namespace atrium::bench
