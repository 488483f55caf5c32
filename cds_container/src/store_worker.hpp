#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <atrium/store.hpp>

#include "workforce.hpp"

namespace atrium::cds {

/// Keeps one store up to date on a thread of its own. If the store is slower than the game, it
/// skips to the latest frame, with all the changes since. Any thread may call its methods.
class StoreWorker {
public:
    /// What led to an update: new geometry, or StoreUpdate::wake alone.
    enum class Cause : std::uint8_t { geometry, wake };

    /// Starts work on the first version. `on_update` is called after each update, even one that
    /// failed, on the worker's thread and with no lock held. `name` is the query that errors are to
    /// name.
    StoreWorker(std::string name, std::unique_ptr<Store> store, Workforce& workforce,
                const std::shared_ptr<const Traversal>& geometry,
                std::function<void(Cause)> on_update);

    [[nodiscard]] const std::shared_ptr<Store>& store() const { return store_; }
    /// Returns the newest version, or null until the first is done.
    [[nodiscard]] std::shared_ptr<const Store::Version> version() const;
    /// Waits until there is a version or the store has refused, but not for `on_update`.
    void wait_for_first();
    /// Throws a StoreError if the store has refused: it has no version, and has failed on the
    /// newest snapshot. That failure then counts as reported.
    void throw_if_refused();

    /// Gives the store a newer snapshot, and the boxes in which that differs from the one submitted
    /// before. There may be none. `structure` made the snapshot, and gets to catch up before the
    /// store reads it. This never waits for either.
    void submit(std::shared_ptr<const Traversal> geometry, std::span<const Box> changed,
                std::weak_ptr<Structure> structure);
    /// Has the worker free the replaced versions that nothing else holds. It does not wait.
    void collect();
    /// Waits until every submitted snapshot and every StoreUpdate::wake has led to a published
    /// version or to a failure, and what collect() found has been freed.
    void wait();
    /// Why the latest update failed, if it did.
    [[nodiscard]] std::optional<std::string> failure() const;
    /// Like failure(), but returns a failure only once, however often it repeats.
    [[nodiscard]] std::optional<std::string> unreported_failure();

private:
    /// The part that StoreUpdate::wake uses, which may outlive the worker.
    struct Signal {
        /// It is never held while the store or `on_update_` runs.
        std::mutex mutex;
        std::condition_variable_any changed;
        bool update_due = true;
    };

    [[nodiscard]] bool has_work() const { return signal_->update_due || !unused_.empty(); }
    [[nodiscard]] bool has_refused() const
    {
        return !version_ && failure_ && !is_on_new_geometry_ && !waiting_geometry_;
    }
    void run(const std::stop_token& stop);
    /// Makes a version of what is waiting, with `lock` released meanwhile. `changed` holds the
    /// boxes since the last update that succeeded.
    void catch_up(std::unique_lock<std::mutex>& lock, std::vector<Box>& changed,
                  const std::stop_token& stop);
    [[nodiscard]] std::shared_ptr<const Store::Version> update(std::span<const Box> changed,
                                                               const std::stop_token& stop);

    std::string name_;
    std::shared_ptr<Store> store_;
    Workforce& workforce_;
    std::function<void(Cause)> on_update_;
    /// The geometry of the latest update. Only the worker's thread uses it.
    std::shared_ptr<const Traversal> geometry_;

    /// Its mutex also guards the members below.
    std::shared_ptr<Signal> signal_ = std::make_shared<Signal>();
    std::shared_ptr<const Store::Version> version_;
    /// Replaced versions. They are held here so that no other thread is left to free one.
    std::vector<std::shared_ptr<const Store::Version>> replaced_;
    /// Those of them that collect() has found no other owner of.
    std::vector<std::shared_ptr<const Store::Version>> unused_;
    /// What has been submitted since the worker last looked. The geometry is null if nothing has.
    std::shared_ptr<const Traversal> waiting_geometry_;
    std::vector<Box> waiting_changes_;
    std::weak_ptr<Structure> waiting_structure_;
    bool working_ = false;
    /// Whether an update with a newer snapshot is running, which may make good a failure.
    bool is_on_new_geometry_ = false;
    std::optional<std::string> failure_;
    bool failure_reported_ = false;

    /// It comes last, so that it starts after the other members exist and stops before they go.
    std::jthread thread_;
};

} // namespace atrium::cds
