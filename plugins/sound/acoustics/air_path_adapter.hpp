#pragma once

#include <optional>
#include <vector>

#include <atrium/container.hpp>
#include <sound/air_routes.hpp>
#include <sound/heeded.hpp>
#include <sound/sound_geometry.hpp>

namespace atrium::sound::acoustics {

/// Answers AirRoutes from the public AirPath, for a host that has replaced the air_path plugin.
/// Sound then takes the host's own paths.
///
/// AirPath gives less than the built-in router does. A source has one route through the air, which
/// counts as fully open. There are no routes through light matter, and a search cannot be paused.
class AirPathAdapter final : public AirRoutes::Interface {
public:
    void attach(const QueryInputs& inputs);

    void allow(std::uint64_t /*work*/) override {}
    [[nodiscard]] std::uint64_t work() const override { return work_; }
    void update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes) override;
    bool go_round(Route& route, const std::array<ObjectId, 2>& ignored,
                  std::uint64_t work) override;
    void begin_search(const Endpoint& listener, const Endpoint& source, Passage passage,
                      std::span<const Route> known) override;
    SearchState continue_search(std::vector<Route>& found) override;
    bool restart(const Endpoint& listener, double time) override;
    Vec3 nearest_air(const Endpoint& end) override;

private:
    struct Handles {
        AirPath paths;
        SoundRays rays;
        SoundOcclusion occlusion;
    };

    /// Moves a route to new ends. Returns whether it is free there.
    [[nodiscard]] bool move_to(const Endpoint& listener, const Endpoint& source, Route& route);
    /// Replaces `routes` with AirPath's answer.
    void search(const Vec3& listener, const Vec3& source, std::vector<Route>& routes);

    std::optional<Handles> handles_;
    Heeded heeded_;
    bool has_new_snapshot_ = false;
    std::uint64_t work_ = 0;
    /// What `begin_search` has found, if AirPath did not give up.
    std::optional<std::vector<Route>> found_;
};

} // namespace atrium::sound::acoustics
