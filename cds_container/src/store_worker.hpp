#pragma once

#include <condition_variable>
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
/// skips to the latest frame with all the changes since.
class StoreWorker {
public:
    /// Sets about the first version. `on_version` is called after each, on the worker's thread and
    /// with no lock held.
    StoreWorker(std::string name, std::unique_ptr<Store> store, Workforce& workforce,
                const std::shared_ptr<const Traversal>& geometry, std::function<void()> on_version);

    [[nodiscard]] const std::shared_ptr<Store>& store() const { return store_; }
    /// Null until the first is done.
    [[nodiscard]] std::shared_ptr<const Store::Version> version() const;
    /// Waits until there is a version, and not for `on_version`. Throws if that work has failed.
    void require_a_version();

    void submit(std::shared_ptr<const Traversal> geometry, std::span<const Box> changed);
    /// Waits until all that was submitted is done.
    void wait();
    /// Why the latest update failed, if it did.
    [[nodiscard]] std::optional<std::string> failure() const;
    /// The same, but only once for each failure.
    [[nodiscard]] std::optional<std::string> unreported_failure();

private:
    void run(const std::stop_token& stop);
    [[nodiscard]] std::shared_ptr<const Store::Version>
    update(const std::shared_ptr<const Traversal>& geometry, std::span<const Box> changed,
           const std::stop_token& stop);

    std::string name_;
    std::shared_ptr<Store> store_;
    Workforce& workforce_;
    std::function<void()> on_version_;

    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    std::shared_ptr<const Store::Version> version_;
    std::shared_ptr<const Traversal> waiting_geometry_;
    std::vector<Box> waiting_changes_;
    bool working_ = false;
    std::optional<std::string> failure_;
    bool failure_reported_ = false;

    std::jthread thread_;
};

} // namespace atrium::cds
