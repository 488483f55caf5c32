#pragma once

#include <memory>
#include <vector>

#include "listener_rooms.hpp"

namespace atrium::acoustics {

/// What the designer multiplies each kind of loss by.
struct LossScales {
    float transmission;
    float diffraction;
};

/// The ways of one source to the listener, and what is heard along them.
struct Trail {
    Trail() = default;
    /// `heard` points into `paths`, and those into `points`.
    Trail(const Trail&) = delete;
    Trail(Trail&&) = default;

    std::vector<Route> through_air;
    std::vector<Route> through_light;
    std::vector<Vec3> points;
    std::vector<SoundPath> paths;
    Propagation heard;
    /// For a far source, how sound gets from it into the open.
    std::unique_ptr<Trail> at_source;
};

/// Turns routes and walls into what is heard.
class Hearing {
public:
    Hearing(Geometry& geometry, Surroundings& surroundings, const LossScales& scales)
        : geometry_(geometry), surroundings_(surroundings), scales_(scales)
    {
    }

    /// Brings a trail up to these ends; with no `effort`, along the straight line alone. False if a
    /// search paused before it knew.
    bool update(Trail& trail, const Endpoint& source, const Endpoint& listener,
                std::optional<RouteEffort> effort);

    /// Remembers its last answer, until `forget`.
    [[nodiscard]] Endpoint listener_in_air(const Endpoint& listener);
    void forget() { known_listener_.reset(); }

private:
    /// What comes through the air, or through matter. Lesser routes come and go, so the loudest
    /// counts and not their sum.
    struct Arrival {
        /// Against free field.
        sound::Spectrum energy = sound::Spectrum::Zero();
        /// A unit vector.
        Vec3 direction = Vec3::Zero();
        /// At 1 kHz.
        const Route* loudest = nullptr;

        void add(const Route& route, const sound::Spectrum& heard);
    };

    /// Whose surroundings a trail leads through.
    enum class Side : bool { listeners, sources };

    [[nodiscard]] Endpoint in_air(const Endpoint& end);
    /// For a source's side, `listener` is the source.
    bool update_near(Trail& trail, Endpoint source, Endpoint listener,
                     std::optional<RouteEffort> effort, Side side);
    bool update_routes(Trail& trail, const Endpoint& source, const Endpoint& listener,
                       std::optional<RouteEffort> effort, Side side);
    bool update_overland(Trail& trail, const Endpoint& source, const Endpoint& listener,
                         std::optional<RouteEffort> effort);
    /// Carries a trail that ends at the listener's gate on to the source. `skipped` is how far the
    /// two gates are from their ends.
    void lead_on(Trail& trail, const Route& overland, float skipped);
    void point_paths_at_their_points(Trail& trail) const;

    void add_path(Trail& trail, PathKind kind, const Route& route, const sound::Spectrum& energy);
    [[nodiscard]] Arrival hear_through_air(Trail& trail);
    /// `walls_` holds those on the straight line.
    [[nodiscard]] Arrival hear_through_matter(Trail& trail, const Arrival& air,
                                              const std::array<ObjectId, 2>& ignored,
                                              bool off_the_line);
    void combine(const Arrival& air, Arrival matter, Propagation& heard);
    /// See Propagation::send_loss_db.
    [[nodiscard]] sound::Spectrum send_of(const Trail& trail, const sound::Spectrum& energy) const;

    Geometry& geometry_;
    Surroundings& surroundings_;
    LossScales scales_;
    std::optional<std::pair<Endpoint, Vec3>> known_listener_;

    // Of the source in hand.
    Route straight_;
    Walls walls_;
    std::vector<Route> through_rooms_;
    std::vector<std::size_t> point_counts_;
};

} // namespace atrium::acoustics
