#pragma once

#include <atrium/aperture_search.hpp>

#include "labelling.hpp"

namespace atrium::irndorfer {

/// The apertures of every region, by section 4.6 of the thesis.
class Apertures {
public:
    Apertures() = default;
    /// The labelling's regions must have their ids.
    Apertures(const LeafTree& tree, const Labelling& labelling, const PlanSettings& settings);
    // It can only be moved, since the spans of a copy would point into the original.
    Apertures(Apertures&&) = default;
    Apertures& operator=(Apertures&&) = default;
    ~Apertures() = default;

    [[nodiscard]] std::span<const Aperture> of(Label label) const { return by_label_[label]; }
    [[nodiscard]] std::size_t bytes() const;

private:
    /// What an Aperture's spans point to.
    struct Details {
        std::vector<ApertureLayer> layers;
        std::array<Vec3, 2> ends;
    };

    std::vector<std::vector<Aperture>> by_label_;
    std::vector<Details> details_;
};

} // namespace atrium::irndorfer
