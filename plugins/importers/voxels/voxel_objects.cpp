#include "voxel_objects.hpp"

#include <atrium/detail/platform.hpp>

#include "bytes.hpp"
#include "import_context.hpp"

namespace atrium::importers {
namespace {

ObjectAction read_set_voxel(const World& world, Fields& keys)
{
    VoxelChange change{Voxel::Zero(), std::nullopt};
    const Value& voxel = keys.required("voxel");
    if (voxel.kind() != Value::Kind::list || voxel.items().size() != 3) {
        voxel.fail("a voxel is a list of three whole numbers");
    }
    for (int axis = 0; axis < 3; ++axis) {
        change.voxel[axis] = static_cast<int>(
            voxel.items()[axis].integer({-max_voxel_coordinate, max_voxel_coordinate}));
    }
    change.material = material_or_none(world, keys.required("material"));
    return [change](World& target, ObjectId object) {
        target.service<Voxels>().set(object, change.voxel, change.material);
    };
}

} // namespace

Importer VoxelObjects::importer() const
{
    return {
        .key = "voxels",
        .extensions = {".vox", ".schem"},
        .options = {"voxel_size", "surfaces"},
        .read = [this](const std::filesystem::path& file,
                       const Value& options) { return read(file, options); },
        .edits = {{"set_voxel", [this](Fields& keys) { return read_set_voxel(*world_, keys); }}}};
}

ObjectId VoxelObjects::add(ObjectSettings settings, const std::filesystem::path& file,
                           const Value& options)
{
    const platform::MaskedFloatTraps masked;
    const Imported imported = import_file(importer(), file, options);
    settings.mesh = imported.mesh;
    const ObjectId object = world_->add(settings);
    imported.attach(*world_, object);
    return object;
}

void VoxelObjects::set(ObjectId object, std::span<const VoxelChange> changes)
{
    const platform::MaskedFloatTraps masked;
    models_.edit(object,
                 [&](VoxelModel& model, Publish publish) { model.change(changes, publish); });
}

std::optional<MaterialId> VoxelObjects::at(ObjectId object, const Voxel& voxel) const
{
    return models_.of(object).material_at(voxel);
}

Imported VoxelObjects::read(const std::filesystem::path& file, const Value& options) const
{
    const auto model = std::make_shared<VoxelModel>(
        Vec3::Constant(Fields(options).number("voxel_size", 1, cell_lengths)));
    ImportContext context(*world_, file, options);
    const auto load = [&] {
        const std::string bytes = read_bytes(file);
        if (bytes.starts_with("VOX ") || lower_case(file.extension().string()) == ".vox") {
            read_vox(bytes, context.surfaces(), *model);
        } else {
            read_schem(bytes, context.surfaces(), *model);
        }
        return model->finish();
    };
    return {file.empty() ? Mesh() : context.finish(load), [model](World& world, ObjectId object) {
                static_cast<VoxelObjects&>(world.service<Voxels>()).models_.attach(object, *model);
            }};
}

} // namespace atrium::importers
