#include <algorithm>
#include <locale>

#include <atrium/fields.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

auto reading(const std::string& yaml)
{
    return [yaml] {
        const ScratchFolder folder;
        const Value map = Value::load(folder.write("file.yaml", yaml));
        Fields fields(map);
        static_cast<void>(fields.required("position").vec3());
        static_cast<void>(fields.number("share", 0, {0.1F, 1}));
        static_cast<void>(fields.integer("count", 0, {0, 9}));
        fields.reject_unknown();
    };
}

TEST(Value, ErrorsNameFileLineAndKey)
{
    const std::string start = "# A comment\nposition: [0, 0, 0]\n";
    EXPECT_THAT(reading(start + "shaer: 1"), refuses("file.yaml:3: shaer:", "\"share\""));
    EXPECT_THAT(reading(start + "share: 2"), refuses("file.yaml:3: share:", "from 0.1 to 1"));
    EXPECT_THAT(reading(start + "share: lots"), refuses("share", "\"lots\""));
    EXPECT_THAT(reading(start + "count: 1.5"), refuses("count", "whole"));
    EXPECT_THAT(reading(start + "position: [1, 1, 1]"), refuses("file.yaml:3: position", "twice"));
    EXPECT_THAT(reading("postion: [0, 0, 0]"), refuses("file.yaml:1: postion:", "\"position\""));
    EXPECT_THAT(reading("position: [1,5, 0, 0]"), refuses("position", "comma"));
    EXPECT_THAT(reading("position:\n- 0\n- .nan\n- 0"), refuses("file.yaml:3: position", "finite"));
    EXPECT_THAT(reading(""), refuses("file.yaml", "\"position\" is missing"));
    EXPECT_NO_THROW(reading(start + "share: 0.1")());
}

TEST(Value, BrokenYamlIsRefused)
{
    EXPECT_THAT(reading("a: \"unclosed\nposition: [0, 0, 0]\n"),
                refuses("file.yaml", "not valid YAML"));
    EXPECT_THAT(reading("a:\n\tb: 1\n"), refuses("file.yaml:2"));
    EXPECT_THAT(reading("a: 1\n---\nb: 2\n"), refuses("second YAML document"));
    EXPECT_THAT(reading("{a: 1},\n"), refuses("not valid YAML"));
    EXPECT_THAT(reading("a: &loop [*loop]"), refuses("alias"));
    EXPECT_THAT([] { static_cast<void>(Value::load("nowhere.yaml")); },
                refuses("nowhere.yaml", "No such"));
    EXPECT_THAT([] { static_cast<void>(Value::load(".")); }, refuses("directory"));
}

TEST(Value, InputPastTheLimitsIsRefused)
{
    EXPECT_THAT(reading("a: " + std::string(1000, '[')), refuses("64 levels"));
    std::string bomb = "a0: &a0 " + std::string(1U << 20U, 'x');
    for (int i = 1; i < 30; ++i) {
        const std::string previous = "*a" + std::to_string(i - 1);
        bomb.append("\nb").append(std::to_string(i)).append(": &a").append(std::to_string(i));
        bomb.append(" [").append(previous).append(", ").append(previous).append("]");
    }
    EXPECT_THAT(reading(bomb), refuses("aliases", "256 MB"));
    EXPECT_THAT(reading(std::string(33U << 20U, ' ')), refuses("32 MB"));
}

TEST(Value, FilesReadAsPeopleSaveThem)
{
    const Value map = Value::parse("\xEF\xBB\xBF---\r\nbase: &base {a: 1, b: 2}\r\n"
                                   "copy: {b: 3, <<: *base}\r\nname: 007\r\nmask: 0x10\r\n"
                                   "quoted: \"5\"\r\nswitch: Off\r\nsection:\r\n",
                                   "text");
    EXPECT_EQ(map.find("copy")->find("a")->number(), 1);
    EXPECT_EQ(map.find("copy")->find("b")->number(), 3);
    EXPECT_EQ(map.find("name")->text(), "007");
    EXPECT_EQ(map.find("name")->number(), 7);
    EXPECT_EQ(map.find("mask")->number(), 16);
    EXPECT_EQ(map.find("quoted")->kind(), Value::Kind::text);
    EXPECT_FALSE(map.find("switch")->boolean());
    EXPECT_TRUE(map.find("section")->items().empty());
}

TEST(Value, NumbersIgnoreTheHostsLocale)
{
    struct DecimalComma : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
        [[nodiscard]] char do_thousands_sep() const override { return '.'; }
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
    const double number = Value::parse("1.500", "text").number();
    std::locale::global(before);
    EXPECT_EQ(number, 1.5);
}

Value yaml(std::string_view text)
{
    return Value::parse(text, "text");
}

TEST(Value, AnEntryKeepsItsKeyWhateverIsAssignedToIt)
{
    Value map;
    map["number"] = 1;
    map["text"] = "two";
    map["list"] = Value::list({3});
    map["list"].push(4);
    map["nested"]["deep"]["truth"] = true;
    map["none"] = nullptr;
    map["copied"] = map["text"];
    map["moved"] = std::move(map["number"]);
    map["number"] = *yaml("other: 5").find("other");
    EXPECT_EQ(map, yaml("{number: 5, text: two, list: [3, 4], nested: {deep: {truth: true}}, "
                        "none: null, copied: two, moved: 1}"));

    map = yaml("{a: 1, b: [2], c: 3}");
    std::swap(map["a"], map["b"]);
    const Value taken = std::move(map["c"]);
    EXPECT_EQ(map, yaml("{a: [2], b: 1, c: null}"));
    EXPECT_EQ(taken.key(), "c");

    Value copy = map;
    copy["a"] = 7;
    EXPECT_EQ(copy, yaml("{a: 7, b: 1, c: null}"));
    EXPECT_EQ(map["a"], Value::list({2}));
}

TEST(Value, EitherSideOfAnAssignmentMayBeAPartOfTheOther)
{
    const Value start = yaml("a: {b: [1]}");
    const auto after = [&](void (*change)(Value&)) {
        Value map = start;
        change(map);
        return map;
    };
    EXPECT_EQ(after([](Value& map) { map = std::as_const(map); }), start);
    EXPECT_EQ(after([](Value& map) { std::swap(map, map); }), start);
    EXPECT_EQ(after([](Value& map) { map["a"] = map["a"]; }), start);
    EXPECT_EQ(after([](Value& map) { map.set(map["a"].key(), map["a"]); }), start);
    EXPECT_EQ(after([](Value& map) { map = map["a"]; }), yaml("b: [1]"));
    EXPECT_EQ(after([](Value& map) { map = std::move(map["a"]); }), yaml("b: [1]"));
    EXPECT_EQ(after([](Value& map) { map["a"] = map["a"]["b"]; }), yaml("a: [1]"));
    EXPECT_EQ(after([](Value& map) { map["a"]["b"] = map["a"]["b"].items()[0]; }),
              yaml("a: {b: 1}"));
    EXPECT_EQ(after([](Value& map) { map["a"] = map; }), yaml("a: {a: {b: [1]}}"));
    EXPECT_EQ(after([](Value& map) { map["a"] = std::move(map); }), yaml("a: {a: {b: [1]}}"));
}

TEST(Value, AReferenceToAnEntrySurvivesChangesToTheOthers)
{
    Value map = yaml("{first: 1, kept: a text that is too long to be stored in place}");
    Value& kept = map["kept"];
    for (int i = 0; i < 100; ++i) {
        const std::string key = std::to_string(i);
        map[key] = i % 2 == 0 ? map["kept"] : *map.find("kept");
        ASSERT_EQ(map[key], kept);
    }
    map.set("first", 2);
    map.set("kept", 3);
    EXPECT_EQ(&kept, &map.entries().back());
    EXPECT_EQ(kept, Value(3));
    EXPECT_EQ(map.entries().front().key(), "0");
    EXPECT_EQ(std::ranges::find(map.entries(), "first", &Value::key)->number(), 2);
}

TEST(Value, AnErrorNamesTheEntrysKeyAndWhereItsContentWasWritten)
{
    Value map = yaml("\na: 1\nb: [x]\n");
    map["a"] = "from code";
    map["c"] = map["b"];
    const auto saying = [](const std::string& start) {
        return ::testing::ThrowsMessage<Error>(::testing::StartsWith(start));
    };
    EXPECT_THAT([&] { static_cast<void>(map["a"].number()); }, saying("a: expected"));
    EXPECT_THAT([&] { static_cast<void>(map["c"].items()[0].number()); }, saying("text:3: c: "));
    EXPECT_THAT([&] { map["b"]["d"] = 1; }, saying("text:3: b: expected a map"));
    EXPECT_THAT([&] { map["a"].push(1); }, saying("a: expected a list"));

    Value outside;
    outside = map["b"];
    EXPECT_THAT([&] { outside.fail("wrong"); }, saying("text:3: b: wrong"));
}

} // namespace
} // namespace atrium::testing
