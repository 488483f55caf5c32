#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include <atrium/traversal.hpp>

namespace atrium {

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
    };

    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    /// Whether an edit of this object matters. Called on the writer's thread, even during update().
    [[nodiscard]] virtual bool depends_on(const Object& object) const = 0;

    /// `changed` holds, in world space, where the objects that matter have changed since the last
    /// call that returned. It is empty on the first call, and when only resources have changed.
    /// After a throw, the next call has those boxes too. Once `stop` is requested the store is
    /// about to be destroyed, and may return null.
    [[nodiscard]] virtual std::shared_ptr<const Version>
    update(const std::shared_ptr<const Traversal>& geometry, std::span<const Box> changed,
           const std::stop_token& stop) = 0;
};

} // namespace atrium
