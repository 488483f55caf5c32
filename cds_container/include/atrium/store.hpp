#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include <atrium/traversal.hpp>

namespace atrium {

class World;

/// What a store catches up with. It lasts for one call.
struct StoreUpdate {
    std::shared_ptr<const Traversal> geometry;
    /// In world space, where the objects that matter have changed since the last call that
    /// returned. It is empty on the first call, and when only resources have changed. After a
    /// throw, the next call has those boxes too.
    std::span<const Box> changed;
    /// Once this is requested the store is about to be destroyed, and may return null.
    std::stop_token stop;
    /// Does jobs 0 to `count` - 1 on the world's threads, and throws what one of them threw.
    FunctionRef<void(std::size_t count, FunctionRef<void(std::size_t)> job)> share;
};

/// Data that is derived from geometry too slowly for a frame, such as rooms. It catches up on a
/// worker thread, and each version that it finishes joins the latest snapshot.
class Store {
public:
    /// Immutable. It keeps the geometry that it came from, if it needs it.
    class Version {
    public:
        Version() = default;
        Version(const Version&) = delete;
        Version& operator=(const Version&) = delete;
        virtual ~Version() = default;

        /// A map of whatever it counts about itself, for its structure's report.
        [[nodiscard]] virtual Value statistics() const { return Value::map(); }
    };

    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    /// Whether an edit of this object matters. Called on the writer's thread, even during update().
    [[nodiscard]] virtual bool depends_on(const Object& object) const = 0;

    [[nodiscard]] virtual std::shared_ptr<const Version> update(const StoreUpdate& update) = 0;

    /// The place to send messages about versions up to `visible`, which queries now see. Called on
    /// the writer's thread after each build and settle, even during update().
    virtual void announce(World& /*world*/, const Version& /*visible*/) {}
};

} // namespace atrium
