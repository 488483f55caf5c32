/// @file
/// Makes a whole structure out of a tree over objects and a tree over a mesh's triangles.

#pragma once

#include <functional>
#include <memory>

#include <atrium/container.hpp>
#include <atrium/toolkit/detail/deferred_tree.hpp>
#include <atrium/toolkit/detail/instances.hpp>

namespace atrium::toolkit {

/// A whole structure, given a tree over objects and a tree over one mesh part's triangles.
///
/// It passes each edit to the tree over objects, builds one tree for each mesh part however many
/// objects use it, and publishes both levels as a Traversal. It serves World::prepare, and if only
/// stores read it, it builds the trees of new meshes on a store's thread.
///
/// @tparam ObjectTree The top level, over the objects' padded bounds in world space. It needs:
///   - `insert(slot, box)`, `move(slot, box)` and `remove(slot)`;
///   - `bytes()`;
///   - `publish()`, which is called at every build. It returns an `ObjectTree::View` that never
///     changes afterwards, and that has `visit(probe, slot_visitor)`.
///
///   It may also have:
///   - `prepare(changes, dt)`, which is shown a build's changes before the edits;
///   - `statistics()` on its `View`, which becomes Traversal::statistics;
///   - `check_invariants()`. Without NDEBUG this is called after `publish()`, whenever there have
///     been as many changes as there are objects.
///
/// @tparam MeshTree The tree over one part's triangles, in the mesh's own space. It needs a
///   constructor from a `const MeshPart&`, `visit(part, probe, triangle_visitor)` and `bytes()`.
///   Several may be constructed at once, on any threads. Where terrain has many parts, a part gets
///   its tree only once queries keep coming near it, and on the thread of such a query.
///
/// @tparam Settings Optional. It is constructed from a `Fields&`, and reads the structure's own
///   keys from that. A key that nothing reads is an error. Each tree that wants the result takes a
///   `const Settings&` as its constructor's last argument, and may keep the reference. Every
///   structure in a configuration has its own settings and its own trees.
template <class ObjectTree, class MeshTree, class Settings = NoSettings>
class TwoLevel final : public Structure {
    static_assert(std::is_same_v<Settings, NoSettings> || takes_settings<ObjectTree, Settings> ||
                      takes_settings<MeshTree, Settings, const MeshPart&>,
                  "neither tree has a constructor that takes the settings");

public:
    /// Registers the structure under `name`, which must be its plugin's. Call it from the plugin's
    /// constructor.
    ///
    /// `extend` is optional, and runs for each structure of this kind in a configuration. It may
    /// read further keys, add native queries to the setup, or mark it as planar.
    static void add_to(World& world, std::string_view name,
                       std::function<void(Fields&, StructureSetup&)> extend = {})
    {
        auto& container = world.service<Container>();
        container.add_structure(
            name, [workers = container.workers(), extend = std::move(extend)](Fields& fields) {
                const auto settings = std::make_shared<const Settings>(fields);
                StructureSetup setup{
                    [workers, settings] { return std::make_unique<TwoLevel>(workers, settings); }};
                if (extend) {
                    extend(fields, setup);
                }
                return setup;
            });
    }

    /// Makes an empty structure, for a plugin that calls Container::add_structure itself.
    explicit TwoLevel(std::shared_ptr<Workers> workers,
                      std::shared_ptr<const Settings> settings = std::make_shared<const Settings>())
        : settings_(std::move(settings)), top_(make_top(*settings_)),
          meshes_(std::move(workers), [this](const auto& request) {
              return LazyTree(request.part, settings_,
                              request.is_terrain_chunk || request.is_postponed);
          })
    {
    }

    /// Applies the changes to both levels, and publishes them. See Structure::build.
    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes,
                                           [[maybe_unused]] float dt) override
    {
        if constexpr (requires { top_.prepare(changes, dt); }) {
            top_.prepare(changes, dt);
        }
        for (const Change& change : changes) {
            const bool was_in = in_structure(change.before);
            const bool is_in = in_structure(change.after);
            if (was_in && is_in) {
                top_.move(slot_of(change), padded_bounds(*change.after));
            } else if (is_in) {
                top_.insert(slot_of(change), padded_bounds(*change.after));
            } else if (was_in) {
                top_.remove(slot_of(change));
            }
        }
        auto view = std::make_shared<const View>(frame, settings_, top_,
                                                 meshes_.apply(changes, may_postpone_));
#ifndef NDEBUG
        if constexpr (requires { top_.check_invariants(); }) {
            if (checks_.is_due(*frame, changes)) {
                top_.check_invariants();
            }
        }
#endif
        return view;
    }

    /// Builds the trees of a mesh's parts. See Structure::prepare.
    std::shared_ptr<const void> prepare(const Mesh& mesh, Workers& workers) override
    {
        return meshes_.prepare(mesh, workers);
    }

    /// Lets builds leave out the trees of new parts. See Structure::allow_postponing.
    void allow_postponing(bool allowed) override { may_postpone_ = allowed; }

    /// Builds the trees that were left out. See Structure::catch_up.
    void catch_up(Workers& workers) override
    {
        const auto parts = meshes_.take_postponed();
        workers.share(parts.size(), [&](std::size_t i) {
            if (const auto part = parts[i].lock()) {
                part->tree->build();
            }
        });
    }

private:
    using LazyTree = DeferredTree<MeshTree, Settings>;
    using Meshes = typename Instances<LazyTree>::View;

    static ObjectTree make_top([[maybe_unused]] const Settings& settings)
    {
        if constexpr (takes_settings<ObjectTree, Settings>) {
            return ObjectTree(settings);
        } else {
            return ObjectTree();
        }
    }

    class View final : public Traversal {
    public:
        View(std::shared_ptr<const Frame> frame, std::shared_ptr<const Settings> settings,
             ObjectTree& top, Meshes meshes)
            : Traversal(std::move(frame)), settings_(std::move(settings)), top_(top.publish()),
              top_bytes_(top.bytes()), meshes_(std::move(meshes))
        {
        }

        Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
        {
            return top_.visit(probe,
                              [&](std::uint32_t slot) { return visit(meshes_.object(slot)); });
        }

        Visit visit_triangles(const Object& object, const Probe& probe,
                              TriangleVisitor visit) const override
        {
            return meshes_.visit_parts(object, probe,
                                       [&](std::uint32_t part, const LazyTree& tree) {
                                           return tree.visit(part, probe, visit);
                                       });
        }

        [[nodiscard]] std::size_t bytes() const override { return top_bytes_ + meshes_.bytes(); }

        [[nodiscard]] Value statistics() const override
        {
            if constexpr (requires { top_.statistics(); }) {
                return top_.statistics();
            }
            return Value::map();
        }

    private:
        /// `top_` may refer to these, and a reader may hold it longer than the structure lives.
        std::shared_ptr<const Settings> settings_;
        typename ObjectTree::View top_;
        std::size_t top_bytes_;
        Meshes meshes_;
    };

    std::shared_ptr<const Settings> settings_;
    ObjectTree top_;
    Instances<LazyTree> meshes_;
    bool may_postpone_ = false;
    CheckSchedule checks_;
};

} // namespace atrium::toolkit
