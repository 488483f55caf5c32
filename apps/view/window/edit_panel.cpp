#include <map>
#include <set>

#include <fmt/format.h>

#include <scene/extension.hpp>

#include "../changes.hpp"
#include "bars.hpp"
#include "panels.hpp"
#include "widgets.hpp"

namespace atrium::view {
namespace {

constexpr ImGuiSliderFlags clamped = ImGuiSliderFlags_AlwaysClamp;
constexpr const char* test_sound_name = "a test sound";

bool drag_vector(const char* label, Vec3& vector, float speed, const char* format)
{
    row(label);
    ImGui::PushID(label);
    const bool changed = ImGui::DragFloat3("", vector.data(), speed, -max_coordinate,
                                           max_coordinate, format, clamped);
    ImGui::PopID();
    return changed;
}

std::string file_name_of(const std::string& path)
{
    return std::filesystem::path(path).filename().string();
}

} // namespace

void Panels::change_if(bool changed, const std::string& what,
                       FunctionRef<void(EditableScene&)> edit)
{
    if (ImGui::IsItemActivated() || !ImGui::IsAnyItemActive()) {
        gesture_ = editor_.new_gesture();
    }
    if (changed) {
        editor_.log().attempt([&] { editor_.change(what, edit, gesture_); });
    }
}

std::optional<std::string> Panels::choose_material(const char* label, const std::string& shown)
{
    row(label);
    return choose(label, shown, [&] {
        const Snapshot snapshot = editor_.world().snapshot();
        const auto known = snapshot.frame().resource_names(material_resource);
        std::vector<std::string> names(known.begin(), known.end());
        std::ranges::sort(names);
        return names;
    });
}

/// From those that the scene plays, and the others in its folder.
std::optional<std::string> Panels::choose_sound(const std::string& shown)
{
    std::map<std::string, std::filesystem::path> files;
    row("Sound");
    const auto chosen = choose("sound", shown, [&] {
        const std::set<std::string> extensions{".wav", ".ogg", ".flac", ".opus", ".mp3", ".aiff"};
        std::error_code ignored;
        for (const auto& file : std::filesystem::directory_iterator(
                 std::filesystem::absolute(editor_.path()).parent_path(), ignored)) {
            if (extensions.contains(scene::extension_of(file))) {
                files[file_name_of(file.path())] = file;
            }
        }
        for (const auto& entry : editor_.live().live_sources().all()) {
            files[file_name_of(entry.second.settings.sound)] = entry.second.settings.sound;
        }
        std::vector<std::string> names{test_sound_name};
        std::ranges::transform(files, std::back_inserter(names),
                               [](const auto& file) { return file.first; });
        return names;
    });
    if (!chosen) {
        return {};
    }
    return path_text(files.contains(*chosen) ? files[*chosen] : editor_.scratch().test_sound());
}

void Panels::choose_new_sound()
{
    preferences_.sound = choose_sound(preferences_.sound.empty() ? test_sound_name
                                                                 : file_name_of(preferences_.sound))
                             .value_or(preferences_.sound);
    tip("Or drop a sound file on the window");
}

void Panels::show_tool()
{
    ImGui::PushID("tool");
    const Tool tool = session_.tools.tool;
    if (tool != Tool::select) {
        const ToolName& name = tool_names.at(static_cast<std::size_t>(tool));
        heading(name.title);
        note(name.hint);
    }
    if (tool == Tool::wall || tool == Tool::place) {
        preferences_.material =
            choose_material("Material", preferences_.material).value_or(preferences_.material);
    } else if (tool == Tool::source) {
        choose_new_sound();
    } else if (tool == Tool::paint) {
        show_painting();
    }
    ImGui::PopID();
}

void Panels::show_painting()
{
    if (const Entries& fields = editor_.edited().fields; !fields.empty()) {
        const bool is_chosen = find_named(fields, preferences_.field) != nullptr;
        row("Field");
        preferences_.field =
            choose("field", is_chosen ? preferences_.field : name_of(*fields.front()), [&] {
                std::vector<std::string> names;
                std::ranges::transform(fields, std::back_inserter(names),
                                       [](const Entry& entry) { return name_of(*entry); });
                return names;
            }).value_or(preferences_.field);
        row("Radius");
        ImGui::SliderFloat("##brush", &preferences_.brush, 0.1F, 1000, "%.1f m",
                           clamped | ImGuiSliderFlags_Logarithmic);
        row("Strength");
        ImGui::SliderFloat("##strength", &preferences_.strength, 0, 1, "%.2f", clamped);
    }
    heading("Another field");
    choose_new_sound();
    if (ImGui::Button("New field")) {
        editor_.log().attempt([&] { preferences_.field = session_.tools.add_field(); });
    }
}

void Panels::show_selection()
{
    const Selection selection = session_.tools.selection;
    const bool is_object = selection.kind == Selection::Kind::object;
    const Value* entry =
        find_named(is_object ? editor_.edited().objects : editor_.edited().sources, selection.name);
    if (entry == nullptr) {
        if (session_.tools.tool == Tool::select) {
            heading("Nothing is selected");
            note("Click on an object, or on a source's marker.");
        }
        return;
    }
    // A copy, since each change replaces it.
    const Value keys = *entry;
    heading(selection.name);
    is_object ? show_object(keys) : show_source_keys(keys);
    if (ImGui::Button("Delete")) {
        editor_.log().attempt([&] { session_.tools.delete_selection(); });
    } else if (const Object* object = is_object ? editor_.world().find(selection.name) : nullptr) {
        const Snapshot snapshot = editor_.world().snapshot();
        show_material(selection.face_material.empty()
                          ? snapshot.frame().material_name(object->material)
                          : selection.face_material);
    }
}

void Panels::show_object(const Value& entry)
{
    const std::string name = name_of(entry);
    const auto offer = [&](const char* label, const char* key, const Vec3& fallback, float speed,
                           const char* format) {
        Vec3 vector = vec3_at(entry, key, fallback);
        const bool changed = drag_vector(label, vector, speed, format);
        change_if(changed && (fallback.isZero(0) || (vector.array().abs() >= 0.001F).all()),
                  "change " + name, [&](EditableScene& edited) {
                      update_object(edited, name, Value::map({{key, rounded(vector)}}));
                  });
    };
    offer("Position", "position", Vec3::Zero(), 0.02F, "%.2f");
    offer("Rotation", "rotation", Vec3::Zero(), 0.5F, "%.0f°");
    offer("Scale", "scale", Vec3::Ones(), 0.005F, "%.2f");
    const Snapshot snapshot = editor_.world().snapshot();
    const auto material = choose_material(
        "Material", snapshot.frame().material_name(editor_.world().find(name)->material));
    change_if(material.has_value(), "change " + name, [&](EditableScene& edited) {
        update_object(edited, name, Value::map({{"material", *material}}));
    });
    if (const std::string& own = session_.tools.selection.face_material; !own.empty()) {
        note("The face that was clicked keeps its own, " + own + ".");
    }
}

void Panels::show_material(const std::string& name)
{
    const Snapshot latest = editor_.world().snapshot();
    const Material material = latest.frame().resource<Material>(editor_.world().material_id(name));
    heading("Everything of " + name);
    const auto offer = [&](const char* label, const char* key, const Bands& bands, float most,
                           const char* format) {
        Vec3 values(bands.data());
        row(label);
        ImGui::PushID(label);
        const bool changed =
            ImGui::DragFloat3("", values.data(), most / 300, 0, most, format, clamped);
        ImGui::PopID();
        tip("At 250 Hz, 1 kHz and 5 kHz");
        change_if(changed, "change " + name, [&](EditableScene& edited) {
            update_material(edited, name, Value::map({{key, rounded(values)}}));
        });
    };
    offer("Absorption", "absorption", material.absorption, 1, "%.2f");
    offer("Loss, dB", "loss_db", material.loss_db, silence_db, "%.0f");
    note(fmt::format("That loss is through {:.3g} cm.", 100 * material.thickness));
}

void Panels::show_source_keys(const Value& entry)
{
    const std::string name = name_of(entry);
    const LiveSources& live_sources = editor_.live().live_sources();
    const LiveSources::LiveSource player = live_sources.all().at({false, name});
    const auto set_if = [&](bool changed, const char* key, const Value& value) {
        change_if(changed, "change " + name, [&](EditableScene& edited) {
            update_entry(edited.sources, name, Value::map({{key, value}}));
        });
    };
    Vec3 position = live_sources.position_of(player);
    const bool has_moved = drag_vector("Position", position, 0.02F, "%.2f");
    set_if(has_moved, "position", rounded(position));

    float gain_db = player.settings.gain_db;
    row("Gain");
    const bool has_new_gain = ImGui::SliderFloat("##gain", &gain_db, -60, 30, "%.0f dB", clamped);
    set_if(has_new_gain, "gain_db", rounded(gain_db));

    const std::optional<std::string> sound = choose_sound(file_name_of(player.settings.sound));
    set_if(sound.has_value(), "sound", sound.value_or(""));

    bool loops = player.settings.loop;
    row("");
    const bool has_switched = ImGui::Checkbox("Loop", &loops);
    set_if(has_switched, "loop", loops);
}

} // namespace atrium::view
