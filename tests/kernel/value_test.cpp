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

} // namespace
} // namespace atrium::testing
