#pragma once

#include <span>
#include <vector>

#include "layers.hpp"

namespace atrium::plan {

/// The ways by which a moment's sources reach its listener, less those that add little.
class SoundPaths {
public:
    [[nodiscard]] static SoundPaths of_all(const Moment& moment,
                                           std::span<const PlacedSource> sources);
    /// Of as many as a plan can show. If Acoustics cannot be asked, it warns and has none.
    [[nodiscard]] static SoundPaths of_loudest(const Moment& moment);

    /// Marks the sources that have no paths here as minor, if they are too many to name.
    void thin_out(std::span<PlacedSource> sources) const;

    /// These show nothing on another storey than the listener's. The labels come apart, so that
    /// others may choose their places first.
    void draw(Sheet& sheet, const Survey& survey) const;
    void label(Sheet& sheet, const Survey& survey) const;

private:
    struct Way {
        PathKind kind;
        /// At 1 kHz.
        float loss_db;
        /// From the listener to the source.
        std::vector<Vec3> points;
    };
    struct Heard {
        std::string name;
        float level_db = 0;
        /// The loudest first.
        std::vector<Way> ways{};
    };

    [[nodiscard]] std::vector<const Way*> ways_on(const Survey& survey) const;

    /// The loudest first.
    std::vector<Heard> sources_;
    /// Those that were too faint, or too many.
    std::size_t left_out_ = 0;
};

} // namespace atrium::plan
