#pragma once

#include <span>
#include <string>

#include <atrium/query_type.hpp>

// What the queries about paths have in common, in their requests and answers.

namespace atrium::sound {

inline void require_in_range(const Vec3& point, const char* what)
{
    if (!(point.array().abs() <= max_coordinate).all()) {
        throw Error(std::string(what) + " must be finite, and within 1e9 m");
    }
}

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
