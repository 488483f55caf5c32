// The viewer's mouse tools. Each turns a press, a drag and a release into changes of the Editor.
// The changes of one drag share a Gesture, so that they are undone together.

#include "tools.hpp"

#include <scene/extension.hpp>

#include "changes.hpp"
#include "palette.hpp"

namespace atrium::view {
namespace {

/// Less than this is a click, not a drag.
constexpr float drag_pixels = 5;
constexpr float marker_pixels = 12;
/// Metres. A dragged position snaps to this grid.
constexpr float drag_step = 0.05F;
/// Metres. A larger object is the level itself, which nobody means to drag.
constexpr float largest_dragged = 40;
constexpr float prop_side = 0.6F;

Value map_point(const Vec3& point)
{
    return Value::list({rounded(point.x()), rounded(point.z())});
}

/// Toward the eye.
Vec3 outward(const Hit& hit, const Pointer& pointer)
{
    return hit.normal.dot(pointer.lens.ray(pointer.pixel).direction) > 0 ? Vec3(-hit.normal)
                                                                         : hit.normal;
}

} // namespace

void Tools::press(ViewerQueries& queries, const Pointer& pointer)
{
    drag_.reset();
    switch (tool) {
    case Tool::select:
        pick(queries, pointer);
        break;
    case Tool::prop:
        add_prop(queries, pointer);
        break;
    case Tool::source:
        add_source(queries, pointer);
        break;
    case Tool::dig:
    case Tool::place:
        set_voxel(queries, pointer);
        break;
    case Tool::wall:
    case Tool::door:
    case Tool::paint:
        if (const std::optional<Vec3> floor = pointer.floor(queries)) {
            drag_ = {editor_.new_gesture(), pointer.pixel, *floor};
            if (tool == Tool::paint) {
                paint(*floor, pointer.shift);
            }
        }
        break;
    }
}

void Tools::drag(ViewerQueries& queries, const Pointer& pointer)
{
    if (!drag_) {
        return;
    }
    drag_->has_moved = drag_->has_moved || (pointer.pixel - drag_->pixel).norm() >= drag_pixels;
    if (tool == Tool::select && drag_->has_moved) {
        move_selection(pointer);
    } else if (tool == Tool::paint) {
        const std::optional<Vec3> floor = pointer.floor(queries);
        if (floor && (*floor - drag_->point).norm() > preferences_.brush / 2) {
            paint(*floor, pointer.shift);
        }
    }
}

void Tools::release(ViewerQueries& queries, const Pointer& pointer)
{
    drag(queries, pointer);
    const std::optional<Slab> slab = drag_ ? slab_at(queries, pointer) : std::nullopt;
    drag_.reset();
    if (slab) {
        const bool is_door = tool == Tool::door;
        add(is_door ? "door" : "wall",
            with(slab->keys(),
                 Value::map({{"material", is_door ? "wood" : preferences_.material}})));
    }
}

void Tools::select_source(const std::string& name)
{
    selection = {Selection::Kind::source, name};
    chosen_source = name;
}

void Tools::delete_selection()
{
    if (selection.kind == Selection::Kind::none) {
        throw Error("click on something first, with the Select tool");
    }
    selection.kind == Selection::Kind::object ? editor_.remove_object(selection.name)
                                              : editor_.remove_source(selection.name);
    selection = {};
    drag_.reset();
}

void Tools::turn_selection(float degrees)
{
    const Object* object =
        selection.kind == Selection::Kind::object ? editor_.world().find(selection.name) : nullptr;
    if (object == nullptr || object->bounds.isEmpty()) {
        throw Error("select an object first");
    }
    const Value keys = turned(*find_named(editor_.edited().objects, selection.name),
                              object->to_world(object->mesh.bounds().center()), degrees);
    drag_.reset();
    editor_.change("turn " + selection.name,
                   [&](EditableScene& edited) { update_object(edited, selection.name, keys); });
}

void Tools::toggle_door(ViewerQueries& queries, const Pointer& pointer, const Vec3& eye)
{
    constexpr float reach = 4;
    const std::optional<Hit> hit = pointer.hit(queries);
    const Object* pointed = hit ? editor_.world().find(hit->object) : nullptr;
    const auto is_named_door = [](const Object& object) {
        const std::string name = lower_case(object.name);
        return name.find("door") != std::string::npos || name.find("gate") != std::string::npos;
    };
    // One that is named so comes before a piece of wall that merely could be a door.
    std::pair<float, const Object*> best{0, pointed != nullptr && can_swing(*pointed) ? pointed
                                                                                      : nullptr};
    if (best.second == nullptr || !is_named_door(*best.second)) {
        for (const Contact& contact : queries.collision.contacts({eye, reach})) {
            const Object* object = editor_.world().find(contact.object);
            if (contact.depth > best.first && is_named_door(*object) && can_swing(*object)) {
                best = {contact.depth, object};
            }
        }
    }
    if (best.second == nullptr) {
        throw Error("there is no door here; point at one, or add one with the Door tool");
    }
    doors_.toggle(editor_, queries.rays, *best.second, eye);
}

std::string Tools::add_field()
{
    Box world(Vec3(-10, 0, -10), Vec3(10, 0, 10));
    const Snapshot latest = editor_.world().snapshot();
    latest.frame().for_each_object([&](const Object& object) { world.extend(object.bounds); });
    const Vec3 pixels =
        (world.sizes() * 512 / std::max(world.sizes().x(), world.sizes().z())).array().ceil();
    std::string name = free_name(editor_.edited(), "field");
    editor_.change("add " + name, [&](EditableScene& edited) {
        edited.fields.push_back(
            entry_of(Value::map({{"name", name},
                                 {"size", map_point(pixels)},
                                 {"area", Value::map({{"min", map_point(world.min())},
                                                      {"max", map_point(world.max())}})},
                                 {"sound", sound_file()}})));
    });
    editor_.log().say("Added " + name);
    return name;
}

void Tools::advance(float dt)
{
    const EditableScene& edited = editor_.edited();
    const bool stands = selection.kind == Selection::Kind::object
                            ? editor_.world().find(selection.name) != nullptr
                            : find_named(edited.sources, selection.name) != nullptr;
    if (!stands) {
        selection = {};
    }
    if (const LiveSources& live_sources = editor_.live().live_sources();
        live_sources.find(chosen_source) == live_sources.all().end()) {
        const auto loudest =
            std::ranges::max_element(live_sources.all(), {}, [](const auto& entry) {
                const SourceSettings& settings = entry.second.settings;
                return std::tuple(!entry.first.is_field, settings.loop, settings.priority,
                                  settings.gain_db);
            });
        chosen_source = loudest != live_sources.all().end() ? loudest->first.name : "";
    }
    doors_.advance(editor_, dt);
}

void Tools::draw_overlay(ViewerQueries& queries, const std::optional<Pointer>& pointer,
                         DebugDraw& debug) const
{
    const DebugDraw::Pen pen{palette::selection, 2.5F, 1, 0.4F};
    if (const Object* object = selection.kind == Selection::Kind::object
                                   ? editor_.world().find(selection.name)
                                   : nullptr;
        object != nullptr && !object->bounds.isEmpty()) {
        debug.box(object->mesh.bounds(), placement_of(*object), pen);
    }
    if (!pointer) {
        return;
    }
    const DebugDraw::Pen ghost{0xFFFFFF, 2, 0.9F, 0.3F};
    if (const std::optional<Slab> slab = slab_at(queries, *pointer)) {
        debug.box(slab->box(),
                  Eigen::Translation3f(slab->from) *
                      Eigen::Quaternionf(rotation_from_degrees({0, slab->degrees(), 0})),
                  ghost);
    } else if (const std::optional<VoxelPlace> place = voxel_at(queries, *pointer)) {
        const Vec3 corner = place->voxel.cast<float>() * place->size;
        debug.box({corner, corner + Vec3::Constant(place->size)}, placement_of(*place->object),
                  ghost);
    } else if (const auto floor = tool == Tool::paint ? pointer->floor(queries) : std::nullopt) {
        std::vector<Vec3> rim;
        for (int degrees = 0; degrees < 360; degrees += 10) {
            rim.emplace_back(*floor + rotation_from_degrees(Vec3::UnitY() * degrees) *
                                          Vec3(preferences_.brush, 0.05F, 0));
        }
        debug.ring(rim, {0xFFFFFF, 2, 0.9F, 0.6F});
    }
}

void Tools::pick(ViewerQueries& queries, const Pointer& pointer)
{
    selection = {};
    const LiveSources& live_sources = editor_.live().live_sources();
    float nearest = marker_pixels;
    Vec3 place = Vec3::Zero();
    for (const auto& [key, player] : live_sources.all()) {
        const Vec3 point = live_sources.position_of(player);
        const bool is_shown = preferences_.overlays.sources && !key.is_field &&
                              (pointer.lens.is_plan() || pointer.lens.depth_of(point) > 0);
        if (const float off = (pointer.lens.pixel_of(point) - pointer.pixel).norm();
            is_shown && off < nearest) {
            nearest = off;
            place = point;
            select_source(key.name);
        }
    }
    if (selection.kind == Selection::Kind::source) {
        grab(pointer, place, place);
    } else if (const std::optional<Hit> hit = pointer.hit(queries)) {
        const Object& object = *editor_.world().find(hit->object);
        const Snapshot latest = editor_.world().snapshot();
        selection = {Selection::Kind::object, object.name,
                     hit->material != object.material ? latest.frame().material_name(hit->material)
                                                      : ""};
        if (object.bounds.sizes().maxCoeff() <= largest_dragged) {
            grab(pointer, hit->point, object.position);
        }
    }
}

/// Dragging follows a level plane. Something at eye level would slide off to the horizon, so it is
/// held by a point below it.
void Tools::grab(const Pointer& pointer, const Vec3& point, const Vec3& position)
{
    Vec3 held = point;
    held.y() = std::min(point.y(), pointer.lens.ray(pointer.pixel).origin.y() - 1.5F);
    if (pointer.lens.is_plan() || pointer.lens.depth_of(held) > 0.1F) {
        drag_ = {editor_.new_gesture(), pointer.pixel, held, position,
                 pointer.lens.pixel_of(held) - pointer.pixel};
    }
}

void Tools::move_selection(const Pointer& pointer)
{
    const std::optional<Vec3> held =
        Pointer{pointer.lens, pointer.pixel + drag_->grip}.at_height(drag_->point.y());
    if (selection.kind == Selection::Kind::none || (!held && !pointer.shift)) {
        return;
    }
    const float rise = (drag_->pixel.y() - pointer.pixel.y()) *
                       pointer.lens.pixel_metres(pointer.lens.depth_of(drag_->point));
    const Vec3 move = pointer.shift ? Vec3(0, rise, 0) : Vec3(*held - drag_->point);
    const Value keys =
        Value::map({{"position", rounded(drag_->position +
                                         Vec3((move / drag_step).array().round() * drag_step))}});
    const bool is_object = selection.kind == Selection::Kind::object;
    const Value* entry =
        find_named(is_object ? editor_.edited().objects : editor_.edited().sources, selection.name);
    if (entry != nullptr && with(*entry, keys) != *entry) {
        editor_.change(
            "move " + selection.name,
            [&](EditableScene& edited) {
                is_object ? update_object(edited, selection.name, keys)
                          : update_entry(edited.sources, selection.name, keys);
            },
            drag_->gesture);
    }
}

std::optional<Slab> Tools::slab_at(ViewerQueries& queries, const Pointer& pointer) const
{
    if (tool != Tool::wall && tool != Tool::door) {
        return {};
    }
    const SlabKind& kind = tool == Tool::door ? door_kind : wall_kind;
    if (drag_ && drag_->has_moved) {
        const std::optional<Vec3> floor = pointer.floor(queries);
        const std::optional<Vec3> to = floor ? floor : pointer.at_height(drag_->point.y());
        const Vec3 end = to ? Vec3(to->x(), drag_->point.y(), to->z()) : drag_->point;
        return (end - drag_->point).norm() < 0.2F
                   ? std::nullopt
                   : std::optional(slab_between(queries.rays, drag_->point, end, kind));
    }
    const Ray ray = pointer.lens.ray(pointer.pixel);
    const Vec3 side =
        std::abs(ray.direction.x()) > std::abs(ray.direction.z()) ? Vec3::UnitZ() : Vec3::UnitX();
    const std::optional<Vec3> floor = drag_ ? drag_->point : pointer.floor(queries);
    return floor ? std::optional(slab_across(queries.rays, *floor, side, kind)) : std::nullopt;
}

void Tools::add(const std::string& stem, const Value& keys)
{
    const std::string name = free_name(editor_.edited(), stem);
    editor_.change("add " + name, [&](EditableScene& edited) {
        add_object(edited, with(Value::map({{"name", name}}), keys));
    });
    selection = {Selection::Kind::object, name};
    editor_.log().say("Added " + name);
}

void Tools::add_prop(ViewerQueries& queries, const Pointer& pointer)
{
    std::optional<Vec3> floor = pointer.floor(queries);
    if (!floor) {
        return;
    }
    if (const std::optional<Hit> hit = pointer.hit(queries);
        hit && std::abs(hit->normal.y()) < 0.5F) {
        *floor += outward(*hit, pointer).cwiseProduct(Vec3(prop_side, 0, prop_side));
    }
    const Vec3 half(prop_side / 2, 0, prop_side / 2);
    // A hair above the floor, so that it collides with nothing.
    add("crate", Value::map({{"box", Value::map({{"min", rounded(-half)},
                                                 {"max", rounded(half + Vec3(0, prop_side, 0))}})},
                             {"position", rounded(*floor + Vec3(0, 0.002F, 0))},
                             {"material", "wood"},
                             {"role", "prop"}}));
}

void Tools::add_source(ViewerQueries& queries, const Pointer& pointer)
{
    const std::optional<Hit> hit = pointer.hit(queries);
    const std::optional<Vec3> place = hit ? hit->point : pointer.at_height(0);
    if (!place) {
        return;
    }
    const Vec3 out = hit ? outward(*hit, pointer) : Vec3::UnitY();
    const std::string name = free_name(editor_.edited(), "source");
    editor_.change("add " + name, [&](EditableScene& edited) {
        edited.sources.push_back(entry_of(
            Value::map({{"name", name},
                        {"sound", sound_file()},
                        {"position", rounded(*place + out * (out.y() > 0.5F ? 1.0F : 0.3F))},
                        {"loop", true}})));
    });
    select_source(name);
    editor_.log().say("Added " + name);
}

std::optional<Tools::VoxelPlace> Tools::voxel_at(ViewerQueries& queries,
                                                 const Pointer& pointer) const
{
    const std::optional<Hit> hit =
        tool == Tool::dig || tool == Tool::place ? pointer.hit(queries) : std::nullopt;
    const Object* object = hit ? editor_.world().find(hit->object) : nullptr;
    const Value* entry =
        object != nullptr ? find_named(editor_.edited().objects, object->name) : nullptr;
    if (entry == nullptr || entry->find("voxels") == nullptr) {
        return {};
    }
    const float size = vec3_at(*entry, "voxel_size", Vec3::Ones()).x();
    const Vec3 out = (object->linear.transpose() * hit->normal).normalized();
    Eigen::Vector3i voxel =
        (object->to_local(hit->point) / size - 0.01F * out).array().floor().cast<int>();
    if (tool == Tool::place) {
        int axis = 0;
        out.cwiseAbs().maxCoeff(&axis);
        voxel[axis] += out[axis] > 0 ? 1 : -1;
    }
    return VoxelPlace{object, voxel, size};
}

void Tools::set_voxel(ViewerQueries& queries, const Pointer& pointer)
{
    const std::optional<VoxelPlace> place = voxel_at(queries, pointer);
    if (!place) {
        throw Error("point at an object made of voxels, from a .vox or .schem file");
    }
    const Value edit =
        Value::map({{"op", "set_voxel"},
                    {"name", place->object->name},
                    {"voxel", Vec3(place->voxel.cast<float>())},
                    {"material", tool == Tool::dig ? "none" : preferences_.material}});
    editor_.change(tool == Tool::dig ? "dig a voxel" : "place a voxel",
                   [&](EditableScene& edited) { record_request(edited, edit); });
}

void Tools::paint(const Vec3& to, bool erases)
{
    const Entries& fields = editor_.edited().fields;
    if (fields.empty()) {
        drag_.reset();
        throw Error("the scene has no field to paint; add one with New field");
    }
    const std::string field = find_named(fields, preferences_.field) != nullptr
                                  ? preferences_.field
                                  : name_of(*fields.front());
    const Value edit = Value::map({{"op", "paint"},
                                   {"name", field},
                                   {"center", map_point(std::exchange(drag_->point, to))},
                                   {"to", map_point(to)},
                                   {"radius", rounded(preferences_.brush)},
                                   {"strength", rounded(erases ? 0 : preferences_.strength)}});
    editor_.change(
        "paint " + field, [&](EditableScene& edited) { record_request(edited, edit); },
        drag_->gesture);
}

std::string Tools::sound_file() const
{
    return path_text(preferences_.sound.empty() ? editor_.scratch().test_sound()
                                                : std::filesystem::path(preferences_.sound));
}

} // namespace atrium::view
