#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/part_index.hpp>
#include <atrium/toolkit/detail/shared_cache.hpp>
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
        platform::prefetch(&soon->id);
        platform::prefetch(&soon->position.z());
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

/// The lower level of a two-level structure. It keeps a `Tree` for each mesh part, which is built
/// once however many objects and snapshots use it, and is freed with the last of them.
///
/// A `Tree` is movable and has `bytes()`. An `Index` finds a mesh's parts, and has the constructors
/// of a PartIndex.
///
/// One thread at a time may call apply(). Any thread may call the rest, even meanwhile.
template <class Tree, class Index = PartIndex>
class Instances {
public:
    /// A mesh part and its tree.
    struct Part {
        std::shared_ptr<const MeshPart> mesh;
        /// Empty only during the build that makes it.
        std::optional<Tree> tree{};
        /// Whether that build has listed it.
        bool is_requested = false;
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
            ATRIUM_ASSERT(slot < shape_numbers_->size() && (*shape_numbers_)[slot] != no_shape);
            return *(*shapes_)[(*shape_numbers_)[slot]];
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
        SnapshotArray<std::uint32_t>::Published shape_numbers_;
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
        /// Whether the part will be among take_postponed(), so that slow work may wait until then.
        bool is_postponed;
        /// The threads that may help.
        Workers& workers;
    };
    /// Several threads may call it at once.
    using TreeBuilder = std::function<Tree(const Request&)>;

    Instances(std::shared_ptr<Workers> workers, TreeBuilder build_tree)
        : workers_(std::move(workers)), build_tree_(std::move(build_tree))
    {
    }

    /// Takes a build's changes, and builds the trees of any new parts.
    [[nodiscard]] View apply(std::span<const Change> changes, bool postpones = false)
    {
        if (!changes.empty()) {
            // Changes are in the order of their slots, so this grows each table once.
            const std::uint32_t last = slot_of(changes.back());
            if (last >= shape_numbers_.size()) {
                static_cast<void>(objects_.edit(last));
                static_cast<void>(shape_numbers_.edit(last));
            }
        }
        NewParts new_parts{.workers = *workers_, .postpones = postpones};
        for (std::size_t i = 0; i < changes.size(); ++i) {
            prefetch_ahead(changes, i);
            objects_.edit(slot_of(changes[i])) = changes[i].after;
            if (changes[i].kind != Change::Kind::update) {
                change_shape(changes[i], new_parts);
            }
        }
        build_trees(new_parts);
        // This comes last, so that a mesh that passes from one object to another keeps its trees.
        drop_unused_shapes();
        objects_.trim([](const Object* object) { return object == nullptr; });
        shape_numbers_.trim([](std::uint32_t number) { return number == no_shape; });
        View view;
        view.objects_ = objects_.publish();
        view.shape_numbers_ = shape_numbers_.publish();
        view.shapes_ = shapes_.publish();
        view.table_bytes_ = objects_.bytes() + shape_numbers_.bytes() + shapes_.bytes();
        return view;
    }

    /// Builds the trees of a mesh. While the result lives, apply() finds them ready.
    [[nodiscard]] std::shared_ptr<const void> prepare(const Mesh& mesh, Workers& workers)
    {
        if (mesh.parts().empty()) {
            return nullptr;
        }
        return shape_cache_.get(mesh.identity(), [&] {
            Shape shape{mesh, {}, Index(mesh)};
            shape.parts.reserve(mesh.parts().size());
            for (const auto& part : mesh.parts()) {
                shape.parts.push_back(part_cache_.get(part.get(), [&] {
                    return Part{part, build_tree_({*part, nullptr, false, false, workers})};
                }));
            }
            return shape;
        });
    }

    /// Returns the parts that have been postponed since the last call.
    [[nodiscard]] std::vector<std::weak_ptr<const Part>> take_postponed()
    {
        const std::scoped_lock lock(postponed_mutex_);
        return std::exchange(postponed_, {});
    }

private:
    /// The parts that one call of apply() has yet to build trees for.
    struct NewParts {
        Workers& workers;
        bool postpones;
        std::vector<std::pair<std::shared_ptr<Part>, Request>> requests{};
    };

    /// This entry of `shapes_` is always null.
    static constexpr std::uint32_t no_shape = 0;
    /// Terrain of more parts than this counts as chunked. For fewer, putting off trees saves
    /// little.
    static constexpr std::size_t few_chunks = 16;

    void change_shape(const Change& change, NewParts& new_parts)
    {
        std::uint32_t& number = shape_numbers_.edit(slot_of(change));
        const std::uint32_t earlier = std::exchange(number, no_shape);
        if (earlier != no_shape && --users_[earlier] == 0) {
            unused_.push_back(earlier);
        }
        if (!in_structure(change.after)) {
            return;
        }
        std::uint32_t& known = numbers_[change.after->mesh.identity()];
        if (known == no_shape) {
            auto shape = shape_of(
                *change.after, earlier != no_shape ? shapes_[earlier].get() : nullptr, new_parts);
            known = take_free_number();
            shapes_.edit(known) = std::move(shape);
            users_.resize(shapes_.size());
        }
        number = known;
        ++users_[number];
    }

    [[nodiscard]] std::uint32_t take_free_number()
    {
        while (!free_numbers_.empty()) {
            const std::uint32_t number = free_numbers_.back();
            free_numbers_.pop_back();
            if (number < shapes_.size()) {
                return number;
            }
        }
        return std::max(shapes_.size(), no_shape + 1);
    }

    void drop_unused_shapes()
    {
        for (const std::uint32_t number : std::exchange(unused_, {})) {
            if (users_[number] == 0 && shapes_[number]) {
                numbers_.erase(shapes_[number]->mesh.identity());
                shapes_.edit(number) = nullptr;
                free_numbers_.push_back(number);
            }
        }
        shapes_.trim([](const auto& shape) { return shape == nullptr; });
        if (free_numbers_.size() > 2 * shapes_.size() + 64) {
            std::erase_if(free_numbers_,
                          [&](std::uint32_t each) { return each >= shapes_.size(); });
            free_numbers_.shrink_to_fit();
            users_.resize(shapes_.size());
            users_.shrink_to_fit();
        }
    }

    /// `earlier` is the shape that the object had before, or null. An edited model keeps most of
    /// its parts, and those need no look-up in the cache.
    std::shared_ptr<const Shape> shape_of(const Object& object, const Shape* earlier,
                                          NewParts& new_parts)
    {
        const Mesh& mesh = object.mesh;
        const bool is_chunked = object.role == Role::terrain && mesh.parts().size() > few_chunks;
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
                auto made = part_cache_.get(part.get(), [&] { return Part{part}; });
                if (!made->tree && !std::exchange(made->is_requested, true)) {
                    const Part* const old =
                        at < old_parts.size() ? earlier->parts[at].get() : nullptr;
                    new_parts.requests.emplace_back(
                        made, Request{*part, old, is_chunked, new_parts.postpones && !is_chunked,
                                      new_parts.workers});
                }
                shape.parts.push_back(std::move(made));
            }
            return shape;
        });
    }

    void build_trees(const NewParts& new_parts)
    {
        const auto& requests = new_parts.requests;
        const auto build = [&](std::size_t i) {
            requests[i].first->tree.emplace(build_tree_(requests[i].second));
        };
        std::size_t triangles = 0;
        for (const auto& [part, request] : requests) {
            triangles += request.is_postponed ? 0 : request.part.triangles.size();
        }
        if (triangles >= Workers::worth_waking) {
            workers_->share(requests.size(), build);
        } else {
            for (std::size_t i = 0; i < requests.size(); ++i) {
                build(i);
            }
        }
        for (const auto& [part, request] : requests) {
            if (request.is_postponed) {
                const std::scoped_lock lock(postponed_mutex_);
                postponed_.push_back(part);
            }
        }
    }

    std::shared_ptr<Workers> workers_;
    TreeBuilder build_tree_;
    SharedCache<Shape> shape_cache_;
    SharedCache<Part> part_cache_;
    std::mutex postponed_mutex_;
    std::vector<std::weak_ptr<const Part>> postponed_;

    /// By slot. A number takes a quarter of the room of a shared pointer, and no atomic count.
    SnapshotArray<const Object*> objects_;
    SnapshotArray<std::uint32_t> shape_numbers_;
    /// By number.
    SnapshotArray<std::shared_ptr<const Shape>> shapes_;
    /// How many objects have each.
    std::vector<std::uint32_t> users_;
    /// The number of each shape, by its mesh's identity.
    std::map<const void*, std::uint32_t> numbers_;
    /// The shapes that have lost their last object in this build. They may have found another.
    std::vector<std::uint32_t> unused_;
    /// The null entries of `shapes_`, and perhaps some that it has since been trimmed of.
    std::vector<std::uint32_t> free_numbers_;
};

} // namespace atrium::toolkit
