#pragma once

#include <span>
#include <vector>

#include "layers.hpp"

namespace atrium::plan {

/// The paths by which a scene's sources reach its listener, without those that add little.
class SoundPaths {
public:
    [[nodiscard]] static SoundPaths of_all(const SceneState& scene_state,
                                           std::span<const PlacedSource> sources);
    /// The paths of as many of the loudest sources as a plan can show. If Acoustics cannot be
    /// asked, it warns and has none.
    [[nodiscard]] static SoundPaths of_loudest(const SceneState& scene_state);

    /// Marks the sources that have no paths here as minor, if they are too many to name.
    void thin_out(std::span<PlacedSource> sources) const;

    /// These draw only on the listener's storey. Labelling is a separate call, so that other labels
    /// may choose their places first.
    void draw(Drawing& drawing, const FloorPlan& floor_plan) const;
    void label(Drawing& drawing, const FloorPlan& floor_plan) const;

private:
    struct Path {
        PathKind kind;
        /// At 1 kHz.
        float loss_db;
        /// From the listener to the source.
        std::vector<Vec3> points;
    };
    struct SourcePaths {
        std::string name;
        float level_db = 0;
        /// The loudest first.
        std::vector<Path> paths{};
    };

    [[nodiscard]] std::vector<const Path*> paths_on(const FloorPlan& floor_plan) const;

    /// The loudest first.
    std::vector<SourcePaths> sources_;
    /// Those that were too faint, or too many.
    std::size_t left_out_ = 0;
};

} // namespace atrium::plan
