#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/part_index.hpp>
#include <atrium/toolkit/snapshot_array.hpp>

namespace atrium::toolkit {

[[nodiscard]] inline std::uint32_t slot_of(const Change& change)
{
    return (change.after != nullptr ? change.after : change.before)->id.slot;
}

/// For a loop over changes: prefetches the object 16 changes ahead, so that it has arrived from
/// memory when the loop gets there.
ATRIUM_ALWAYS_INLINE inline void prefetch_ahead(std::span<const Change> changes, std::size_t now)
{
    if (const Object* soon = changes[std::min(now + 16, changes.size() - 1)].after) {
        platform::prefetch(soon);
        platform::prefetch(&soon->only_moved);
    }
}

/// Whether a change's `before` or `after` is an object with triangles. Structures hold no others.
[[nodiscard]] inline bool in_structure(const Object* object)
{
    return object != nullptr && !object->bounds.isEmpty();
}

/// Spaces out the checks of a whole tree, so that on average a frame still costs what changed.
class CheckSchedule {
public:
    /// Whether there have been as many changes since the last check as there are objects.
    [[nodiscard]] bool is_due(const Frame& frame, std::span<const Change> changes)
    {
        unchecked_ += changes.size();
        if (changes.empty() || unchecked_ < frame.object_count()) {
            return false;
        }
        unchecked_ = 0;
        return true;
    }

private:
    std::size_t unchecked_ = 0;
};

/// Makes one `Made` for each key, and shares it for as long as anything uses it. A `Made` must keep
/// what its key points to alive, so that no other key can have that address.
template <class Made>
class SharedCache {
public:
    template <class Make>
    [[nodiscard]] std::shared_ptr<Made> get(const void* key, const Make& make)
    {
        std::weak_ptr<Made>& known = entries_[key];
        std::shared_ptr<Made> made = known.lock();
        if (!made) {
            const auto counted = std::make_shared<Counted>(Counted{make(), token_});
            known = made = std::shared_ptr<Made>(counted, &counted->made);
        }
        return made;
    }

    /// Frees the entries that nothing uses, once those are the majority and so pay for the search.
    void sweep()
    {
        if (entries_.size() > 2 * static_cast<std::size_t>(token_.use_count()) + 64) {
            std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
            entries_.rehash(0);
        }
    }

private:
    struct Counted {
        Made made;
        std::shared_ptr<const char> token;
    };

    std::unordered_map<const void*, std::weak_ptr<Made>> entries_;
    /// Each living `Made` holds a copy, so its use count says how many there are.
    std::shared_ptr<const char> token_ = std::make_shared<const char>();
};

/// The lower level of a two-level structure. It keeps a `Tree` for each mesh part, which is built
/// once however many objects and snapshots use it, and is freed with the last of them.
///
/// A `Tree` is movable and has `bytes()`. An `Index` finds a mesh's parts, and has the constructors
/// of a PartIndex.
template <class Tree, class Index = PartIndex>
class Instances {
public:
    /// A mesh part and its tree.
    struct Part {
        std::shared_ptr<const MeshPart> mesh;
        /// Empty only during the build that makes it.
        std::optional<Tree> tree{};
    };

    /// A mesh, with the trees of its parts. All objects that use the mesh share it.
    struct Shape {
        Mesh mesh;
        std::vector<std::shared_ptr<const Part>> parts;
        Index index;
    };

    /// The objects and their shapes as of one build. It never changes, so any thread may read it.
    class View {
    public:
        /// This and shape() take the slot of an object that has triangles.
        [[nodiscard]] const Object& object(std::uint32_t slot) const
        {
            ATRIUM_ASSERT(slot < objects_->size() && (*objects_)[slot] != nullptr);
            return *(*objects_)[slot];
        }

        [[nodiscard]] const Shape& shape(std::uint32_t slot) const
        {
            ATRIUM_ASSERT(slot < shapes_->size() && (*shapes_)[slot] != nullptr);
            return *(*shapes_)[slot];
        }

        /// Calls `visit(part_index, tree)` for the parts of an object that a local probe touches.
        template <class Visitor>
        Visit visit_parts(const Object& owner, const Probe& probe, const Visitor& visit) const
        {
            if (owner.bounds.isEmpty()) {
                return Visit::more;
            }
            const Shape& whole = shape(owner.id.slot);
            return whole.index.visit(
                probe, [&](std::uint32_t part) { return visit(part, *whole.parts[part]->tree); });
        }

        [[nodiscard]] std::size_t bytes() const
        {
            std::size_t total = table_bytes_;
            std::unordered_set<const void*> counted{nullptr};
            for (const auto& whole : *shapes_) {
                if (!counted.insert(whole.get()).second) {
                    continue;
                }
                total += sizeof(Shape) + whole->index.bytes();
                for (const auto& part : whole->parts) {
                    total +=
                        counted.insert(part.get()).second ? sizeof(Part) + part->tree->bytes() : 0;
                }
            }
            return total;
        }

    private:
        friend class Instances;

        SnapshotArray<const Object*>::Published objects_;
        typename SnapshotArray<std::shared_ptr<const Shape>>::Published shapes_;
        std::size_t table_bytes_ = 0;
    };

    /// A part that needs a tree.
    struct Request {
        const MeshPart& part;
        /// What the object had in this part's place before it was rebuilt, or null.
        const Part* earlier;
        /// Whether it is one of many chunks of terrain, most of which no query may ever come near.
        bool is_terrain_chunk;
    };
    /// Several threads may call it at once.
    using TreeBuilder = std::function<Tree(const Request&)>;

    Instances(std::shared_ptr<Workers> workers, TreeBuilder build_tree)
        : workers_(std::move(workers)), build_tree_(std::move(build_tree))
    {
    }

    /// Takes a build's changes, and builds the trees of any new parts.
    [[nodiscard]] View apply(std::span<const Change> changes)
    {
        // Held until the end, so that a mesh that passes from one object to another keeps its
        // trees.
        std::vector<std::shared_ptr<const Shape>> replaced;
        for (std::size_t i = 0; i < changes.size(); ++i) {
            prefetch_ahead(changes, i);
            const Change& change = changes[i];
            const std::uint32_t slot = slot_of(change);
            objects_.edit(slot) = change.after;
            if (change.kind != Change::Kind::update) {
                auto shape = in_structure(change.after)
                                 ? shape_of(*change.after, shapes_.edit(slot).get())
                                 : nullptr;
                replaced.push_back(std::exchange(shapes_.edit(slot), std::move(shape)));
            }
        }
        build_pending_trees();
        shape_cache_.sweep();
        part_cache_.sweep();
        objects_.trim([](const Object* object) { return object == nullptr; });
        shapes_.trim([](const auto& shape) { return shape == nullptr; });
        View view;
        view.objects_ = objects_.publish();
        view.shapes_ = shapes_.publish();
        view.table_bytes_ = objects_.bytes() + shapes_.bytes();
        return view;
    }

private:
    struct PendingTree {
        Part* owner;
        Request request;
    };

    /// Terrain of more parts than this counts as chunked. For fewer, putting off trees saves
    /// little.
    static constexpr std::size_t few_chunks = 16;

    /// `earlier` is the shape that the object had before, or null. An edited model keeps most of
    /// its parts, and those need no look-up in the cache.
    std::shared_ptr<const Shape> shape_of(const Object& object, const Shape* earlier)
    {
        const Mesh& mesh = object.mesh;
        return shape_cache_.get(mesh.identity(), [&] {
            const Mesh before = earlier != nullptr ? earlier->mesh : Mesh();
            const auto old_parts = before.parts();
            Shape shape{
                mesh, {}, earlier != nullptr ? Index(mesh, before, earlier->index) : Index(mesh)};
            shape.parts.reserve(mesh.parts().size());
            for (const auto& part : mesh.parts()) {
                const std::size_t at = shape.parts.size();
                if (at < old_parts.size() && old_parts[at] == part) {
                    shape.parts.push_back(earlier->parts[at]);
                    continue;
                }
                bool is_new = false;
                auto made = part_cache_.get(part.get(), [&] {
                    is_new = true;
                    return Part{part};
                });
                if (is_new) {
                    pending_.push_back(
                        {made.get(),
                         {*part, at < old_parts.size() ? earlier->parts[at].get() : nullptr,
                          object.role == Role::terrain && mesh.parts().size() > few_chunks}});
                }
                shape.parts.push_back(std::move(made));
            }
            return shape;
        });
    }

    void build_pending_trees()
    {
        const std::vector<PendingTree> pending = std::exchange(pending_, {});
        const auto build = [&](std::size_t i) {
            pending[i].owner->tree.emplace(build_tree_(pending[i].request));
        };
        std::size_t triangles = 0;
        for (const PendingTree& each : pending) {
            triangles += each.request.part.triangles.size();
        }
        if (triangles >= Workers::worth_waking) {
            workers_->share(pending.size(), build);
        } else {
            for (std::size_t i = 0; i < pending.size(); ++i) {
                build(i);
            }
        }
    }

    std::shared_ptr<Workers> workers_;
    TreeBuilder build_tree_;
    std::vector<PendingTree> pending_;
    SnapshotArray<const Object*> objects_;
    SnapshotArray<std::shared_ptr<const Shape>> shapes_;
    SharedCache<Shape> shape_cache_;
    SharedCache<Part> part_cache_;
};

} // namespace atrium::toolkit
