#pragma once

/// @file
/// The interface for data that a plugin derives from geometry on a worker thread, such as rooms.

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include <atrium/traversal.hpp>

namespace atrium {

class World;

/// The argument of Store::update: a newer snapshot, and where it differs from the last one.
/// A store may keep copies of `geometry` and `wake`. `changed` and `share` are valid only during
/// the call.
struct StoreUpdate {
    /// The bound structure, as of the newest frame. A slow store skips the frames in between.
    std::shared_ptr<const Traversal> geometry;
    /// Boxes in world space that cover every change to the objects that the store depends on,
    /// since the last call that did not throw. If many frames' boxes pile up, because the store is
    /// slow or keeps failing, nearby ones are merged into larger ones.
    ///
    /// It is empty on the first call. It is also empty if only a resource was defined, or if an
    /// object that the store does not depend on was removed or rebuilt. That call lets the store
    /// exchange its old snapshot, which keeps the dropped mesh alive, for the new one. A call that
    /// `wake` asked for has no boxes of its own either.
    std::span<const Box> changed;
    /// Once a stop is requested, the store is about to be destroyed, and may return null.
    std::stop_token stop;
    /// Runs jobs 0 to `count` - 1 on the world's threads, and returns when all are done. If a job
    /// throws, so does this.
    FunctionRef<void(std::size_t count, FunctionRef<void(std::size_t)> job)> share;
    /// Asks for another call of Store::update, with the newest geometry that the store has been
    /// given, for a store that works on demand or in steps. Its version is published like any
    /// other, and World::settle waits for it. One call answers all the requests made before it
    /// began.
    ///
    /// Any thread may call a copy at any time, even inside update(). It does not wait, and it does
    /// nothing once the store has been stopped or its world has gone.
    std::function<void()> wake{};
};

/// Data that is derived from geometry too slowly to fit in a frame, such as rooms. A store catches
/// up on a worker thread of its own, and each version that it finishes joins the latest snapshot.
/// Queries may therefore see a version that is some frames old. World::settle waits for the newest.
class Store {
public:
    /// One finished state of a store's data. It is immutable, so any thread may read it. It may
    /// keep the geometry that it came from.
    class Version {
    public:
        Version() = default;
        Version(const Version&) = delete;
        Version& operator=(const Version&) = delete;
        virtual ~Version() = default;

        /// Returns a map of figures about this version, which Container::report adds to those of
        /// the structure.
        [[nodiscard]] virtual Value statistics() const { return Value::map(); }
    };

    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    /// Whether an edit of this object can change the store's data. Only such objects add boxes to
    /// StoreUpdate::changed. It is called on the writer's thread, even while update() runs.
    [[nodiscard]] virtual bool depends_on(const Object& object) const = 0;

    /// Returns the version for a newer snapshot, which may be the last version if nothing has
    /// changed. It is called on the store's worker thread, one call at a time. If it throws,
    /// queries keep the last version, and the error is reported by World::settle or as a Warning.
    [[nodiscard]] virtual std::shared_ptr<const Version> update(const StoreUpdate& update) = 0;

    /// Sends any messages about the versions up to the given one, which is the one that queries
    /// see. It is called on the writer's thread after each build and settle, even while update()
    /// runs.
    virtual void announce(World& /*world*/, const Version& /*visible*/) {}
};

} // namespace atrium
