#include <atrium/query.hpp>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/internal/snapshot_feed.hpp>

namespace atrium {

QueryHandle::QueryHandle(std::string_view id, const Snapshot& snapshot,
                         std::shared_ptr<const SnapshotFeed> feed)
    : id_(id), feed_(std::move(feed)), latest_(feed_ ? &feed_->latest() : nullptr)
{
    attach(snapshot);
}

const Frame& QueryHandle::frame() const&
{
    return publication_->frame();
}

void QueryHandle::pin(const Snapshot& snapshot)
{
    attach(snapshot);
    latest_ = nullptr;
    feed_.reset();
}

void QueryHandle::require_one_each(std::size_t questions, std::size_t answers)
{
    if (questions != answers) {
        throw Error("a batch of " + std::to_string(questions) + " was given room for " +
                    std::to_string(answers) + " answers");
    }
}

void QueryHandle::attach(const Snapshot& snapshot)
{
    const platform::MaskedFloatTraps masked;
    snapshot.publication_->attach(id_, snapshot, prototype_, query_);
    publication_ = snapshot.publication_;
}

void QueryHandle::catch_up()
{
    attach(feed_->acquire());
}

const Frame& Snapshot::frame() const&
{
    return publication_->frame();
}

} // namespace atrium
