#include <stdexcept>

#include <atrium/plugin.hpp>

namespace {

struct Unrelated {};

class Thrower final : public atrium::Plugin {
public:
    Thrower(atrium::World& /*world*/, atrium::Fields& settings)
    {
        switch (settings.required("when").choice({"made", "made_oddly", "started"})) {
        case 0:
            throw std::length_error("too long");
        case 1:
            throw Unrelated();
        default:
            break;
        }
    }

    void start() override { throw std::logic_error("too late"); }
};

} // namespace

ATRIUM_PLUGIN(Thrower)
