#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <unordered_map>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <atrium/error.hpp>
#include <atrium/value.hpp>

#include "text.hpp"

namespace atrium {
namespace {

constexpr std::size_t max_yaml_megabytes = 32;
constexpr std::size_t max_yaml_depth = 64;
/// Aliases are copied, so a few lines could otherwise stand for gigabytes.
constexpr std::size_t max_alias_megabytes = 256;

/// yaml-cpp's own conversion follows the host's locale, and takes 010 for 8.
std::optional<double> read_number(std::string_view text)
{
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) {
        text.remove_prefix(1);
    }
    if (text.starts_with('.') && (lower_case(text) == ".nan" || lower_case(text) == ".inf")) {
        text.remove_prefix(1);
    }
    auto format = std::chars_format::general;
    if (text.starts_with("0x")) {
        text.remove_prefix(2);
        format = std::chars_format::hex;
    }
    double number = 0;
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, number, format);
    if (result.ec != std::errc() || result.ptr != end || text.starts_with('-')) {
        return {};
    }
    return negative ? -number : number;
}

std::optional<bool> read_boolean(std::string_view text)
{
    const std::string word = lower_case(text);
    if (word == "true" || word == "yes" || word == "on") {
        return true;
    }
    if (word == "false" || word == "no" || word == "off") {
        return false;
    }
    return {};
}

/// About what cannot be seen on the line at fault, counted from 0, or on the one before it.
std::string advice_for(const std::string& text, int faulty)
{
    std::istringstream lines(text);
    std::string line;
    for (int number = 0; number <= faulty && std::getline(lines, line); ++number) {
        if (number + 1 < faulty) {
            continue;
        }
        if (line.find('\t') < line.find_first_not_of(" \t")) {
            return "; indent with spaces, not tabs";
        }
        if (line.find("\xC2\xA0") != std::string::npos) {
            return "; line " + std::to_string(number + 1) +
                   " has a no-break space, where a plain one belongs";
        }
        if (line.starts_with("```")) {
            return "; leave out the lines of ```";
        }
    }
    return {};
}

} // namespace

/// Builds Values straight from the parser's events, which takes a fraction of the memory of
/// yaml-cpp's own nodes and lets limits apply as it goes.
class YamlReader : public YAML::EventHandler {
public:
    YamlReader(std::string source, bool is_file)
        : source_(std::make_shared<const std::string>(std::move(source))), is_file_(is_file)
    {
    }

    Value read(std::string_view text)
    {
        // yaml-cpp notices an unclosed quotation only if no line break ends the input.
        std::string lines(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
        // Nor does it take a carriage return alone for a line break, as YAML does.
        if (lines.find('\n') == std::string::npos) {
            std::ranges::replace(lines, '\r', '\n');
        }
        std::istringstream stream(lines);
        root_ = at({}, YAML::Mark());
        try {
            YAML::Parser parser(stream);
            while (parser.HandleNextDocument(*this)) {
            }
        } catch (const YAML::Exception& error) {
            at({}, error.mark)
                .fail("not valid YAML: " + error.msg + advice_for(lines, error.mark.line));
        }
        return std::move(root_);
    }

    void OnDocumentStart(const YAML::Mark& mark) override
    {
        // yaml-cpp makes empty documents without end at a stray comma.
        if (last_document_ == mark.pos) {
            at({}, mark).fail("not valid YAML: unexpected character");
        }
        last_document_ = mark.pos;
    }

    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        finish(at({}, mark), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            at({}, mark).fail("an alias refers to the value that it is part of");
        }
        charge_copy(found->second, at({}, mark), open_.size());
        finish(found->second, YAML::NullAnchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override
    {
        Value value(text);
        if (tag != "!" && tag != "tag:yaml.org,2002:str") {
            if (const auto number = read_number(text)) {
                value = *number;
            } else if (const auto truth = read_boolean(text)) {
                value = *truth;
            }
            value.text_ = text;
        }
        finish(at(std::move(value), mark), anchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override
    {
        open(at(Value::list(), mark), anchor);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override
    {
        open(at(Value::map(), mark), anchor);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    /// A list or map whose end has not been reached.
    struct Open {
        Value value;
        YAML::anchor_t anchor;
        std::optional<Value> key{};
        std::set<std::string> keys{};
        std::vector<Value> merged{};
    };

    [[nodiscard]] Value at(Value value, const YAML::Mark& mark) const
    {
        value.source_ = source_;
        value.from_file_ = is_file_;
        value.line_ = mark.line + 1;
        return value;
    }

    static void limit_depth(std::size_t depth, const Value& place)
    {
        if (depth > max_yaml_depth) {
            place.fail("nested more than " + std::to_string(max_yaml_depth) + " levels deep");
        }
    }

    void charge_copy(const Value& value, const Value& place, std::size_t depth)
    {
        limit_depth(depth, place);
        copied_bytes_ += sizeof(Value) + value.text_.size() + value.key_.size();
        if (copied_bytes_ > max_alias_megabytes << 20U) {
            place.fail("aliases expand to more than the limit of " +
                       std::to_string(max_alias_megabytes) + " MB");
        }
        for (const Value& child : value.children_) {
            charge_copy(child, place, depth + 1);
        }
    }

    void open(Value value, YAML::anchor_t anchor)
    {
        limit_depth(open_.size() + 1, value);
        open_.push_back({std::move(value), anchor});
    }

    void close()
    {
        Open done = std::move(open_.back());
        open_.pop_back();
        for (const Value& other : done.merged) {
            for (const Value& entry : other.entries()) {
                if (done.keys.insert(entry.key_).second) {
                    done.value.children_.push_back(entry);
                }
            }
        }
        finish(std::move(done.value), done.anchor);
    }

    void finish(Value value, YAML::anchor_t anchor)
    {
        if (anchor != YAML::NullAnchor) {
            charge_copy(value, value, open_.size());
            anchors_[anchor] = value;
        }
        if (open_.empty()) {
            finish_document(std::move(value));
        } else if (Open& parent = open_.back(); parent.value.kind_ == Value::Kind::list) {
            parent.value.children_.push_back(std::move(value));
        } else if (!parent.key) {
            parent.key = std::move(value);
        } else {
            add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(value));
        }
    }

    void finish_document(Value value)
    {
        if (value.is_null()) {
            return;
        }
        if (!root_.is_null()) {
            value.fail("a second YAML document starts here; only one is allowed");
        }
        root_ = std::move(value);
    }

    static void add_entry(Open& map, const Value& key, Value value)
    {
        value.set_key(key.text());
        value.line_ = key.line_;
        if (key.text() != "<<") {
            if (!map.keys.insert(key.text()).second) {
                value.fail("this key is given twice");
            }
            map.value.children_.push_back(std::move(value));
        } else if (value.kind_ == Value::Kind::list) {
            map.merged.insert(map.merged.end(), value.children_.begin(), value.children_.end());
        } else {
            map.merged.push_back(std::move(value));
        }
    }

    std::shared_ptr<const std::string> source_;
    bool is_file_;
    Value root_;
    std::vector<Open> open_;
    std::unordered_map<YAML::anchor_t, Value> anchors_;
    std::size_t copied_bytes_ = 0;
    int last_document_ = -1;
};

Value Value::parse(std::string_view yaml, std::string source)
{
    return YamlReader(std::move(source), false).read(yaml);
}

Value Value::load(const std::filesystem::path& yaml_file)
{
    const auto unreadable = [&] {
        return Error(yaml_file.string() + ": " + std::generic_category().message(errno));
    };
    std::ifstream file(yaml_file, std::ios::binary);
    if (!file) {
        throw unreadable();
    }
    // In pieces, since a pipe has no size to ask for.
    std::string text;
    std::array<char, 1U << 14U> piece{};
    while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
        text.append(piece.data(), static_cast<std::size_t>(file.gcount()));
        if (text.size() > max_yaml_megabytes << 20U) {
            throw Error(yaml_file.string() + ": larger than the limit of " +
                        std::to_string(max_yaml_megabytes) + " MB for a YAML file");
        }
    }
    if (file.bad()) {
        throw unreadable();
    }
    return YamlReader(yaml_file.string(), true).read(text);
}

} // namespace atrium
