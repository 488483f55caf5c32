#pragma once

#include "session.hpp"

namespace atrium::view {

/// Takes the requests of `atrium query`, and short commands. It answers in the log.
class Console {
public:
    explicit Console(Session& session) : session_(session), log_(session.editor.log()) {}

    /// Returns whether it was accepted. If not, nothing has changed.
    bool run(const std::string& line);

private:
    struct Command {
        std::string_view name;
        const char* usage;
        const char* purpose;
        /// Takes the rest of the line.
        void (Console::*run)(const std::string&);
    };

    [[nodiscard]] static std::span<const Command> commands();

    void request(const Value& given);
    void help(const std::string& rest);
    void show(const std::string& rest);
    void hide(const std::string& rest);
    void set(const std::string& rest);
    void bind(const std::string& rest);
    void go(const std::string& rest);
    void face(const std::string& rest);
    void where(const std::string& rest);
    void start(const std::string& rest);
    void select(const std::string& rest);
    void undo(const std::string& rest);
    void redo(const std::string& rest);
    void save(const std::string& rest);
    void reload(const std::string& rest);
    void bake(const std::string& rest);
    void shot(const std::string& rest);
    void quit(const std::string& rest);

    void switch_overlays(const std::string& words, bool shown);
    void use_bake(const std::filesystem::path& file);
    void name_bake(const std::filesystem::path& file);
    /// A path that was typed is taken from the scene's folder.
    [[nodiscard]] std::filesystem::path beside_scene(const std::string& text) const;

    Session& session_;
    Log& log_;
};

} // namespace atrium::view
