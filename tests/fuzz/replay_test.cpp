#include <sstream>

#include <gmock/gmock.h>

#include "feeder.hpp"

namespace atrium::testing {
namespace {

/// Each file's name, and why it was refused.
std::map<std::string, std::string> feed_all(const char* folder)
{
    Feeder feeder;
    std::map<std::string, std::string> refusals;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(std::filesystem::path(FUZZ_INPUTS) / folder)) {
        const std::string bytes =
            (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
        refusals[file.filename()] = feeder.feed(file.extension(), bytes);
    }
    return refusals;
}

using ::testing::_;
using ::testing::Each;
using ::testing::Pair;

TEST(Fuzzing, StartsFromFilesThatLoad)
{
    const auto refusals = feed_all("seeds");
    EXPECT_GE(refusals.size(), 9);
    EXPECT_THAT(refusals, Each(Pair(_, "")));
}

} // namespace
} // namespace atrium::testing
