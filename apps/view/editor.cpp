// The viewer's document model. The truth is an EditableScene, which is the scene file's content,
// and not the world. A change copies it, edits the copy, and has LiveScene bring the world from the
// one to the other. Undo and redo do the same between the copies of the history, so no edit needs
// an inverse. Copies share their unchanged entries, which keeps that cheap.

#include "editor.hpp"

#include <fmt/format.h>

#include <atrium/detail/platform.hpp>
#include <commands/configure.hpp>

#include "changes.hpp"

namespace atrium::view {
namespace {

/// The depth of the undo history.
constexpr std::size_t most_steps = 500;

Value before_timeline(EditableScene edited)
{
    edited.timeline.clear();
    return edited.document();
}

} // namespace

Editor::Editor(Value config, const std::filesystem::path& file, Output output, Log& log)
    : config_(std::move(config)), output_(output), log_(log), file_(file)
{
    reload();
    if (live_->live_sources().is_silent()) {
        log_.say("there is no sound card, so the viewer runs silently", Log::Kind::warning);
    }
}

void Editor::change(std::string what, FunctionRef<void(EditableScene&)> edit, Gesture gesture)
{
    EditableScene next = edited();
    edit(next);
    live_->follow(edited(), next);
    if (gesture != 0 && steps_[now_].gesture == gesture && now_ + 1 == steps_.size()) {
        steps_[now_].edited = std::move(next);
    } else {
        push({std::move(what), std::move(next), steps_[now_].load, gesture});
    }
}

void Editor::remove_object(const std::string& name)
{
    const Object* object = world().find(name);
    const Vec3 centre =
        object != nullptr && !object->bounds.isEmpty() ? object->bounds.center() : Vec3(0, 0, 0);
    std::size_t events = 0;
    change("delete " + name,
           [&](EditableScene& next) { events = view::remove_object(next, name, centre); });
    report_removal(name, events);
}

void Editor::remove_source(const std::string& name)
{
    std::size_t events = 0;
    change("delete " + name,
           [&](EditableScene& next) { events = view::remove_source(next, name); });
    report_removal(name, events);
}

void Editor::report_removal(const std::string& name, std::size_t events)
{
    log_.say("Deleted " + name +
             (events > 0 ? fmt::format(", and {} of the timeline's events", events) : ""));
}

void Editor::undo()
{
    const std::string what = undoable();
    if (!what.empty()) {
        go_to(now_ - 1);
    }
    log_.say(what.empty() ? "Nothing to undo" : "Undid: " + what);
}

void Editor::redo()
{
    const std::string what = redoable();
    if (!what.empty()) {
        go_to(now_ + 1);
    }
    log_.say(what.empty() ? "Nothing to redo" : "Redid: " + what);
}

void Editor::save(const std::filesystem::path& target)
{
    const std::filesystem::path file = target.empty() ? file_.default_target() : target;
    EditableScene saving = edited();
    std::string bake_problem;
    try {
        bake_problem = try_loading(saving);
    } catch (const Error& error) {
        // Neither the edits nor the file that still loads may be lost, so the scene is saved under
        // another name.
        SceneFile aside = file_;
        aside.write(saving,
                    unused_path(file.parent_path() / (file.stem().string() + "-unfinished.yaml")),
                    world(), scratch_.folder(), false);
        throw Error(fmt::format("the scene would not load again, so it is in {} instead: {}",
                                aside.path().string(), error.what()));
    }
    if (!bake_problem.empty()) {
        saving.rest = entry_of(without(*saving.rest, {"bake"}));
    }
    const std::uint64_t load = steps_[now_].load;
    const auto backup =
        file_.write(saving, file, world(), scratch_.folder(), load != load_on_disk_);
    load_on_disk_ = load;
    if (!bake_problem.empty()) {
        log_.say(bake_problem + "; so it is left out of the scene", Log::Kind::warning);
        push({"leave out the bake", saving, load});
    }
    saved_ = std::move(saving);
    log_.say("Saved " + path().string() +
             (backup ? "; the old file is kept as " + backup->string() : ""));
}

std::string Editor::try_loading(const EditableScene& saving) const
{
    scene::SceneWorld trial(
        config_, scene::Document{saving.document()}, [](const Warning&) {}, scene::Bake::ignore);
    try {
        if (const Value& bake = trial.content().bake;
            !bake.is_null() && std::filesystem::exists(bake.path())) {
            trial.world().service<SoundFields>().load_bake(bake.path());
        }
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

void Editor::reload()
{
    const bool drops_edits = !steps_.empty() && is_modified();
    const Value document = file_.read(config_);
    make_world(config_, document);
    file_.accept();
    saved_ = EditableScene::of(document);
    load_on_disk_ = loads_;
    push({"reload", saved_, loads_});
    log_.say("Loaded " + path().string() +
             (drops_edits ? "; undo brings back the edits that were not saved" : ""));
}

void Editor::reload_if_changed()
{
    if (file_.has_changed()) {
        reload();
    }
}

void Editor::bind(const std::string& query, const std::string& structure)
{
    world().bind(query, structure);
    world().build();
    cli::apply_options(config_, {query + '=' + structure}, {});
    log_.say(
        fmt::format("{} is now answered by {}", query == "all" ? "Every query" : query, structure));
}

void Editor::configure(const std::string& setting)
{
    if (const std::string problem = cli::setting_problem(setting); !problem.empty()) {
        throw Error(problem);
    }
    Value config = config_;
    cli::apply_options(config, {}, {setting});
    make_world(config, before_timeline(edited()));
    config_ = std::move(config);
}

void Editor::make_world(const Value& config, const Value& document)
{
    live_ = std::make_unique<LiveScene>(config, document, output_, log_);
    ++loads_;
}

void Editor::push(Step step)
{
    steps_.resize(std::min(steps_.size(), now_ + 1));
    if (steps_.size() == most_steps) {
        steps_.erase(steps_.begin());
    }
    now_ = steps_.size();
    steps_.push_back(std::move(step));
}

void Editor::go_to(std::size_t step)
{
    ATRIUM_ASSERT(step < steps_.size() && now_ < steps_.size());
    if (steps_[step].load == steps_[now_].load) {
        live_->follow(edited(), steps_[step].edited);
    } else {
        make_world(config_, before_timeline(steps_[step].edited));
    }
    now_ = step;
}

} // namespace atrium::view
