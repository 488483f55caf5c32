#include <scene/edit.hpp>

#include <algorithm>
#include <array>

#include <atrium/internal/lower_case.hpp>
#include <atrium/store_failure.hpp>
#include <scene/entries.hpp>
#include <scene/errors.hpp>

namespace atrium::scene {
namespace {

enum class Op : std::uint8_t { add, update, rebuild, remove, paint, bind, build, other };
constexpr auto op_names = std::to_array<std::string_view>(
    {"add", "update", "rebuild", "remove", "paint", "bind", "build"});

std::string read_object_name(Fields& fields)
{
    const Value& name = fields.required("name");
    if (name.text().empty()) {
        name.fail("a name cannot be empty");
    }
    return name.text();
}

/// Reads three factors, or one for all axes.
Vec3 read_scale(const Value& value)
{
    Vec3 scale = value.kind() == Value::Kind::list
                     ? value.vec3()
                     : Vec3::Constant(static_cast<float>(value.number()));
    if ((scale.array() == 0).any()) {
        value.fail("a scale cannot be 0");
    }
    return scale;
}

/// Warns of a mesh file that seems to have Z up, judging by its size. Few levels are over twice as
/// high and wide as they are deep.
void warn_if_on_its_side(World& world, const ObjectSettings& object)
{
    if (object.role != Role::architecture || object.mesh.bounds().isEmpty()) {
        return;
    }
    const Eigen::Vector3i size = object.mesh.bounds().sizes().array().round().cast<int>();
    if (size.z() >= 2 && size.y() >= 8 && std::min(size.x(), size.y()) > 2 * size.z()) {
        world.send(Warning{'"' + object.name + "\" is " + std::to_string(size.x()) + " m wide, " +
                           std::to_string(size.y()) + " m high and " + std::to_string(size.z()) +
                           " m deep; if its file has Z up, give it `up: z`, or add --set "
                           "importers.up=z"});
    }
}

struct Applier {
    World& world;

    void attach(const ObjectAction& action, ObjectId id) const
    {
        if (action) {
            action(world, id);
        }
    }

    void operator()(const AddObject& edit) const { attach(edit.attach, world.add(edit.settings)); }
    void operator()(const UpdateObject& edit) const
    {
        world.update(id_of(world, edit.name), edit.update);
    }
    void operator()(const RebuildObject& edit) const
    {
        const ObjectId id = id_of(world, edit.name);
        world.rebuild(id, edit.mesh);
        attach(edit.attach, id);
    }
    void operator()(const AlterObject& edit) const { edit.action(world, id_of(world, edit.name)); }
    void operator()(const RemoveObject& edit) const { world.remove(id_of(world, edit.name)); }
    void operator()(const PaintField& edit) const
    {
        auto& fields = world.service<SoundFields>();
        if (const auto* stroke = std::get_if<Stroke>(&edit.shape)) {
            fields.paint(edit.name, *stroke, edit.strength);
        } else {
            fields.fill(edit.name, std::get<MapArea>(edit.shape), edit.strength);
        }
    }
    void operator()(const BindQuery& edit) const { world.bind(edit.query, edit.structure); }
    void operator()(const EndFrame& edit) const
    {
        world.build(edit.dt);
        settle_or_warn(world);
    }
};

} // namespace

ObjectId id_of(const World& world, const std::string& name)
{
    const Object* object = world.find(name);
    if (object == nullptr) {
        std::vector<std::string> names;
        const Snapshot latest = world.snapshot();
        latest.frame().for_each_object([&](const Object& each) {
            if (world.find(each.name) != nullptr) {
                names.push_back(each.name);
            }
        });
        throw Error("there is no object named \"" + name + "\"" + suggest_name(name, names));
    }
    return object->id;
}

void apply_edit(World& world, const Edit& edit)
{
    std::visit(Applier{world}, edit);
}

std::pair<std::string, std::string> describe(const Edit& edit)
{
    if (const auto* added = std::get_if<AddObject>(&edit)) {
        return {added->settings.name, "appears"};
    }
    if (const auto* updated = std::get_if<UpdateObject>(&edit)) {
        const ObjectUpdate& update = updated->update;
        return {updated->name, update.position || update.rotation ? "moves" : "changes"};
    }
    if (const auto* rebuilt = std::get_if<RebuildObject>(&edit)) {
        return {rebuilt->name, "changes"};
    }
    if (const auto* altered = std::get_if<AlterObject>(&edit)) {
        return {altered->name, "changes"};
    }
    if (const auto* removed = std::get_if<RemoveObject>(&edit)) {
        return {removed->name, "goes"};
    }
    return {};
}

Edit EditReader::read(Fields& fields)
{
    const Value& op = fields.required("op");
    Edit edit;
    switch (
        static_cast<Op>(std::ranges::find(op_names, lower_case(op.text())) - op_names.begin())) {
    case Op::add:
        edit = read_object(fields);
        break;
    case Op::update:
        edit = UpdateObject{read_object_name(fields), read_update(fields)};
        break;
    case Op::rebuild: {
        std::string name = read_object_name(fields);
        Geometry geometry = geometry_.read(fields);
        edit = RebuildObject{std::move(name), std::move(geometry.mesh), std::move(geometry.attach)};
        break;
    }
    case Op::remove:
        edit = RemoveObject{read_object_name(fields)};
        break;
    case Op::paint:
        edit = read_paint(fields);
        break;
    case Op::bind:
        edit = BindQuery{fields.required("query").text(), fields.required("structure").text()};
        break;
    case Op::build:
        edit = EndFrame{fields.number("dt", 0, {.min = 0})};
        break;
    case Op::other:
        edit = read_importers_edit(op, fields);
        break;
    }
    fields.reject_unknown();
    return edit;
}

Edit EditReader::read_importers_edit(const Value& op, Fields& fields)
{
    std::vector<std::string> known(op_names.begin(), op_names.end());
    for (const Importer& importer : world_->service<Importers>().all()) {
        for (const ImporterEdit& edit : importer.edits) {
            if (lower_case(edit.op) == lower_case(op.text())) {
                std::string name = read_object_name(fields);
                return AlterObject{std::move(name), edit.read(fields)};
            }
            known.push_back(edit.op);
        }
    }
    op.fail(unknown_name("op", op.text(), known));
}

AddObject EditReader::read_object(Fields& fields)
{
    ObjectSettings settings{.name = read_object_name(fields)};
    const ObjectUpdate given = read_update(fields);
    settings.material = given.material.value_or(settings.material);
    settings.position = given.position.value_or(settings.position);
    settings.rotation = given.rotation.value_or(settings.rotation);
    settings.scale = given.scale.value_or(settings.scale);
    settings.layers = given.layers.value_or(settings.layers);
    settings.top_speed = given.top_speed.value_or(settings.top_speed);
    settings.solid = fields.boolean("solid", settings.solid);
    const Value* role = fields.optional("role");

    Geometry geometry = geometry_.read(fields);
    settings.mesh = std::move(geometry.mesh);
    settings.role = role != nullptr
                        ? static_cast<Role>(role->choice({"architecture", "prop", "terrain"}))
                        : geometry.role;
    const auto has = [&](const char* key) { return fields.map().find(key) != nullptr; };
    if (has("mesh") && std::ranges::none_of(std::array{"units", "up", "scale", "rotation"}, has)) {
        warn_if_on_its_side(*world_, settings);
    }
    const bool lacks_units =
        settings.role == Role::architecture && has("mesh") && !has("units") && !has("scale");
    return {std::move(settings), std::move(geometry.attach), lacks_units, geometry.surfaces};
}

AddObject EditReader::read_file(const std::filesystem::path& file)
{
    Geometry geometry = geometry_.read_file(file);
    ObjectSettings settings{
        .name = file.stem().string(), .mesh = std::move(geometry.mesh), .role = geometry.role};
    const bool is_mesh = world_->service<Importers>().for_file(file).key == "mesh";
    if (is_mesh) {
        warn_if_on_its_side(*world_, settings);
    }
    return {std::move(settings), std::move(geometry.attach), is_mesh, geometry.surfaces};
}

ObjectUpdate EditReader::read_update(Fields& fields)
{
    ObjectUpdate update;
    if (const Value* material = fields.optional("material")) {
        update.material = material->text();
        with_location(*material, [&] { return world_->material_id(*update.material); });
    }
    if (const Value* position = fields.optional("position")) {
        update.position = position->vec3();
    }
    if (const Value* rotation = fields.optional("rotation")) {
        update.rotation = rotation_from_degrees(rotation->vec3());
    }
    if (const Value* scale = fields.optional("scale")) {
        update.scale = read_scale(*scale);
    }
    if (const Value* layers = fields.optional("layers")) {
        update.layers = static_cast<LayerMask>(layers->integer({0, all_layers}));
    }
    if (const Value* speed = fields.optional("top_speed")) {
        update.top_speed = static_cast<float>(speed->number({.min = 0}));
    }
    return update;
}

} // namespace atrium::scene
