// The kernel: it stores a world's objects, and knows no tree, query or sound.
//
// World checks and stores each edit in a PendingFrame, and announces it on the MessageBus. build()
// freezes the PendingFrame into an immutable Frame, whose ObjectTable shares its unchanged pages
// with earlier frames through the BlockPool. The container, a plugin that PluginHost loads like any
// other, updates the structures and publishes them with the frame on the SnapshotFeed, from which
// queries on any thread read.

#include <atrium/detail/platform.hpp>
#include <atrium/world.hpp>

#include <cmath>
#include <utility>

#include <atrium/internal/query_provider.hpp>

#include "message_bus.hpp"
#include "pending_frame.hpp"
#include "plugin_host.hpp"

namespace atrium {
namespace {

/// Refuses an edit from a subscriber while another edit is being announced, so that all subscribers
/// hear of edits in the same order.
class EditGuard {
public:
    explicit EditGuard(bool& busy) : busy_(busy)
    {
        if (busy_) {
            throw Error("the world cannot be edited or built from an edit or Build message; "
                        "wait for Built");
        }
        busy_ = true;
    }
    EditGuard(const EditGuard&) = delete;
    EditGuard& operator=(const EditGuard&) = delete;
    ~EditGuard() { busy_ = false; }

private:
    bool& busy_;
};

} // namespace

struct World::Kernel final : KernelServices {
    Kernel(World& world, const Value& config, std::vector<LinkedPlugin> linked)
        : plugins(world, with_default_bindings(config), std::move(linked))
    {
        for (const std::string_view own :
             {ObjectAdded::id, ObjectUpdated::id, ObjectRebuilt::id, ObjectRemoved::id, Build::id,
              Built::id, Warning::id, material_resource}) {
            plugins.versions().record(own, "this Atrium");
        }
    }

    SnapshotFeed& feed() override { return *snapshots; }
    [[nodiscard]] bool has_only_updates() const override { return only_updates; }
    bool load_plugin(std::string_view name) override { return plugins.load(name); }
    [[nodiscard]] std::vector<std::string> installed(std::string_view folder) const override
    {
        return installed_plugins(folder);
    }
    [[nodiscard]] std::vector<std::string> available() const override
    {
        return plugins.available();
    }
    [[nodiscard]] Value defaults_of(std::string_view name) const override
    {
        return plugins.defaults_of(name);
    }
    [[nodiscard]] std::string caller() const override { return plugins.caller(); }

    PendingFrame& to_edit(bool is_update = false)
    {
        only_updates = only_updates && is_update;
        if (!std::exchange(is_edited, true)) {
            queries->collect();
        }
        return pending;
    }

    PendingFrame pending;
    MessageBus messages;
    std::shared_ptr<SnapshotFeed> snapshots = std::make_shared<SnapshotFeed>();
    PluginHost plugins;
    QueryProvider* queries = nullptr;
    std::uint64_t next_frame = 0;
    bool busy = false;
    /// Whether an object has been edited since the last build.
    bool is_edited = false;
    bool only_updates = true;
};

Value default_config()
{
    return Value::load(installed_folder() / "default.yaml");
}

Value with_default_bindings(Value config)
{
    Value& container = config["plugins"][QueryProvider::plugin];
    if (const Value* queries = container.find("queries");
        queries != nullptr && !queries->is_null()) {
        return config;
    }
    Value defaults = default_config()["plugins"][QueryProvider::plugin];
    for (const Value& structure : defaults["structures"].entries()) {
        if (container["structures"].find(structure.key()) == nullptr) {
            container["structures"].set(structure.key(), structure);
        }
    }
    container.set("queries", std::move(defaults["queries"]));
    return config;
}

World::World(const Value& config, std::vector<LinkedPlugin> linked)
    : kernel_(std::make_unique<Kernel>(*this, config, std::move(linked)))
{
    const platform::MaskedFloatTraps masked;
    try {
        provide<KernelServices>(*kernel_);
        kernel_->queries = &service<QueryProvider>();
        // The first build lets plugins take snapshots as they load. The second replaces it as frame
        // 0, with the resources that they have defined.
        build();
        kernel_->plugins.load_configured();
        kernel_->next_frame = 0;
        build();
    } catch (...) {
        kernel_->plugins.unload_all();
        throw;
    }
}

World World::from_config(const std::filesystem::path& yaml_file)
{
    return World(Value::load(yaml_file));
}

World::~World()
{
    const platform::MaskedFloatTraps masked;
    kernel_->plugins.unload_all();
}

ObjectId World::add(const ObjectSettings& settings)
{
    const platform::MaskedFloatTraps masked;
    const EditGuard edit(kernel_->busy);
    const Object& object = kernel_->to_edit().add(settings);
    send(ObjectAdded{object});
    return object.id;
}

void World::update(ObjectId id, const ObjectUpdate& update)
{
    const platform::MaskedFloatTraps masked;
    const EditGuard edit(kernel_->busy);
    const auto [before, after] = kernel_->to_edit(true).update(id, update);
    const ObjectUpdated message{before, after};
    kernel_->messages.deliver(ObjectUpdated::id, &message);
}

void World::rebuild(ObjectId id, Mesh mesh, const std::optional<Box>& changed)
{
    const platform::MaskedFloatTraps masked;
    const EditGuard edit(kernel_->busy);
    if (changed && (changed->min().hasNaN() || changed->max().hasNaN())) {
        throw Error("the changed box must not hold a NaN");
    }
    const auto [before, after] = kernel_->to_edit().rebuild(id, std::move(mesh));
    const Box whole = before.mesh.bounds().merged(after.mesh.bounds());
    send(ObjectRebuilt{before, after,
                       world_bounds(after, whole.intersection(changed.value_or(whole)))});
}

void World::remove(ObjectId id)
{
    const platform::MaskedFloatTraps masked;
    const EditGuard edit(kernel_->busy);
    send(ObjectRemoved{kernel_->to_edit().remove(id)});
}

void World::bind(std::string_view query, std::string_view structure)
{
    const platform::MaskedFloatTraps masked;
    const EditGuard edit(kernel_->busy);
    kernel_->queries->bind(query, structure);
}

PreparedMesh World::prepare(const Mesh& mesh) const
{
    const platform::MaskedFloatTraps masked;
    return PreparedMesh(kernel_->queries->prepare(mesh));
}

std::size_t World::define_resource(std::string_view type, std::string_view name,
                                   std::shared_ptr<const void> resource)
{
    kernel_->plugins.versions().record(type, kernel_->caller());
    return kernel_->pending.resources().define(type, name, std::move(resource));
}

void World::build(float dt)
{
    const platform::MaskedFloatTraps masked;
    if (!std::isfinite(dt) || dt < 0) {
        throw Error("dt must be finite and not negative");
    }
    std::shared_ptr<const Frame> frame;
    {
        const EditGuard edit(kernel_->busy);
        frame = kernel_->pending.freeze(kernel_->next_frame);
        send(Build{frame, dt});
        kernel_->queries->commit();
        ++kernel_->next_frame;
        kernel_->is_edited = false;
        kernel_->only_updates = true;
        kernel_->pending.trim();
    }
    send(Built{*frame, dt});
}

void World::settle()
{
    const platform::MaskedFloatTraps masked;
    kernel_->queries->settle();
    kernel_->pending.trim();
}

const Object* World::find(ObjectId id) const
{
    return kernel_->pending.find(id);
}

const Object* World::find(std::string_view name) const
{
    return kernel_->pending.find(name);
}

MaterialId World::material_id(std::string_view name) const
{
    return kernel_->pending.material_id(name);
}

QueryHandle World::open_query(std::string_view id)
{
    const platform::MaskedFloatTraps masked;
    if (!snapshot().publication_->is_active(id)) {
        kernel_->queries->activate(id);
    }
    return {id, snapshot(), kernel_->snapshots};
}

NamedQuery World::query(std::string_view name)
{
    const platform::MaskedFloatTraps masked;
    return kernel_->queries->open(name);
}

Snapshot World::snapshot() const
{
    return kernel_->snapshots->acquire();
}

Subscription World::add_receiver(std::string_view topic, std::function<void(const void*)> receive)
{
    kernel_->plugins.versions().check(topic, kernel_->caller());
    return Subscription(kernel_->messages.subscribe(topic, std::move(receive)));
}

void World::deliver(std::string_view topic, const void* message)
{
    kernel_->messages.deliver(topic, message);
}

void* World::find_service(std::string_view id, std::string_view plugin)
{
    const platform::MaskedFloatTraps masked;
    return kernel_->plugins.service(id, plugin);
}

void World::add_service(std::string_view id, void* service)
{
    kernel_->plugins.add_service(id, service);
}

} // namespace atrium
