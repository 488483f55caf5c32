#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include <bench/inventory.hpp>
#include <bench/workload.hpp>

namespace atrium::bench {

/// The structure whose answers are right by definition.
inline constexpr const char* oracle = "brute_force";

struct Trial {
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
    /// This also leaves out the rooms of a structure that finds another sort of them.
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
struct Cell {
    /// For one request.
    double seconds = 0;
    /// How many were timed.
    std::size_t requests = 0;
    std::optional<Visits> visits{};
    /// Whether it answered unlike the structure that it is held to; false unless answers were
    /// compared.
    bool differs = false;
    /// If it was answered from the rooms of a plan.
    std::optional<float> plan_height{};
};

/// Of a structure, or of a store on top of one.
struct Upkeep {
    double build_seconds = 0;
    /// For one frame.
    double update_seconds = 0;
};

struct Column {
    Upkeep upkeep{};
    std::size_t bytes = 0;
    /// These three are by query. Those that share a store have the same upkeep, paid once.
    std::map<std::string, Cell> cells{};
    std::map<std::string, Upkeep> stores{};
    /// The seconds that a cell was predicted to take, if that is why it was not run.
    std::map<std::string, double> left_out{};
};

/// By structure.
using Results = std::map<std::string, Column>;

/// Plays the workload on each structure, in worlds of its own.
[[nodiscard]] Results measure(const Trial& trial, const Options& options);

} // namespace atrium::bench
