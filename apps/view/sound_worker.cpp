#include "sound_worker.hpp"

namespace atrium::view {

const SoundWorker::Result& SoundWorker::ask(const Request& request)
{
    if (search_.valid() && search_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        result_ = search_.get();
    }
    if (!search_.valid() && request != asked_ && Clock::now() >= idle_until_) {
        asked_ = request;
        search_ = std::async(std::launch::async, [this] { return search(asked_); });
    }
    is_current_ = !search_.valid() && request == asked_;
    return result_;
}

SoundWorker::Result SoundWorker::search(const Request& request)
{
    const Clock::time_point start = Clock::now();
    Result found;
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
    // It idles for as long as it worked, up to 200 ms, to leave time for the picture and the sound.
    idle_until_ = Clock::now() +
                  std::min<Clock::duration>(Clock::now() - start, std::chrono::milliseconds(200));
    return found;
}

} // namespace atrium::view
