#pragma once

#include <optional>
#include <string>
#include <vector>

#include <atrium/value.hpp>

namespace atrium::check {

struct Options {
    /// Each is a new world, with its own edits.
    unsigned rounds = 40;
    unsigned seed = 1;
};

struct Outcome {
    std::size_t requests = 0;
    /// The smallest failing case that was found: a scene file, whose comments hold the requests
    /// that show it and both answers.
    std::optional<std::string> failure;
    /// The queries whose answers are not meant to be the oracle's.
    std::vector<std::string> unjudged;
};

/// Asks a structure and brute_force every type of query, in seeded worlds under seeded edits.
/// brute_force takes those of the structure's settings that it knows, and its plan's height.
[[nodiscard]] Outcome against_oracle(const Value& config, const std::string& structure,
                                     const Options& options = {});

} // namespace atrium::check
