#pragma once

#include <span>
#include <string>

#include <atrium/query_type.hpp>

// The parts of requests and answers that the path queries share, for `atrium query` and the
// bindings.

namespace atrium::sound {

[[nodiscard]] inline Value points_value(std::span<const Vec3> points)
{
    return Value::list({points.begin(), points.end()});
}

[[nodiscard]] inline Value path_answer(float length, std::span<const Vec3> points)
{
    return Value::map(
        {{"path", Value::map({{"length", length}, {"points", points_value(points)}})}});
}

/// Makes a random request with two ends, for `atrium bench` and `atrium check`.
[[nodiscard]] inline Value sample_ends(Sampler& sampler)
{
    return Value::map({{"from", sampler.point()}, {"to", sampler.point()}});
}

} // namespace atrium::sound
