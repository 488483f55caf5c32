#pragma once

#include <atrium/ambience.hpp>
#include <atrium/ray_tracer.hpp>

namespace atrium::view {

/// Shows where the fields are painted, as a tint over the picture.
class FieldPaint {
public:
    /// It samples the fields again if they have changed.
    void tint(Ambience& ambience, const Lens& lens, Picture& picture);

private:
    struct FieldImage {
        MapArea area;
        /// Row after row.
        std::vector<float> strengths;
    };

    std::optional<std::uint64_t> version_;
    std::vector<FieldImage> images_;
};

} // namespace atrium::view
