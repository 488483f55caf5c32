#pragma once

#include <algorithm>
#include <mutex>
#include <optional>

#include <atrium/collision.hpp>
#include <atrium/detail/platform.hpp>
#include <atrium/hearing.hpp>
#include <atrium/store_failure.hpp>
#include <scene/requests.hpp>

#include "values.hpp"
#include "vector_caster.hpp"

namespace atrium::python {

/// A world that any of Python's threads may use, and that never holds the GIL as it works.
class SharedWorld {
public:
    SharedWorld(const Value& config, const std::filesystem::path& scene);

    /// Runs `work` as the writer, and then passes on any warnings. It must not touch Python.
    void write(FunctionRef<void()> work);
    /// Runs `work` without the GIL or a lock, at the same time as other readers and the writer.
    static void read(FunctionRef<void()> work);

    /// Runs `work(handle)` as read() does, with a handle that follows the latest build. Handles are
    /// kept between calls, with their scratch space and caches.
    template <class Type, class Work>
    void read_with(const Work& work)
    {
        World& shared = world();
        std::shared_ptr<void> handle;
        if (const auto found = std::ranges::find(idle_, Type::id, &IdleHandle::id);
            found != idle_.end()) {
            handle = std::move(found->handle);
            idle_.erase(found);
        }
        read([&] {
            if (!handle) {
                handle = std::make_shared<Type>(shared.query<Type>());
            }
            work(*static_cast<Type*>(handle.get()));
        });
        idle_.push_back({Type::id, std::move(handle)});
    }

    /// Call it at each build, with the GIL. It drops the handles that have not been used since the
    /// build before, since each holds an old snapshot.
    void drop_unused_handles();

    [[nodiscard]] World& world();

    /// The writer's own handle, which remembers the pairs.
    [[nodiscard]] Collision& collision();

    /// Call it in the child of each fork.
    static void note_fork();

private:
    struct IdleHandle {
        std::string_view id;
        std::shared_ptr<void> handle;
        bool is_recent = true;
    };

    /// How many forks lie between the first process and this one. Asking the system for the
    /// process's id at each call would take too long.
    static inline unsigned forks = 0;

    unsigned forks_at_birth_ = forks;
    std::mutex mutex_;
    std::vector<std::string> warnings_;
    /// The GIL guards these.
    std::vector<IdleHandle> idle_;
    std::optional<Collision> collision_;

public:
    // For the writer.
    scene::SceneWorld scene_world;
    scene::RequestHandler requests{scene_world};
    /// These are kept because their caches speed up later calls.
    std::optional<Acoustics> acoustics;
    std::optional<Hearing> hearing;

    /// For any thread.
    const StoreStatus& stores = scene_world.world().service<StoreStatus>();
};

// Each adds a file's classes, and its methods of World.
void add_meshes(py::module_& module, py::class_<SharedWorld>& world);
void add_batches(py::class_<SharedWorld>& world);
void add_shapes(py::module_& module, py::class_<SharedWorld>& world);

} // namespace atrium::python
