#pragma once

/// @file
/// World, through which an application edits geometry and gets its queries and services.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/messages.hpp>
#include <atrium/object.hpp>
#include <atrium/plugin.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// The configuration that a World has unless it is given another.
[[nodiscard]] ATRIUM_API Value default_config();

/// Returns `config` as a World reads it. One that has no `queries` section gains the default one,
/// and the default structures that it does not list itself. One that has such a section is returned
/// as it is, since that section is the whole list of bindings.
[[nodiscard]] ATRIUM_API Value with_default_bindings(Value config);

/// What World::prepare returns. It keeps a mesh and its trees alive for as long as it, or a copy of
/// it, lives. It may outlive its world, and any thread may destroy it.
class [[nodiscard]] PreparedMesh {
public:
    /// Keeps nothing. Assign one of these to let go of a mesh.
    PreparedMesh() = default;

private:
    friend class World;
    explicit PreparedMesh(std::shared_ptr<const void> trees) : trees_(std::move(trees)) {}

    std::shared_ptr<const void> trees_;
};

/// One copy of a world's geometry, and the plugins that answer questions about it.
///
/// Any thread may call query(), snapshot() and prepare(). Everything else is for one thread at a
/// time, which is called the writer.
///
/// A call that refuses its arguments throws Error and changes nothing. The edit messages and Built
/// report what is already done, so if a subscriber throws from one of them, the call throws but its
/// effect stands.
class ATRIUM_API World {
public:
    /// Checks the configuration, and loads the plugins that it names. Whatever it leaves out has
    /// its default; see with_default_bindings(). Relative paths in it that did not come from a file
    /// are taken from the working folder as it is during this call. `linked` lists the plugins that
    /// the host has linked into itself.
    explicit World(const Value& config = default_config(), std::vector<LinkedPlugin> linked = {});
    /// Makes a world from a configuration file.
    [[nodiscard]] static World from_config(const std::filesystem::path& yaml_file);
    /// Stops the world's threads and destroys its plugins. Snapshots and handles stay usable.
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    // Edits. Queries see them together, at the next build().

    /// Adds an object, and returns its id.
    ObjectId add(const ObjectSettings& settings);
    /// Changes an object's transform, material, layers, user data or top speed.
    void update(ObjectId id, const ObjectUpdate& update);
    /// Gives an object new geometry. `changed`, in the mesh's own space, promises that the old and
    /// the new mesh are the same outside it.
    void rebuild(ObjectId id, Mesh mesh, const std::optional<Box>& changed = {});
    /// Removes an object. Its name is free at once, and its id never names an object again.
    void remove(ObjectId id);
    /// Makes `structure` answer `query` from the next build on. If `query` is "all", it answers
    /// every query that it can. A structure that is not configured is loaded with its defaults.
    void bind(std::string_view query, std::string_view structure);

    /// Builds a mesh's trees on the calling thread, for each structure that a query is using. Keep
    /// the result until the build() that first has the mesh, which then need not make them. Any
    /// thread may call it, and the writer goes on meanwhile.
    PreparedMesh prepare(const Mesh& mesh) const;

    /// Adds a resource, such as a Material, or replaces the one of that name, whatever its case.
    /// Returns its id, which never changes.
    template <class Resource>
    std::size_t define(std::string_view name, Resource resource)
    {
        const platform::MaskedFloatTraps masked;
        resource.validate();
        return define_resource(Resource::resource_type, name,
                               std::make_shared<const Resource>(std::move(resource)));
    }

    /// Ends a frame of `dt` seconds, and publishes it. If it throws, queries stay on the last
    /// snapshot and the edits stay pending.
    void build(float dt = 0);
    /// Waits until the work that follows a build on worker threads, such as finding rooms, has
    /// caught up. Throws a StoreError if that work failed; see also settle_or_warn().
    void settle();

    // These see the world with its pending edits.

    /// The object with this id, or null. The pointer lasts until that object's next edit.
    [[nodiscard]] const Object* find(ObjectId id) const;
    /// The object with this name, or null. The pointer lasts until that object's next edit.
    [[nodiscard]] const Object* find(std::string_view name) const;
    /// The id of the material with this name, whatever its case. Throws if there is none.
    [[nodiscard]] MaterialId material_id(std::string_view name) const;

    // Queries.

    /// Returns a handle that follows the latest build. The first request for a type builds the
    /// structure that it needs and waits for its store, so make it while loading or on another
    /// thread. Later requests take no lock. Throws if the query is not bound, or its store fails.
    template <class Type>
    [[nodiscard]] Type query()
    {
        return Type{open_query(Type::id)};
    }
    /// Returns the query with this name, such as "RayShooting", as a function from a request to its
    /// answer. Throws if there is no such query, or if it is not bound.
    [[nodiscard]] NamedQuery query(std::string_view name);
    /// The latest build, which stays as it is for as long as the result lives.
    [[nodiscard]] Snapshot snapshot() const;

    // Messages and plugins.

    /// Calls `receive` for each message of this type, for as long as the result lives.
    template <class Message>
    Subscription subscribe(std::function<void(const Message&)> receive)
    {
        return add_receiver(Message::id, [typed = std::move(receive)](const void* message) {
            typed(*static_cast<const Message*>(message));
        });
    }
    /// Calls the subscribers to this type of message at once. All are called even if one throws,
    /// and the first exception is then thrown again.
    template <class Message>
    void send(const Message& message)
    {
        deliver(Message::id, &message);
    }

    /// Returns a plugin's own interface, such as Audio. If nothing provides it yet, the plugin
    /// named by `Service::plugin` is loaded. Throws if that fails, or if it provides another
    /// version.
    template <class Service>
    [[nodiscard]] Service& service()
    {
        return *static_cast<Service*>(find_service(Service::id, Service::plugin));
    }
    /// Offers a service to service(). Call it from a plugin's constructor. The service must live as
    /// long as that plugin.
    template <class Service>
    void provide(Service& service)
    {
        add_service(Service::id, &service);
    }

private:
    std::size_t define_resource(std::string_view type, std::string_view name,
                                std::shared_ptr<const void> resource);
    QueryHandle open_query(std::string_view id);
    Subscription add_receiver(std::string_view topic, std::function<void(const void*)> receive);
    void deliver(std::string_view topic, const void* message);
    void* find_service(std::string_view id, std::string_view plugin);
    void add_service(std::string_view id, void* service);

    struct Kernel;
    std::unique_ptr<Kernel> kernel_;
};

} // namespace atrium
