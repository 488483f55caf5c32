#include <algorithm>
#include <utility>

#include <sound/nearest_air.hpp>

#include "propagation_solver.hpp"

// An end inside a thin solid, such as the latch of a shut door, is in the air of both sides. Which
// side is heard cannot be told from where the other end is, since the way there may double back. So
// each side is solved, with routes of its own, and the louder counts.

namespace atrium::sound::acoustics {
namespace {

/// A place in the air from which an end is heard, and what it costs to get there.
struct EndSide {
    Endpoint end;
    Spectrum loss_db;
};

void add_loss(Bands& loss_db, const Spectrum& more_db)
{
    loss_db = to_bands((to_spectrum(loss_db) + more_db).min(silence_db));
}

/// Makes `paths` sound as the louder of itself and `other`. Each keeps its own routes.
void keep_louder(SourcePaths& paths, SourcePaths& other, const Spectrum& other_loss_db)
{
    add_loss(other.heard.loss_db, other_loss_db);
    add_loss(other.heard.send_loss_db, other_loss_db);
    for (SoundPath& path : other.sound_paths) {
        add_loss(path.loss_db, other_loss_db);
    }
    const Spectrum least_db =
        to_spectrum(paths.heard.loss_db).min(to_spectrum(other.heard.loss_db));
    if (other.heard.loss_db[mid_band] < paths.heard.loss_db[mid_band]) {
        std::swap(paths.heard, other.heard);
        paths.sound_paths.swap(other.sound_paths);
        paths.points.swap(other.points);
    }
    paths.heard.loss_db = to_bands(least_db);
}

} // namespace

void PropagationSolver::solve_each_side(
    SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
    FunctionRef<void(SourcePaths&, const Endpoint&, const Endpoint&)> solve)
{
    Endpoint placed_source = source;
    Endpoint placed_listener = listener;
    place_ends(placed_source, placed_listener);
    solve(paths, placed_source, placed_listener);
    if (placed_source == source && placed_listener == listener) {
        paths.far_sides.clear();
        return;
    }

    const auto sides_of = [&](const Endpoint& end, const Endpoint& placed) {
        std::vector<EndSide> sides{{placed, Spectrum::Zero()}};
        if (const auto far = far_side(geometry_.occlusion, end, placed.position)) {
            const Endpoint beyond{far->point, end.object};
            walls_.find(geometry_, placed, beyond);
            sides.push_back({beyond, walls_.loss_db(geometry_.occlusion.frame()) *
                                         scales_.transmission * far->loss_share});
        }
        return sides;
    };
    const std::vector<EndSide> sources = sides_of(source, placed_source);
    const std::vector<EndSide> listeners = sides_of(listener, placed_listener);
    paths.far_sides.resize(sources.size() * listeners.size() - 1);
    for (std::size_t i = 1; i <= paths.far_sides.size(); ++i) {
        const EndSide& from = sources[i % sources.size()];
        const EndSide& to = listeners[i / sources.size()];
        lay_straight_line(from.end, to.end);
        solve(paths.far_sides[i - 1], from.end, to.end);
        keep_louder(paths, paths.far_sides[i - 1], from.loss_db + to.loss_db);
    }
}

} // namespace atrium::sound::acoustics
