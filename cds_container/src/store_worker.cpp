// Runs one store on a thread of its own, so that slow work such as finding rooms never stalls a
// frame.
//
// The writer's thread submits each frame that matters into a mailbox with room for one snapshot. A
// newer snapshot replaces one that is still waiting, and their changed boxes add up. The worker
// takes both, calls Store::update() with no lock held, and hands the version to the container to
// publish. If the update throws, the last version stays, and the boxes are kept for the next try.
// The worker keeps the snapshot, since the store may ask for another update of it.
//
// A version of a large world takes milliseconds to free, so the worker also frees the ones that it
// has replaced, once the writer has let go of the snapshots that held them.
//
// However slow the store is and however long it fails, the worker holds at most two snapshots
// besides its version's, and a bounded number of boxes.

#include "store_worker.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>
#include <atrium/internal/plugin_call.hpp>
#include <atrium/store_failure.hpp>

namespace atrium::cds {
namespace {

/// A backlog of more boxes than this is merged into fewer and larger ones. A higher limit would
/// hold more memory, and a lower one would more often make a store redo space that is unchanged.
constexpr std::size_t max_backlog = 1024;
/// Merging leaves at most 2^8 boxes. That is a quarter of the limit, so it is seldom repeated.
constexpr int merge_depth = 8;

/// Splits `boxes` at the middle of their centres, `depth` times over as a k-d tree does, and writes
/// the bounds of each group to `out`. Edits that are far apart therefore stay in separate boxes.
/// `out` may be the start of `boxes`. Returns the end of what it wrote.
Box* merge_nearby(std::span<Box> boxes, int depth, Box* out)
{
    Box bounds;
    Box centres;
    for (const Box& box : boxes) {
        bounds.extend(box);
        centres.extend(box.center());
    }
    int axis = 0;
    centres.sizes().maxCoeff(&axis);
    const float middle = centres.center()[axis];
    const std::span<Box> upper =
        std::ranges::partition(boxes, [&](const Box& box) { return box.center()[axis] < middle; });
    if (depth == 0 || upper.empty() || upper.size() == boxes.size()) {
        *out = bounds;
        return out + 1;
    }
    out = merge_nearby(boxes.first(boxes.size() - upper.size()), depth - 1, out);
    return merge_nearby(upper, depth - 1, out);
}

/// Only the older boxes are ever merged, so a store that keeps up gets each frame's exact boxes.
void add_to_backlog(std::vector<Box>& backlog, std::span<const Box> boxes)
{
    if (backlog.size() > max_backlog) {
        backlog.resize(merge_nearby(backlog, merge_depth, backlog.data()) - backlog.data());
        backlog.shrink_to_fit();
    }
    ATRIUM_ASSERT(backlog.size() <= max_backlog);
    backlog.insert(backlog.end(), boxes.begin(), boxes.end());
}

} // namespace

StoreWorker::StoreWorker(std::string name, std::unique_ptr<Store> store, Workforce& workforce,
                         const std::shared_ptr<const Traversal>& geometry,
                         std::function<void(Cause)> on_update)
    : name_(std::move(name)), store_(std::move(store)), workforce_(workforce),
      on_update_(std::move(on_update)), waiting_geometry_(geometry),
      thread_([this](const std::stop_token& stop) { run(stop); })
{
}

std::shared_ptr<const Store::Version> StoreWorker::version() const
{
    const std::scoped_lock lock(signal_->mutex);
    return version_;
}

void StoreWorker::wait_for_first()
{
    std::unique_lock lock(signal_->mutex);
    signal_->changed.wait(lock, [&] { return version_ || has_refused(); });
}

void StoreWorker::throw_if_refused()
{
    const std::scoped_lock lock(signal_->mutex);
    if (has_refused()) {
        failure_reported_ = true;
        throw StoreError(failure_.value_or(""));
    }
}

void StoreWorker::submit(std::shared_ptr<const Traversal> geometry, std::span<const Box> changed,
                         std::weak_ptr<Structure> structure)
{
    const std::scoped_lock lock(signal_->mutex);
    add_to_backlog(waiting_changes_, changed);
    // The snapshot that this replaces is freed after the lock is released.
    waiting_geometry_.swap(geometry);
    signal_->update_due = true;
    waiting_structure_ = std::move(structure);
    signal_->changed.notify_all();
}

void StoreWorker::collect()
{
    const std::scoped_lock lock(signal_->mutex);
    const auto unused =
        std::ranges::partition(replaced_, [](const auto& old) { return old.use_count() > 1; });
    if (!unused.empty()) {
        std::ranges::move(unused, std::back_inserter(unused_));
        replaced_.erase(unused.begin(), unused.end());
        signal_->changed.notify_all();
    }
}

void StoreWorker::wait()
{
    std::unique_lock lock(signal_->mutex);
    signal_->changed.wait(lock, [&] { return !working_ && !has_work(); });
}

std::optional<std::string> StoreWorker::failure() const
{
    const std::scoped_lock lock(signal_->mutex);
    return failure_;
}

std::optional<std::string> StoreWorker::unreported_failure()
{
    const std::scoped_lock lock(signal_->mutex);
    return std::exchange(failure_reported_, true) ? std::nullopt : failure_;
}

std::shared_ptr<const Store::Version> StoreWorker::update(std::span<const Box> changed,
                                                          const std::stop_token& stop)
{
    const auto share = [this](std::size_t count, FunctionRef<void(std::size_t)> job) {
        workforce_.share(count, true, job);
    };
    const auto wake = [signal = signal_] {
        const std::scoped_lock lock(signal->mutex);
        signal->update_due = true;
        signal->changed.notify_all();
    };
    auto version = call_plugin("query", name_, [&] {
        return store_->update({geometry_, changed, stop, share, wake});
    });
    if (!version) {
        throw Error("the store of query \"" + name_ + "\" returned no version");
    }
    return version;
}

void StoreWorker::catch_up(std::unique_lock<std::mutex>& lock, std::vector<Box>& changed,
                           const std::stop_token& stop)
{
    signal_->update_due = false;
    auto geometry = std::exchange(waiting_geometry_, nullptr);
    const std::vector<Box> submitted = std::exchange(waiting_changes_, {});
    const auto source = std::exchange(waiting_structure_, {});
    const bool first = !version_;
    const Cause cause = geometry ? Cause::geometry : Cause::wake;
    is_on_new_geometry_ = cause == Cause::geometry;
    lock.unlock();

    // Freeing a snapshot can be slow, so it is done without the lock.
    if (geometry) {
        geometry_ = std::move(geometry);
    }
    const auto note = [&](std::optional<std::string> failure) {
        failure_reported_ = failure_reported_ && failure == failure_;
        failure_ = std::move(failure);
        is_on_new_geometry_ = false;
        signal_->changed.notify_all();
    };
    try {
        add_to_backlog(changed, submitted);
        if (const auto structure = source.lock()) {
            call_plugin("query", name_, [&] { structure->catch_up(workforce_); });
        }
        auto version = update(std::span(changed).first(first ? 0 : changed.size()), stop);
        changed = std::vector<Box>();
        const std::scoped_lock publishing(signal_->mutex);
        if (version_ && version_ != version &&
            std::ranges::find(replaced_, version_) == replaced_.end()) {
            replaced_.push_back(version_);
        }
        version_ = std::move(version);
        note(std::nullopt);
    } catch (const std::exception& error) {
        const std::scoped_lock failing(signal_->mutex);
        note(error.what());
    }
    try {
        on_update_(cause);
    } catch (const std::exception& error) {
        const std::scoped_lock failing(signal_->mutex);
        note(error.what());
    }
    lock.lock();
}

void StoreWorker::run(const std::stop_token& stop)
{
    std::vector<Box> changed;
    std::unique_lock lock(signal_->mutex);
    while (signal_->changed.wait(lock, stop, [&] { return has_work(); }) &&
           !stop.stop_requested()) {
        working_ = true;
        if (auto unused = std::exchange(unused_, {}); !unused.empty()) {
            lock.unlock();
            unused.clear();
            lock.lock();
        }
        if (signal_->update_due) {
            catch_up(lock, changed, stop);
        }
        working_ = false;
        signal_->changed.notify_all();
    }
}

} // namespace atrium::cds
