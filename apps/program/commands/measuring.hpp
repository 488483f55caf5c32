#pragma once

#include <filesystem>
#include <string>

#include <bench/measure.hpp>

namespace atrium::cli {

/// The workload is made from the scene, unless `requests` names a recording.
[[nodiscard]] bench::Trial prepare_trial(const Value& config, const std::filesystem::path& scene,
                                         const std::filesystem::path& requests);

/// Measures with a progress bar, and warns of each cell that is left out or answers wrongly.
[[nodiscard]] bench::Results run_trial(const bench::Trial& trial, bench::Options options);

/// Writes the fastest configuration, and returns an account of the choice for people.
[[nodiscard]] std::string tune(const bench::Trial& trial, double cap,
                               const std::filesystem::path& output);

} // namespace atrium::cli
