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

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/value.hpp>

#include "json_events.hpp"
#include "text.hpp"

namespace atrium {
namespace {

/// With the next two, this bounds the memory and the stack that a damaged or hostile file can use.
constexpr std::size_t max_yaml_megabytes = 32;
/// In levels of lists and maps. Copying, comparing and destroying a Value all recurse.
constexpr std::size_t max_yaml_depth = 64;
/// Aliases are copied, so a few lines could otherwise stand for gigabytes.
constexpr std::size_t max_alias_megabytes = 256;

/// Parses a decimal or hexadecimal number. yaml-cpp's own conversion is not used, since it follows
/// the host's locale and takes 010 for 8.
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
    // A number that is too small for a double is 0.
    const bool is_tiny = result.ec == std::errc::result_out_of_range &&
                         (text.find_first_of("eE") == std::string_view::npos
                              ? text.starts_with("0.")
                              : text.find('-') != std::string_view::npos);
    if ((result.ec != std::errc() && !is_tiny) || result.ptr != end || text.starts_with('-')) {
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

/// Returns a hint to append to a syntax error, if a common cause that is hard to see lies on the
/// faulty line or the one before it. Lines count from 0.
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
    explicit YamlReader(Value::Origin origin)
        : origin_(std::make_shared<const Value::Origin>(std::move(origin)))
    {
    }

    Value read(std::string_view text)
    {
        // yaml-cpp notices an unclosed quotation only if no line break ends the input.
        std::string lines(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
        root_ = located({}, YAML::Mark());
        const std::optional<YAML::Mark> end_of_json = emit_json_events(lines, *this);
        if (!end_of_json) {
            return std::move(root_);
        }
        open_.clear();
        // yaml-cpp does not take a carriage return alone for a line break, as YAML does.
        if (lines.find('\n') == std::string::npos) {
            std::ranges::replace(lines, '\r', '\n');
        }
        std::istringstream stream(lines);
        root_ = located({}, YAML::Mark());
        try {
            YAML::Parser parser(stream);
            while (parser.HandleNextDocument(*this)) {
            }
        } catch (const YAML::Exception& error) {
            // Blame the later place, since yaml-cpp may have stopped at valid JSON.
            if (end_of_json->pos > error.mark.pos) {
                located({}, *end_of_json)
                    .fail("not valid YAML or JSON: it is cut off, or has an unexpected character");
            }
            located({}, error.mark)
                .fail("not valid YAML: " + error.msg + advice_for(lines, error.mark.line));
        }
        return std::move(root_);
    }

    void OnDocumentStart(const YAML::Mark& mark) override
    {
        // yaml-cpp makes empty documents without end located a stray comma.
        if (last_document_ == mark.pos) {
            located({}, mark).fail("not valid YAML: unexpected character");
        }
        last_document_ = mark.pos;
    }

    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        finish(located({}, mark), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            located({}, mark).fail("an alias refers to the value that it is part of");
        }
        count_copy(found->second, located({}, mark), open_.size());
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
        if (!open_.empty() && !open_.back().key) {
            open_.back().is_quoted_key = tag == "!";
        }
        finish(located(std::move(value), mark), anchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override
    {
        open(located(Value::list(), mark), anchor);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override
    {
        open(located(Value::map(), mark), anchor);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    /// A list or map whose end has not been reached.
    struct OpenCollection {
        Value value;
        YAML::anchor_t anchor;
        /// In a map, the key whose value comes next.
        std::optional<Value> key{};
        /// A quoted "<<" is an ordinary key.
        bool is_quoted_key = false;
        std::set<std::string> keys{};
        /// The maps under a merge key, `<<`. They supply the keys that this map does not have
        /// itself.
        std::vector<Value> merged{};
    };

    [[nodiscard]] Value located(Value value, const YAML::Mark& mark) const
    {
        value.origin_ = origin_;
        value.line_ = mark.line + 1;
        return value;
    }

    static void limit_depth(std::size_t depth, const Value& place)
    {
        if (depth > max_yaml_depth) {
            place.fail("nested more than " + std::to_string(max_yaml_depth) + " levels deep");
        }
    }

    /// Counts a copy of `value` against the limits on aliases. An error names the line of `place`.
    void count_copy(const Value& value, const Value& place, std::size_t depth)
    {
        limit_depth(depth, place);
        copied_bytes_ += sizeof(Value) + value.text_.size() + value.key().size();
        if (copied_bytes_ > max_alias_megabytes << 20U) {
            place.fail("aliases expand to more than the limit of " +
                       std::to_string(max_alias_megabytes) + " MB");
        }
        for (const Value& item : value.items_) {
            count_copy(item, place, depth + 1);
        }
        for (const auto& entry : value.entries_) {
            count_copy(*entry, place, depth + 1);
        }
    }

    void open(Value value, YAML::anchor_t anchor)
    {
        limit_depth(open_.size() + 1, value);
        open_.push_back({std::move(value), anchor});
    }

    void close()
    {
        OpenCollection done = std::move(open_.back());
        open_.pop_back();
        for (const Value& other : done.merged) {
            for (const Value& entry : other.entries()) {
                if (done.keys.insert(entry.key()).second) {
                    done.value.append_entry(Value(entry));
                }
            }
        }
        finish(std::move(done.value), done.anchor);
    }

    void finish(Value value, YAML::anchor_t anchor)
    {
        if (anchor != YAML::NullAnchor) {
            count_copy(value, value, open_.size());
            anchors_[anchor] = value;
        }
        if (open_.empty()) {
            finish_document(std::move(value));
        } else if (OpenCollection& parent = open_.back(); parent.value.kind_ == Value::Kind::list) {
            parent.value.items_.push_back(std::move(value));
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

    static void add_entry(OpenCollection& map, const Value& key, Value value)
    {
        value.set_key(std::make_shared<const std::string>(key.text()));
        value.line_ = key.line_;
        if (key.text() != "<<" || map.is_quoted_key) {
            if (!map.keys.insert(key.text()).second) {
                value.fail("this key is given twice");
            }
            map.value.append_entry(std::move(value));
        } else if (value.kind_ == Value::Kind::list) {
            map.merged.insert(map.merged.end(), value.items_.begin(), value.items_.end());
        } else {
            map.merged.push_back(std::move(value));
        }
    }

    std::shared_ptr<const Value::Origin> origin_;
    Value root_;
    std::vector<OpenCollection> open_;
    std::unordered_map<YAML::anchor_t, Value> anchors_;
    std::size_t copied_bytes_ = 0;
    int last_document_ = -1;
};

Value Value::parse(std::string_view yaml, std::string source)
{
    const platform::MaskedFloatTraps masked;
    return YamlReader({std::move(source)}).read(yaml);
}

Value Value::load(const std::filesystem::path& yaml_file)
{
    const platform::MaskedFloatTraps masked;
    const auto unreadable = [&] {
        return Error(yaml_file.string() + ": " + std::generic_category().message(errno));
    };
    std::ifstream file(yaml_file, std::ios::binary);
    if (!file) {
        throw unreadable();
    }
    // It is read in pieces, since a pipe has no size to ask for.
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
    std::error_code no_working_folder;
    const auto folder = std::filesystem::absolute(yaml_file, no_working_folder).parent_path();
    return YamlReader({yaml_file.string(), true, folder}).read(text);
}

} // namespace atrium
