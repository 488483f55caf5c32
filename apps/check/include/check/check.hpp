#pragma once

#include <optional>
#include <string>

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
};

/// Asks a structure and brute_force every type of query, in seeded worlds under seeded edits.
[[nodiscard]] Outcome against_oracle(const Value& config, const std::string& structure,
                                     const Options& options = {});

} // namespace atrium::check
