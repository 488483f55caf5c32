#include <atrium/value.hpp>

#include "support/errors.hpp"

namespace atrium::testing {
namespace {

Value parsed_json(const std::string& text)
{
    return Value::parse(text, "a.json");
}

TEST(JsonDocument, DecodesEveryEscape)
{
    EXPECT_EQ(parsed_json(R"("\"\\\/\b\f\n\r\t\u00fc\u2028")"), Value("\"\\/\b\f\n\r\tü\u2028"));
    EXPECT_EQ(parsed_json(R"("\u0000")"), Value(std::string(1, '\0')));
    EXPECT_EQ(parsed_json(R"({"\ud83d\udeaa": "a\uD83D\uDEAAb"})"),
              Value::map({{"\U0001F6AA", "a\U0001F6AAb"}}));
    EXPECT_EQ(parsed_json(R"("\udeaa\ud83d\u0041\ud83d")"), Value("\uFFFD\uFFFDA\uFFFD"));
}

TEST(JsonDocument, MayHaveSpaceBetweenAnyTokens)
{
    const Value wanted = Value::map({{"a", Value::list({1, true, Value()})}, {"b", "null"}});
    for (const char* space : {"", "\t", "\n", "\r", "\r\n", "\n\t\r "}) {
        std::string text = "\xEF\xBB\xBF";
        for (const char* token : {"{", "\"a\"", ":", "[", "1", ",", "true", ",", "null", "]", ",",
                                  "\"b\"", ":", "\"null\"", "}", ""}) {
            (text += space) += token;
        }
        EXPECT_EQ(parsed_json(text), wanted) << text;
    }
}

TEST(JsonDocument, MayHaveAnyKeyAndAnyFiniteNumber)
{
    const std::string long_key(2000, 'k');
    EXPECT_EQ(parsed_json("{\"" + long_key + R"(": 1, "<<": 2, "": {}})"),
              Value::map({{long_key, 1}, {"<<", 2}, {"", Value::map()}}));
    EXPECT_EQ(parsed_json("[-0, 1E+2, 25e-2, 1e-999]"), Value::list({0, 100, 0.25, 0}));
}

TEST(JsonDocument, ErrorsNameTheLine)
{
    const auto reading = [](const std::string& text) {
        return [text] { std::ignore = parsed_json(text); };
    };
    EXPECT_THAT(reading("{\"a\": 1,\r\n\"a\": 2}"), refuses("a.json", "twice"));
    EXPECT_THAT(reading("{\"a\": \"\\ud83d\\udeaa\",\n\"b\": [1"), refuses("a.json", "cut off"));
}

TEST(JsonDocument, YamlThatStartsLikeItIsStillYaml)
{
    EXPECT_EQ(parsed_json("\"a\": 1\nb: 2"), Value::map({{"a", 1}, {"b", 2}}));
    EXPECT_EQ(parsed_json("[[1, 2], nullable, 3 m] # note"),
              Value::list({Value::list({1, 2}), "nullable", "3 m"}));
}

} // namespace
} // namespace atrium::testing
