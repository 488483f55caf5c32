#pragma once

#include <filesystem>
#include <string>

#include <bench/measure.hpp>

namespace atrium::cli {

/// The workload is made from the scene, unless `requests` names a recording.
[[nodiscard]] bench::BenchSetup prepare_setup(const Value& config,
                                              const std::filesystem::path& scene,
                                              const std::filesystem::path& requests);

/// Measures with a progress bar, and warns of each measurement that is left out or that gave wrong
/// answers.
[[nodiscard]] bench::Results run_benchmark(const bench::BenchSetup& setup, bench::Options options);

/// Writes the fastest configuration, and returns an account of the choice for people.
[[nodiscard]] std::string tune(const bench::BenchSetup& setup, double cap,
                               const std::filesystem::path& output);

} // namespace atrium::cli
