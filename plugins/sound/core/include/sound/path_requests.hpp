#pragma once

#include <span>
#include <string>

#include <atrium/query_type.hpp>

// What the queries about paths have in common, in their requests and answers.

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

[[nodiscard]] inline Value sample_ends(Sampler& sampler)
{
    return Value::map({{"from", sampler.point()}, {"to", sampler.point()}});
}

} // namespace atrium::sound
