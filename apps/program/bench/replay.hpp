#pragma once

#include <bench/measure.hpp>

namespace atrium::bench {

/// By the request's place among those of its query.
using Answers = std::map<std::size_t, Value>;

struct Replay {
    Upkeep structure{};
    Upkeep stores{};
    std::size_t bytes = 0;
    /// All of it but loading the scene.
    double seconds = 0;
    std::map<std::string, Measurement> cells{};
    std::map<std::string, Answers> answers{};
};

/// Plays a workload's edits and its requests for `queries` in a new world, where `structure`
/// answers everything. Each request is timed once, unless that would break the cap. A few, the same
/// on every structure, are asked again for their answers or visits if the options want those.
/// Counting visits spoils the times.
[[nodiscard]] Replay replay(const BenchSetup& setup, const std::string& structure,
                            const Names& queries, const Options& options);

} // namespace atrium::bench
