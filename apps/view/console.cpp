#include "console.hpp"

#include <sstream>

#include <fmt/format.h>

#include <commands/output_file.hpp>
#include <commands/render.hpp>
#include <scene/extension.hpp>
#include <scene/json.hpp>
#include <scene/requests.hpp>
#include <scene/yaml.hpp>

#include "changes.hpp"
#include "settings.hpp"

namespace atrium::view {
namespace {

std::string trimmed(const std::string& text)
{
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string::npos
               ? ""
               : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

/// The first word, and the rest. An `=` parts them as a space does.
std::pair<std::string, std::string> split(const std::string& text)
{
    const std::size_t end = std::min(text.find_first_of(" \t="), text.size());
    const std::size_t next = std::min(text.find_first_not_of(" \t=", end), text.size());
    return {text.substr(0, end), text.substr(next)};
}

/// Three numbers, with or without brackets and commas.
Vec3 read_vector(std::string text)
{
    std::ranges::replace_if(
        text, [](char letter) { return letter == '[' || letter == ']' || letter == ','; }, ' ');
    std::istringstream words(text);
    Value numbers = Value::list();
    for (std::string word; words >> word;) {
        numbers.push(Value::parse(word, ""));
    }
    return numbers.vec3();
}

void require_nothing(const std::string& rest)
{
    if (!rest.empty()) {
        throw Error("this command takes nothing after it");
    }
}

} // namespace

std::span<const Console::Command> Console::commands()
{
    static constexpr auto all = std::to_array<Command>({
        {"help", "help", "lists these", &Console::help},
        {"show", "show OVERLAY...|all", "with no name, lists the overlays", &Console::show},
        {"hide", "hide OVERLAY...|all", "hides them", &Console::hide},
        {"set", "set NAME VALUE", "with no name, lists them; PLUGIN.KEY is as for --set",
         &Console::set},
        {"bind", "bind QUERY|all STRUCTURE", "chooses what answers a query", &Console::bind},
        {"go", "go X Y Z", "puts the eye there", &Console::go},
        {"face", "face X Y Z", "looks in that direction", &Console::face},
        {"where", "where", "says where the eye is, and in which room", &Console::where},
        {"start", "start", "has the scene's listener start here", &Console::start},
        {"select", "select NAME", "an object or a source", &Console::select},
        {"undo", "undo", "takes back an edit or a reload", &Console::undo},
        {"redo", "redo", "makes it again", &Console::redo},
        {"save", "save [FILE]", "writes the scene", &Console::save},
        {"reload", "reload", "reads it again", &Console::reload},
        {"bake", "bake [SPACING|save FILE|load FILE]",
         "calculates, saves or loads the fields' bake", &Console::bake},
        {"shot", "shot FILE.png", "writes the picture, without its labels", &Console::shot},
        {"quit", "quit", "closes the window", &Console::quit},
    });
    return all;
}

bool Console::run(const std::string& line)
{
    const std::string text = trimmed(line);
    if (text.empty()) {
        return true;
    }
    log_.say(text, Log::Kind::command);
    return log_.attempt([&] {
        if (text.starts_with('{')) {
            request(scene::from_json(text));
            return;
        }
        const auto [word, rest] = split(text);
        const auto found = std::ranges::find(commands(), lower_case(word), &Command::name);
        if (found == commands().end()) {
            std::vector<std::string> names;
            std::ranges::transform(commands(), std::back_inserter(names),
                                   [](const Command& each) { return std::string(each.name); });
            throw Error(unknown_name("command", word, names));
        }
        (this->*found->run)(rest);
    });
}

void Console::request(const Value& given)
{
    if (const auto asked = scene::as_query(given)) {
        log_.say(scene::to_json(session_.ask(asked->query, asked->arguments)));
        return;
    }
    Editor& editor = session_.editor;
    Fields fields(given);
    const scene::Edit edit = editor.live().scene_world().edits().read(fields);
    if (const auto* binding = std::get_if<scene::BindQuery>(&edit)) {
        session_.bind(binding->query, binding->structure);
    } else if (const auto* removal = std::get_if<scene::RemoveObject>(&edit)) {
        editor.remove_object(removal->name);
    } else if (std::holds_alternative<scene::EndFrame>(edit)) {
        scene::apply_edit(editor.world(), edit);
    } else {
        editor.change(text_at(given, "op") + ' ' + name_of(given),
                      [&](EditableScene& edited) { record_request(edited, given); });
    }
    log_.say(R"({"ok": true})");
}

void Console::help(const std::string& /*rest*/)
{
    for (const Command& command : commands()) {
        log_.say(fmt::format("{:<36}{}", command.usage, command.purpose));
    }
    log_.say(
        R"(Or a request of `atrium query`, such as {"query": "RegionLookup", "point": [0, 1, 0]})");
}

void Console::show(const std::string& rest)
{
    switch_overlays(rest, true);
}

void Console::hide(const std::string& rest)
{
    switch_overlays(rest, false);
}

void Console::switch_overlays(const std::string& words, bool shown)
{
    Overlays overlays = session_.preferences.overlays;
    std::vector<std::string> names;
    std::ranges::transform(overlay_names, std::back_inserter(names), &OverlayName::word);
    std::istringstream stream(lower_case(words));
    for (std::string word; stream >> word;) {
        if (word != "all" && std::ranges::find(names, word) == names.end()) {
            throw Error(unknown_name("overlay", word, names));
        }
        for (const OverlayName& overlay : overlay_names) {
            overlays.*overlay.shown =
                word == "all" || word == overlay.word ? shown : overlays.*overlay.shown;
        }
    }
    session_.preferences.overlays = overlays;
    std::array<std::string, 2> lists;
    for (const OverlayName& overlay : overlay_names) {
        lists[overlays.*overlay.shown ? 0 : 1] += std::string(" ") + overlay.word;
    }
    log_.say("Shown:" + lists[0] + "; hidden:" + lists[1]);
}

void Console::set(const std::string& rest)
{
    const auto [name, text] = split(rest);
    if (name.find('.') != std::string::npos) {
        session_.editor.configure(name + '=' + text);
        log_.say(name + ": " + text);
        return;
    }
    Preferences changed = session_.preferences;
    const Value listed = list_settings(changed);
    if (name.empty() || (text.empty() && listed.find(name) != nullptr)) {
        log_.say(scene::to_flow_yaml(name.empty() ? listed : *listed.find(name)));
        return;
    }
    change_setting(changed, name, name == "sound" ? beside_scene(text).string() : text);
    const std::vector<std::string>& structures = session_.structures();
    if (name == "material") {
        std::ignore = session_.editor.world().material_id(text);
    } else if (name == "sound") {
        session_.editor.live().live_sources().audio().load(changed.sound);
    } else if (name == "field" && find_named(session_.editor.edited().fields, text) == nullptr) {
        throw Error("there is no field named \"" + text + "\"");
    } else if (name == "cells" && std::ranges::find(structures, text) == structures.end()) {
        throw Error(unknown_name("structure", text, structures));
    }
    session_.preferences = changed;
    log_.say(name + ": " + scene::to_flow_yaml(list_settings(changed)[name]));
}

void Console::bind(const std::string& rest)
{
    const auto [query, structure] = split(rest);
    if (structure.empty()) {
        throw Error("name a query and a structure, as in: bind RayShooting octree");
    }
    session_.bind(query, structure);
}

void Console::go(const std::string& rest)
{
    session_.walker.place(read_vector(rest));
    session_.pan.setZero();
}

void Console::face(const std::string& rest)
{
    const Vec3 facing = read_vector(rest);
    if (facing.isZero(0)) {
        throw Error("a direction cannot be [0, 0, 0]");
    }
    session_.walker.face(facing);
}

void Console::where(const std::string& rest)
{
    require_nothing(rest);
    const Walker& walker = session_.walker;
    Value place =
        Value::map({{"position", rounded(walker.eye())}, {"facing", rounded(walker.facing())}});
    if (session_.queries().rooms) {
        place.set("region",
                  session_.ask("RegionLookup", Value::map({{"point", walker.eye()}}))["region"]);
    }
    log_.say(scene::to_json(place));
}

void Console::start(const std::string& rest)
{
    require_nothing(rest);
    const Value* old = session_.editor.edited().rest->find("listener");
    if (old != nullptr && old->find("path") != nullptr) {
        throw Error(
            "the scene's listener has a `path`, which this would replace; edit the file instead");
    }
    const Value listener = Value::map({{"position", rounded(session_.walker.eye())},
                                       {"facing", rounded(session_.walker.facing())}});
    session_.editor.change("start here", [&](EditableScene& edited) {
        edited.rest = entry_of(with(*edited.rest, Value::map({{"listener", listener}})));
    });
    log_.say("The listener now starts here");
}

void Console::select(const std::string& rest)
{
    if (session_.editor.world().find(rest) != nullptr) {
        session_.tools.selection = {Selection::Kind::object, rest};
    } else if (find_named(session_.editor.edited().sources, rest) != nullptr) {
        session_.tools.select_source(rest);
    } else {
        throw Error("there is no object or source named \"" + rest + "\"");
    }
}

void Console::undo(const std::string& rest)
{
    require_nothing(rest);
    session_.editor.undo();
}

void Console::redo(const std::string& rest)
{
    require_nothing(rest);
    session_.editor.redo();
}

void Console::save(const std::string& rest)
{
    session_.editor.save(rest.empty() ? std::filesystem::path() : beside_scene(rest));
}

void Console::reload(const std::string& rest)
{
    require_nothing(rest);
    session_.editor.reload();
}

void Console::bake(const std::string& rest)
{
    Editor& editor = session_.editor;
    if (editor.edited().fields.empty()) {
        throw Error("the scene has no `fields`, and nothing else is baked");
    }
    auto& fields = editor.world().service<SoundFields>();
    const std::filesystem::path calculated = editor.scratch().file("calculated.bake");
    const auto [word, name] = split(rest);
    if (word != "save" && word != "load") {
        const double spacing =
            rest.empty() ? 0 : Value::parse(rest, "spacing").number({0.01, max_coordinate});
        const std::string bytes = fields.bake(static_cast<float>(spacing), session_.show_progress);
        cli::OutputFile(calculated).commit(bytes);
        use_bake(calculated);
        log_.say(
            fmt::format("Baked {} kB, now in use; `bake save FILE` keeps it", bytes.size() / 1000));
        return;
    }
    if (scene::extension_of(name) != ".bake" && (word == "save" || name.empty())) {
        throw Error("name a file that ends in .bake, as in: bake " + word + " valley.bake");
    }
    const std::filesystem::path file = beside_scene(name);
    if (word == "save") {
        if (!std::filesystem::exists(calculated)) {
            throw Error("nothing has been baked yet; `bake` does that");
        }
        use_bake(calculated);
        cli::OutputFile output(file);
        std::filesystem::copy_file(calculated, output.temporary_path(),
                                   std::filesystem::copy_options::overwrite_existing);
        output.commit();
    }
    use_bake(file);
    name_bake(file);
    log_.say(fmt::format("{} {}, which is now the scene's bake",
                         word == "save" ? "Saved" : "Loaded", file.string()));
}

void Console::use_bake(const std::filesystem::path& file)
{
    session_.editor.world().service<SoundFields>().load_bake(file);
    session_.editor.world().build();
}

void Console::name_bake(const std::filesystem::path& file)
{
    session_.editor.change("use a bake", [&](EditableScene& edited) {
        edited.rest = entry_of(with(*edited.rest, Value::map({{"bake", path_text(file)}})));
    });
}

void Console::shot(const std::string& rest)
{
    if (scene::extension_of(rest) != ".png") {
        throw Error("name a file that ends in .png");
    }
    if (std::filesystem::exists(beside_scene(rest))) {
        throw Error(beside_scene(rest).string() + " exists already");
    }
    cli::OutputFile(beside_scene(rest)).commit(cli::to_png(session_.picture()));
    log_.say("Wrote " + beside_scene(rest).string());
}

void Console::quit(const std::string& rest)
{
    require_nothing(rest);
    session_.wants_to_close = true;
}

std::filesystem::path Console::beside_scene(const std::string& text) const
{
    return session_.editor.path().parent_path() / text;
}

} // namespace atrium::view
