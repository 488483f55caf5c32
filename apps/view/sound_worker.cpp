#include "sound_worker.hpp"

namespace atrium::view {

const SoundSurvey::Findings& SoundSurvey::ask(const Request& request)
{
    if (search_.valid() && search_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        findings_ = search_.get();
    }
    if (!search_.valid() && request != asked_ && Clock::now() >= rests_until_) {
        asked_ = request;
        search_ = std::async(std::launch::async, [this] { return search(asked_); });
    }
    is_current_ = !search_.valid() && request == asked_;
    return findings_;
}

SoundSurvey::Findings SoundSurvey::search(const Request& request)
{
    const Clock::time_point start = Clock::now();
    Findings found;
    found.has_chosen = request.has_chosen;
    if (request.wants_reverb) {
        std::ignore = acoustics_.reverb({request.listener}, &found.reverb);
    }
    std::vector<Propagation> heard(request.sources.size());
    acoustics_.propagate(request.sources, {request.listener}, heard);
    for (const Propagation& each : heard) {
        std::vector<Path>& paths = found.paths.emplace_back();
        for (const SoundPath& path : each.paths) {
            paths.push_back(
                {path.kind, path.length, path.loss_db, {path.points.begin(), path.points.end()}});
        }
        std::ranges::stable_sort(paths, {}, [](const Path& path) { return path.loss_db[1]; });
    }
    // At most half of a core, so that the picture and the sound itself keep theirs.
    rests_until_ = Clock::now() +
                   std::min<Clock::duration>(Clock::now() - start, std::chrono::milliseconds(200));
    return found;
}

} // namespace atrium::view
