#pragma once

/// @file
/// Handles, through which an application asks queries, and the snapshots that they answer from.

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <atrium/detail/platform.hpp>
#include <atrium/frame.hpp>
#include <atrium/value.hpp>

namespace atrium {

class Publication;
class SnapshotFeed;
class Snapshot;

/// The base class of everything that answers a query; only plugins need it. Each handle has one of
/// its own, so an implementation may keep scratch space and caches without a lock.
class ATRIUM_API Query {
public:
    Query() = default;
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    /// Runs when the handle is destroyed, or finds that its query has been bound to something else.
    virtual ~Query() = default;
};

/// What an application holds in order to ask one type of query. RayShooting, Collision and the rest
/// derive from it. Get one from World::query, and keep it, since it owns scratch space and caches.
///
/// A handle belongs to one thread at a time, takes no lock, and may outlive its world. A span that
/// it returns, alone or in a struct, points into the handle and lasts until its next query or
/// pin(). Asking a temporary handle for such an answer therefore does not compile.
///
/// Each type of query has an `id` that ends in a version. When its interface changes, the version
/// goes up, and a plugin that was built for the old one must be rebuilt.
class ATRIUM_API QueryHandle {
public:
    /// Returns the frame that the last answer came from, in which that answer's ids can be looked
    /// up. The reference lasts until the handle's next query or pin().
    [[nodiscard]] const Frame& frame() const&;
    /// Name the handle first, since the frame could go with a temporary one.
    const Frame& frame() const&& = delete;

    /// Makes the handle answer from this snapshot, and stop following builds. It keeps its scratch
    /// space and caches. Throws if the query is not active in that snapshot.
    void pin(const Snapshot& snapshot);

protected:
    /// Returns the implementation that should answer. Unless the handle is pinned, it first catches
    /// up with the latest build.
    ///
    /// The default argument masks the host's floating-point exceptions until the end of the calling
    /// statement, so call the implementation in that same statement.
    template <class Interface>
    [[nodiscard]] Interface& current(const platform::MaskedFloatTraps& /*masked*/ = {})
    {
        if (latest_ != nullptr && latest_->load(std::memory_order_relaxed) != publication_.get()) {
            catch_up();
        }
        return static_cast<Interface&>(*query_);
    }

    /// Throws unless a batch has room for exactly one answer to each question.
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

/// A query that was asked for by name. It takes a request of `atrium query`, without the `query`
/// key, and returns the answer. It belongs to one thread at a time, and must not outlive its world.
using NamedQuery = std::function<Value(const Value& request)>;

/// A world's objects, structures and bindings as of one build. Get one from World::snapshot. It
/// never changes, any thread may use it, and a copy is cheap. Its memory is held for as long as a
/// copy lives, so do not keep an old one without need.
class ATRIUM_API Snapshot {
public:
    /// Returns its objects and resources. The reference lasts as long as this snapshot or a copy of
    /// it.
    [[nodiscard]] const Frame& frame() const&;
    /// Name the snapshot first, since the frame could go with a temporary one.
    const Frame& frame() const&& = delete;

    /// Returns a handle that stays on this snapshot, and keeps it alive. Throws unless World::query
    /// had been asked for this type before the snapshot was taken.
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
