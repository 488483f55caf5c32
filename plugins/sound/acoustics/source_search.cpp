#include "source_search.hpp"

#include <algorithm>

namespace atrium::sound::acoustics {

SourceSearch::SourceSearch(AirRoutes& air, const Endpoint& listener, const Endpoint& source,
                           const SourcePaths& paths)
    : air_(air), listener_(listener), source_(source), through_light_(paths.through_light)
{
    air_.begin_search(listener_, source_, Passage::air, paths.through_air);
}

SearchState SourceSearch::resume()
{
    if (ended_ == 0) {
        if (const SearchState state = air_.continue_search(through_air_);
            state != SearchState::ended) {
            return state;
        }
        // A source that is in sight is not heard through matter.
        if (!through_air_.empty() && through_air_.front().bends.empty()) {
            ended_ = 2;
            return SearchState::ended;
        }
        ended_ = 1;
        air_.begin_search(listener_, source_, Passage::light_matter, through_light_);
    }
    const SearchState state = air_.continue_search(through_light_);
    ended_ = state == SearchState::ended ? 2 : 1;
    return state;
}

bool SourceSearch::has_open_route() const
{
    return std::ranges::any_of(through_air_,
                               [](const Route& route) { return route.openness >= 0.5F; });
}

bool SourceSearch::hand_over(SourcePaths& paths) const
{
    const auto give = [](const std::vector<Route>& found, bool is_all, std::vector<Route>& routes) {
        if (is_all) {
            routes.clear();
        }
        routes.insert(routes.end(), found.begin(), found.end());
    };
    give(through_air_, ended_ > 0, paths.through_air);
    if (ended_ > 0) {
        give(through_light_, ended_ > 1, paths.through_light);
    }
    return !through_air_.empty();
}

} // namespace atrium::sound::acoustics
