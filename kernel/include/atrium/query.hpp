#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <atrium/frame.hpp>
#include <atrium/value.hpp>

namespace atrium {

class Publication;
class SnapshotFeed;
class Snapshot;

/// The base of everything that answers a query. One belongs to each handle, so it may keep scratch
/// space and caches without a lock.
class ATRIUM_API Query {
public:
    Query() = default;
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    virtual ~Query() = default;
};

/// What an application holds in order to ask one type of query; each type derives from it. A handle
/// belongs to one thread at a time, takes no lock, and may outlive its world. A span that it
/// returns lasts until its next query.
class ATRIUM_API QueryHandle {
public:
    /// The frame that the last answer came from, in which its ids can be looked up.
    [[nodiscard]] const Frame& frame() const;

    /// Answers from this snapshot from now on, keeping scratch space and caches.
    void pin(const Snapshot& snapshot);

protected:
    /// What answers now: after catching up with the latest build, unless the handle is pinned.
    template <class Interface>
    [[nodiscard]] Interface& current()
    {
        if (latest_ != nullptr && latest_->load(std::memory_order_relaxed) != publication_.get()) {
            catch_up();
        }
        return static_cast<Interface&>(*query_);
    }

    /// Throws unless a batch has as many answers as questions.
    static void require_one_each(std::size_t questions, std::size_t answers);

private:
    friend class Snapshot;
    friend class World;

    QueryHandle(std::string_view id, const Snapshot& snapshot,
                std::shared_ptr<const SnapshotFeed> feed);
    void attach(const Snapshot& snapshot);
    void catch_up();

    std::string_view id_;
    std::shared_ptr<const SnapshotFeed> feed_;
    const std::atomic<const Publication*>* latest_ = nullptr;
    std::shared_ptr<const Publication> publication_;
    std::shared_ptr<const void> prototype_;
    std::unique_ptr<Query> query_;
};

/// A query that was asked for by name. It takes the requests of `atrium query`, less their `query`
/// key, and gives its answers. It belongs to one thread at a time, and must not outlive its world.
using NamedQuery = std::function<Value(const Value& request)>;

/// Objects, structures and bindings as of one build, kept for as long as a copy lives.
class ATRIUM_API Snapshot {
public:
    [[nodiscard]] const Frame& frame() const;

    /// A handle that stays on this snapshot. Throws unless World::query had been asked for this
    /// type before the snapshot was taken.
    template <class Type>
    [[nodiscard]] Type query() const
    {
        return Type{QueryHandle(Type::id, *this, nullptr)};
    }

private:
    friend class QueryHandle;
    friend class SnapshotFeed;
    friend class World;

    explicit Snapshot(std::shared_ptr<const Publication> publication)
        : publication_(std::move(publication))
    {
    }

    std::shared_ptr<const Publication> publication_;
};

} // namespace atrium
