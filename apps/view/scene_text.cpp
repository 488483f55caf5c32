// Saves a scene without losing the comments and layout of the file that it came from. YAML parsers
// drop those, so the old text is split into each entry's lines by their indents. The lines of an
// unchanged entry are copied, and only the others are written anew. The result is parsed again, and
// is used only if it says the same as the scene.

#include "scene_text.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <atrium/error.hpp>
#include <scene/json.hpp>
#include <scene/yaml.hpp>

#include "editable_scene.hpp"

namespace atrium::view {
namespace {

using Lines = std::span<const std::string>;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Splits text into lines, without their line endings.
std::vector<std::string> lines_of(const std::string& text)
{
    std::vector<std::string> lines;
    std::istringstream stream(
        text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
    }
    return lines;
}

std::size_t indent_of(const std::string& line)
{
    return line.find_first_not_of(" \t");
}

bool has_content(const std::string& line)
{
    return indent_of(line) != std::string::npos && line[indent_of(line)] != '#' &&
           !line.starts_with("---") && !line.starts_with("...");
}

/// A line's comment with the spaces before it, or an empty text.
std::string comment_of(const std::string& line)
{
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const bool starts_word =
            i == 0 || std::string_view(" \t[{,").find(line[i - 1]) != std::string::npos;
        if (quote != 0) {
            const bool escapes = quote == '"' && line[i] == '\\';
            quote = line[i] == quote ? '\0' : quote;
            i += escapes ? 1 : 0;
        } else if (starts_word && (line[i] == '"' || line[i] == '\'')) {
            quote = line[i];
        } else if (starts_word && line[i] == '#') {
            return line.substr(i == 0 ? 0 : line.find_last_not_of(" \t", i - 1) + 1);
        }
    }
    return {};
}

/// One entry's lines, and the comments and blank lines that lead up to it.
struct EntryLines {
    Lines lead;
    Lines body;
};

/// A piece starts at each line with content that `starts` accepts. The last has no body.
template <class Starts>
std::vector<EntryLines> pieces_of(Lines lines, const Starts& starts)
{
    std::vector<EntryLines> pieces;
    auto end = lines.begin();
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (!has_content(*line)) {
            continue;
        }
        if (pieces.empty() || starts(*line)) {
            pieces.push_back({{end, line}, {line, line}});
        }
        end = line + 1;
        pieces.back().body = {pieces.back().body.begin(), end};
    }
    pieces.push_back({{end, lines.end()}, {}});
    return pieces;
}

std::vector<Value> children_of(const Value& value)
{
    if (value.kind() == Value::Kind::map) {
        return {value.entries().begin(), value.entries().end()};
    }
    if (value.kind() == Value::Kind::list) {
        return {value.items().begin(), value.items().end()};
    }
    return {};
}

/// Whether both entries are versions of the same object, source or material.
bool is_same_thing(const Value& old_entry, const Value& entry)
{
    const auto name = [](const Value& each) {
        const Value* found = each.kind() == Value::Kind::map ? each.find("name") : nullptr;
        return found != nullptr ? *found : Value();
    };
    return old_entry.key() == entry.key() && name(old_entry) == name(entry);
}

class YamlRewriter {
public:
    /// Where entries that may hold a YAML anchor or alias are written out in full, and not copied.
    enum class Expansion : std::uint8_t { nowhere, in_changed_sections, everywhere };

    explicit YamlRewriter(Expansion expansion) : expansion_(expansion) {}

    std::string revise(Lines lines, const Value& before, const Value& after)
    {
        const auto sections = pieces_of(
            lines, [](const std::string& line) { return indent_of(line) == 0 && line[0] != '-'; });
        if (sections.size() != before.entries().size() + 1) {
            return {};
        }
        for (std::size_t i = 0; i < before.entries().size(); ++i) {
            copy(sections[i].lead);
            const Value& old_section = before.entries()[i];
            if (const Value* section = after.find(old_section.key())) {
                revise_section(sections[i].body, old_section, *section);
            } else {
                std::ranges::for_each(sections[i].body, [&](const std::string& line) {
                    text_ += has_content(line) ? "" : line + '\n';
                });
            }
        }
        copy(sections.back().lead);
        for (const Value& section : after.entries()) {
            if (before.find(section.key()) == nullptr) {
                text_ += '\n';
                write_section(section);
            }
        }
        return std::move(text_);
    }

private:
    void copy(Lines lines)
    {
        for (const std::string& line : lines) {
            text_ += line + '\n';
        }
    }

    [[nodiscard]] bool can_stay(Lines body, const Value& before, const Value& after) const
    {
        return before == after && (expansion_ == Expansion::nowhere ||
                                   std::ranges::none_of(body, [](const std::string& line) {
                                       return line.find_first_of("&*") != std::string::npos;
                                   }));
    }

    void write_section(const Value& section)
    {
        text_ += scene::to_yaml(Value::map({{section.key(), section}}));
    }

    void revise_section(Lines body, const Value& before, const Value& after)
    {
        if (expansion_ == Expansion::everywhere ? can_stay(body, before, after) : before == after) {
            copy(body);
            return;
        }
        const auto first = std::ranges::find_if(body.subspan(1), has_content);
        const std::size_t indent = first != body.end() ? indent_of(*first) : 0;
        const auto pieces = pieces_of(
            body.subspan(1), [&](const std::string& line) { return indent_of(line) == indent; });
        const std::vector<Value> old_entries = children_of(before);
        if (before.kind() != after.kind() || old_entries.empty() ||
            pieces.size() != old_entries.size() + 1) {
            write_section(after);
            return;
        }
        const auto write = [&](const Value& entry, Lines old_lines) {
            // Its last line's comment stays beside it, and any others go above.
            std::string comment;
            for (const std::string& line : old_lines) {
                text_ += comment.empty()
                             ? ""
                             : std::string(indent, ' ') + comment.substr(comment.find('#')) + '\n';
                comment = comment_of(line);
            }
            const std::string head =
                after.kind() == Value::Kind::list ? "- " : scene::to_flow_yaml(entry.key()) + ": ";
            text_ += std::string(indent, ' ') + head + scene::to_flow_yaml(entry) + comment + '\n';
        };
        copy(body.first(1));
        const std::vector<Value> new_entries = children_of(after);
        std::span<const Value> left = new_entries;
        for (std::size_t i = 0; i < old_entries.size(); ++i) {
            const auto& [lead, lines] = pieces[i];
            copy(lead);
            if (!left.empty() && is_same_thing(old_entries[i], left.front())) {
                can_stay(lines, old_entries[i], left.front()) ? copy(lines)
                                                              : write(left.front(), lines);
                left = left.subspan(1);
            }
        }
        for (const Value& entry : left) {
            write(entry, {});
        }
    }

    Expansion expansion_;
    std::string text_;
};

/// Whether the text parses to the document, ignoring the order of the sections.
bool says_the_same(const std::string& text, const Value& document)
{
    try {
        const Value read = Value::parse(text, "");
        return read.entries().size() == document.entries().size() &&
               std::ranges::all_of(read.entries(), [&](const Value& section) {
                   const Value* wanted = document.find(section.key());
                   return wanted != nullptr && *wanted == section;
               });
    } catch (const Error&) {
        return false;
    }
}

/// JSON would write the name `007` as 7.
Value with_names_as_text(const Value& entry)
{
    Value names = Value::map();
    for (const char* key : {"name", "object", "source", "material"}) {
        if (entry.find(key) != nullptr) {
            names.set(key, text_at(entry, key).empty() ? Value() : text_at(entry, key));
        }
    }
    return with(entry, names);
}

std::string with_line_ends_of(const std::string& old_text, const std::string& text)
{
    const bool has_returns = old_text.find("\r\n") != std::string::npos;
    std::string ended;
    for (const char letter : text) {
        ended += letter == '\n' && has_returns ? std::string("\r\n") : std::string(1, letter);
    }
    return ended;
}

} // namespace

std::string rewrite_yaml(const std::string& old_text, const Value& document)
{
    std::string fresh = scene::to_yaml(document);
    if (old_text.empty()) {
        return fresh;
    }
    const Value before = Value::parse(old_text, "");
    const Value after = Value::parse(fresh, "");
    // Lines are told apart by their indents alone, so the result counts only if it reads right.
    using enum YamlRewriter::Expansion;
    for (const YamlRewriter::Expansion expansion : {nowhere, in_changed_sections, everywhere}) {
        const std::string revised =
            YamlRewriter(expansion).revise(lines_of(old_text), before, after);
        if (says_the_same(revised, after)) {
            return with_line_ends_of(old_text, revised);
        }
    }
    return fresh;
}

bool keeps_comments(const std::string& old_text, const std::string& new_text)
{
    const auto comments_in = [](const std::string& text) {
        std::set<std::string> comments{""};
        for (const std::string& line : lines_of(text)) {
            const std::string comment = comment_of(line);
            comments.insert(comment.substr(std::min(comment.find('#'), comment.size())));
        }
        return comments;
    };
    return std::ranges::includes(comments_in(new_text), comments_in(old_text));
}

std::string scene_json(const Value& document)
{
    std::string text;
    for (const Value& section : document.entries()) {
        text += (text.empty() ? "\n  " : ",\n  ") + scene::to_json(section.key()) + ": ";
        if (section.kind() != Value::Kind::list) {
            text += scene::to_json(section);
            continue;
        }
        std::string items;
        for (const Value& item : section.items()) {
            items +=
                (items.empty() ? "\n    " : ",\n    ") + scene::to_json(with_names_as_text(item));
        }
        text += '[' + items + "\n  ]";
    }
    return '{' + text + "\n}\n";
}

} // namespace atrium::view
