#include <scene/world_changes.hpp>

#include <algorithm>
#include <tuple>

#include <atrium/internal/lower_case.hpp>
#include <scene/entries.hpp>
#include <scene/errors.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

/// Every definition that loaded scenes have given to one material. Scenes often define the same
/// names and may be unloaded in any order, so no scene can know by itself what to restore. The
/// stack is therefore kept in the world, as a resource with the material's name.
struct MaterialStack {
    static constexpr std::string_view resource_type = "atrium.scene.MaterialStack/1";

    struct Layer {
        std::uint64_t owner = 0;
        Material material;
    };

    /// The material as it was before any of these scenes.
    Material base;
    /// In the order of loading.
    std::vector<Layer> layers{};

    [[nodiscard]] const Material& top() const
    {
        return layers.empty() ? base : layers.back().material;
    }
    void validate() const { top().validate(); }
};

bool same_values(const Material& one, const Material& other)
{
    const auto values = [](const Material& material) {
        const auto& [absorption, scattering, loss_db, thickness, falloff] = material;
        return std::tuple(absorption, scattering, loss_db, thickness, falloff);
    };
    return values(one) == values(other);
}

/// If the game has defined the material since the last scene did, the stack starts again from that.
MaterialStack stack_of(const Frame& frame, const std::string& name)
{
    const auto material = resource_or_default<Material>(frame, name);
    const auto stack = resource_or_default<MaterialStack>(frame, name);
    return same_values(stack.top(), material) ? stack : MaterialStack{material};
}

} // namespace

void WorldChanges::define_material(const Value& entry, const Frame& before)
{
    owner_ = before.number();
    MaterialStack stack = stack_of(before, entry.key());
    stack.layers.push_back({owner_, read_material(entry, stack.base)});
    with_location(entry, [&] { world_.define(entry.key(), stack.top()); });
    materials_.push_back(entry.key());
    world_.define(entry.key(), std::move(stack));
}

void WorldChanges::define_reverb(const std::string& name, const ReverbOverride& reverb,
                                 const Frame& before)
{
    // A world cannot forget a resource. An override that sets nothing is one that has been undone.
    const auto earlier = resource_or_default<ReverbOverride>(before, name);
    if (earlier.decay_s || earlier.wet_db || reverbs_.contains(lower_case(name))) {
        throw Error("there is already a reverb named \"" + name + "\"");
    }
    world_.define(name, reverb);
    reverbs_.insert(lower_case(name));
}

void WorldChanges::note_field(const std::string& name)
{
    fields_.insert(lower_case(name));
}

void WorldChanges::apply(const Edit& edit)
{
    if (const auto* added = std::get_if<AddObject>(&edit)) {
        add(*added);
        return;
    }
    if (const auto* paint = std::get_if<PaintField>(&edit)) {
        require_own_field(paint->name);
    }
    const std::string name = describe(edit).first;
    const ObjectId id = name.empty() ? ObjectId{} : id_of(world_, name);
    if (id && !has_added(id)) {
        throw Error("the object \"" + name + "\" does not belong to this scene");
    }
    apply_edit(world_, edit);
    if (std::holds_alternative<RemoveObject>(edit)) {
        objects_.erase(id);
    }
}

void WorldChanges::add(const AddObject& edit)
{
    const bool name_was_free = world_.find(edit.settings.name) == nullptr;
    const auto record = [&] {
        if (const Object* object = world_.find(edit.settings.name);
            object != nullptr && name_was_free) {
            objects_.insert(object->id);
        }
    };
    try {
        apply_edit(world_, edit);
    } catch (...) {
        // If a subscriber or the importer threw, the object has been added all the same.
        record();
        throw;
    }
    record();
}

void WorldChanges::require_own_field(const std::string& name) const
{
    if (!fields_.contains(lower_case(name))) {
        // For a name that no field has, this throws an error with suggestions.
        std::ignore = world_.service<SoundFields>().settings(name);
        throw Error("the field \"" + name + "\" does not belong to this scene");
    }
}

std::vector<ObjectId> WorldChanges::objects() const
{
    std::vector<ObjectId> alive;
    std::ranges::copy_if(objects_, std::back_inserter(alive),
                         [&](ObjectId id) { return world_.find(id) != nullptr; });
    std::ranges::sort(alive, {}, [&](ObjectId id) { return world_.find(id)->order; });
    return alive;
}

std::exception_ptr WorldChanges::undo(const Snapshot& latest)
{
    std::exception_ptr first;
    for (const ObjectId id : objects()) {
        try {
            world_.remove(id);
        } catch (...) {
            first = first ? first : std::current_exception();
        }
    }
    for (const std::string& name : fields_) {
        try {
            world_.service<SoundFields>().remove(name);
        } catch (const Error&) {
            // The game has removed it already.
        }
    }
    for (const std::string& name : reverbs_) {
        world_.define(name, ReverbOverride{});
    }
    for (const std::string& name : materials_) {
        MaterialStack stack = stack_of(latest.frame(), name);
        std::erase_if(stack.layers, [&](const auto& layer) { return layer.owner == owner_; });
        world_.define(name, stack.top());
        world_.define(name, std::move(stack));
    }
    objects_.clear();
    fields_.clear();
    reverbs_.clear();
    materials_.clear();
    return first;
}

} // namespace atrium::scene
