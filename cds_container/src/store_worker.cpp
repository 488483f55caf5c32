#include "store_worker.hpp"

#include <atrium/internal/plugin_call.hpp>

namespace atrium::cds {

StoreWorker::StoreWorker(std::string name, std::unique_ptr<Store> store, Workforce& workforce,
                         const std::shared_ptr<const Traversal>& geometry,
                         std::function<void()> on_version)
    : name_(std::move(name)), store_(std::move(store)), workforce_(workforce),
      on_version_(std::move(on_version)), waiting_geometry_(geometry),
      thread_([this](const std::stop_token& stop) { run(stop); })
{
}

std::shared_ptr<const Store::Version> StoreWorker::version() const
{
    const std::scoped_lock lock(mutex_);
    return version_;
}

void StoreWorker::require_a_version()
{
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return version_ || (!working_ && !waiting_geometry_); });
    if (!version_) {
        failure_reported_ = true;
        throw Error(*failure_);
    }
}

void StoreWorker::submit(std::shared_ptr<const Traversal> geometry, std::span<const Box> changed)
{
    const std::scoped_lock lock(mutex_);
    waiting_changes_.insert(waiting_changes_.end(), changed.begin(), changed.end());
    waiting_geometry_ = std::move(geometry);
    wake_.notify_all();
}

void StoreWorker::wait()
{
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return !working_ && !waiting_geometry_; });
}

std::optional<std::string> StoreWorker::failure() const
{
    const std::scoped_lock lock(mutex_);
    return failure_;
}

std::optional<std::string> StoreWorker::unreported_failure()
{
    const std::scoped_lock lock(mutex_);
    return std::exchange(failure_reported_, true) ? std::nullopt : failure_;
}

std::shared_ptr<const Store::Version>
StoreWorker::update(const std::shared_ptr<const Traversal>& geometry, std::span<const Box> changed,
                    const std::stop_token& stop)
{
    const auto share = [this](std::size_t count, FunctionRef<void(std::size_t)> job) {
        workforce_.share(count, true, job);
    };
    auto version = call_plugin("query", name_, [&] {
        return store_->update({geometry, changed, stop, share});
    });
    if (!version) {
        throw Error("the store of query \"" + name_ + "\" returned no version");
    }
    return version;
}

void StoreWorker::run(const std::stop_token& stop)
{
    std::vector<Box> changed;
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [&] { return waiting_geometry_ != nullptr; }) &&
           !stop.stop_requested()) {
        auto geometry = std::exchange(waiting_geometry_, nullptr);
        const std::vector<Box> news = std::exchange(waiting_changes_, {});
        const bool first = !version_;
        working_ = true;
        lock.unlock();

        std::optional<std::string> failure;
        try {
            changed.insert(changed.end(), news.begin(), news.end());
            auto version =
                update(geometry, std::span(changed).first(first ? 0 : changed.size()), stop);
            changed.clear();
            {
                const std::scoped_lock publishing(mutex_);
                version_.swap(version);
                wake_.notify_all();
            }
            on_version_();
        } catch (const std::exception& error) {
            failure = error.what();
        }
        geometry.reset();

        lock.lock();
        failure_reported_ = failure_reported_ && failure == failure_;
        failure_ = std::move(failure);
        working_ = false;
        wake_.notify_all();
    }
}

} // namespace atrium::cds
