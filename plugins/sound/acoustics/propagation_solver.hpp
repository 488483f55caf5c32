#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <atrium/acoustics.hpp>

#include "listener_rooms.hpp"
#include "route_estimator.hpp"

namespace atrium::sound::acoustics {

/// The settings that multiply each kind of loss, in decibels.
struct LossScales {
    float transmission;
    float diffraction;
};

/// The routes from one source to the listener, and what is heard along them.
struct SourcePaths {
    SourcePaths() = default;
    /// It cannot be copied, because `heard` points into `sound_paths`, and those point into
    /// `points`.
    SourcePaths(const SourcePaths&) = delete;
    SourcePaths(SourcePaths&&) = default;
    SourcePaths& operator=(SourcePaths&&) = default;

    std::vector<Route> through_air;
    std::vector<Route> through_light;
    std::vector<Vec3> points;
    std::vector<SoundPath> sound_paths;
    Propagation heard;
    /// The routes from the far sides of the thin solids that the ends are in. It is mostly empty.
    std::vector<SourcePaths> far_sides;
};

/// Turns routes and walls into what is heard. See propagation_solver.cpp.
class PropagationSolver {
public:
    PropagationSolver(GeometryQueries& geometry, ListenerRooms& listener_rooms,
                      const LossScales& scales)
        : geometry_(geometry), listener_rooms_(listener_rooms), scales_(scales),
          estimator_(geometry, listener_rooms.graph(), scales.transmission)
    {
    }

    /// Updates a source's paths for these ends. With no `effort`, only the straight line is
    /// considered.
    void update(SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
                std::optional<RouteEffort> effort);
    /// Replaces a source's paths with a quick estimate, which needs no search of the air. One
    /// search of the rooms serves all calls for one listener, until `forget`.
    void estimate(SourcePaths& paths, const Endpoint& source, const Endpoint& listener);

    /// Moves two ends into the air, as `update` does.
    void move_into_the_air(Endpoint& source, Endpoint& listener) { place_ends(source, listener); }
    /// The work done so far, that of AirRoutes included.
    [[nodiscard]] std::uint64_t work() { return work_ + geometry_.air.work(); }

    /// The listener, moved into the air if need be. The answer is cached until `forget`, which must
    /// be called for each new snapshot.
    [[nodiscard]] Endpoint listener_in_air(const Endpoint& listener);
    void forget()
    {
        known_listener_.reset();
        estimator_.forget();
    }

private:
    /// All that arrives through the air, or all that arrives through matter. Each band takes its
    /// loudest route and not the sum, since lesser routes come and go from search to search.
    struct Arrival {
        /// Relative to free field.
        Spectrum energy = Spectrum::Zero();
        /// A unit vector from the listener.
        Vec3 direction = Vec3::Zero();
        /// The route with the most energy in the mid band.
        const Route* loudest = nullptr;

        void add(const Route& route, const Spectrum& heard);
    };

    [[nodiscard]] Endpoint in_air(const Endpoint& end);
    /// Sets `straight_`, and the `walls_` on it.
    void lay_straight_line(const Endpoint& source, const Endpoint& listener);
    /// Moves the ends into the air, and lays the straight line between them.
    void place_ends(Endpoint& source, Endpoint& listener);
    /// Places the ends, and calls `solve` to fill `paths` for them. If an end is inside a thin
    /// solid, that is done for both of its sides, and the louder is heard. It is defined in
    /// thin_solids.cpp.
    void solve_each_side(
        SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
        FunctionRef<void(SourcePaths&, const Endpoint& source, const Endpoint& listener)> solve);
    void estimate_placed(SourcePaths& paths, const Endpoint& source, const Endpoint& listener);
    /// Sets what is heard along the routes of `paths`, and through the walls of `estimated`.
    void evaluate(SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
                  bool off_the_line, std::span<const EstimatedRoute> estimated);
    void update_routes(SourcePaths& paths, const Endpoint& source, const Endpoint& listener,
                       std::optional<RouteEffort> effort);
    /// Asks the estimator, and charges for that.
    [[nodiscard]] std::span<const EstimatedRoute>
    estimated_routes(const Endpoint& listener, const Endpoint& source, RouteEffort effort);
    /// Sets `round_walls_` for a source that is hardly heard through the air.
    void find_routes_round_walls(const SourcePaths& paths, const Endpoint& source,
                                 const Endpoint& listener, std::optional<RouteEffort> effort);
    /// Points the public spans at their storage, once that has stopped growing.
    void link_spans(SourcePaths& paths) const;

    void add_path(SourcePaths& paths, PathKind kind, const Route& route, const Spectrum& energy);
    [[nodiscard]] Arrival air_arrival(SourcePaths& paths);
    /// `walls_` must hold the walls on the straight line. Routes through the rooms are tried only
    /// with `off_the_line`.
    [[nodiscard]] Arrival matter_arrival(SourcePaths& paths, const Arrival& air,
                                         const std::array<ObjectId, 2>& ignored, bool off_the_line,
                                         std::span<const EstimatedRoute> estimated);
    /// Sets the direction, departure, length and width, weighting the two arrivals by their energy.
    void combine(const Arrival& air, Arrival matter, Propagation& heard);
    /// See Propagation::send_loss_db.
    [[nodiscard]] Spectrum reverb_send(const SourcePaths& paths, const Spectrum& energy) const;

    GeometryQueries& geometry_;
    ListenerRooms& listener_rooms_;
    LossScales scales_;
    RouteEstimator estimator_;
    std::uint64_t work_ = 0;
    std::optional<std::pair<Endpoint, Vec3>> known_listener_;

    // Scratch space for the source that is being solved.
    Route straight_;
    WallStack walls_;
    std::vector<Route> through_rooms_;
    std::vector<EstimatedRoute> round_walls_;
    std::vector<std::size_t> point_counts_;
};

} // namespace atrium::sound::acoustics
