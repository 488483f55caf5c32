#include <scene/json.hpp>

#include "support/errors.hpp"

namespace atrium::testing {
namespace {

using scene::from_json;
using scene::to_json;

TEST(Json, ComesBackAsItWasWritten)
{
    const std::string text = R"({"z": [1, 0.1, -2.5e-07, true, null], "a": {"Tür": "\"\n"}})";
    EXPECT_EQ(to_json(from_json(text)), text);
}

TEST(Json, WritesFloatsInTheirShortestForm)
{
    EXPECT_EQ(to_json(Value::list({0.1F, 2.72F, -0.0F, 4294967295U, infinity})),
              "[0.1, 2.72, 0, 4294967295, null]");
}

TEST(Json, ReplacesBrokenUtf8)
{
    EXPECT_EQ(to_json("a\xFF"), "\"a\xEF\xBF\xBD\"");
}

TEST(Json, ReadsSurrogatesInPairsAndAlone)
{
    EXPECT_EQ(from_json(R"("\ud83d\uDEAA \udeaa\ud83d\ud83d\udeaa \\ud83d")"),
              Value("\U0001F6AA \uFFFD\uFFFD\U0001F6AA \\ud83d"));
}

TEST(Json, RefusesWithTheCause)
{
    const auto reading = [](const std::string& text) { return [=] { return from_json(text); }; };
    EXPECT_THAT(reading(R"({"a": 1,})"), refuses("column 9"));
    EXPECT_THAT(reading(R"({"a": 1, "a": 2})"), refuses("\"a\"", "twice"));
    EXPECT_THAT(reading("1e999"), refuses("overflow"));
    EXPECT_THAT(reading(std::string(100'000, '[')), refuses("nested"));
}

} // namespace
} // namespace atrium::testing
