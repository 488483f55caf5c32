#pragma once

#include <bench/measure.hpp>

namespace atrium::bench {

/// Those of `queries` that have nothing to work on in the setup's scene, when `structure` answers.
/// It spends about `cap` seconds on each, at most.
[[nodiscard]] std::set<std::string> idle_queries(const BenchSetup& setup,
                                                 const std::string& structure, const Names& queries,
                                                 double cap);

} // namespace atrium::bench
