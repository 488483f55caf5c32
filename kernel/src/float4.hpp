#pragma once
namespace atrium::platform {
/// Four floats in one SIMD register. Operators work lane by lane, and `vector[i]` is one lane.
using Float4 [[gnu::vector_size(4 * sizeof(float))]] = float;
} // namespace atrium::platform
