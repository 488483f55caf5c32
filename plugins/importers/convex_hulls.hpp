#pragma once

#include <atrium/hulls.hpp>

namespace atrium::importers {

/// Has no state, so any thread may use it.
class ConvexHulls final : public Hulls {
public:
    [[nodiscard]] Mesh of(std::span<const Vec3> points) const override;
    [[nodiscard]] Mesh of(const Mesh& mesh) const override;
};

} // namespace atrium::importers
