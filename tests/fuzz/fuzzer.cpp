// ATRIUM_FUZZ_FORMAT in the environment is the extension of the format to fuzz, such as ".vox".

#include <cstdlib>

#include "feeder.hpp"

namespace {

atrium::testing::Feeder& feeder()
{
    static atrium::testing::Feeder one;
    return one;
}

} // namespace

/// libFuzzer follows only the plugins that have been loaded by the end of this.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/)
{
    feeder().feed(".vox", "");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size)
{
    static const char* const format = std::getenv("ATRIUM_FUZZ_FORMAT");
    feeder().feed(format != nullptr ? format : ".yaml", {bytes, size});
    return 0;
}
