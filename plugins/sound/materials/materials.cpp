#include <atrium/material.hpp>
#include <atrium/sound_fields.hpp>
#include <atrium/world.hpp>

// The materials plugin defines the built-in materials in every world. Concrete comes first, which
// makes it the default, and air must have the id air_material.

namespace atrium {
namespace {

struct NamedMaterial {
    std::string_view name;
    Material material;
};

// Each row gives the absorption in each band, the scattering, the transmission loss in dB in each
// band, and the thickness in metres at which that loss holds.
//
// Absorption follows the tables in Vorlaender, Auralization (2008), and losses are typical
// laboratory values for such constructions. Figures for 4 kHz stand in for the 5 kHz band. What is
// marked "estimated" is our own guess, and so is every thickness except those of concrete, brick
// and glass.
constexpr std::array<NamedMaterial, 18> library{{
    {"concrete", {{0.03F, 0.02F, 0.02F}, 0.5F, {38, 52, 63}, 0.2F}},
    {"air", {{0, 0, 0}, 0, {0, 0, 0}, 0.1F}},
    {"brick", {{0.03F, 0.04F, 0.07F}, 0.5F, {34, 47, 61}, 0.1F}},
    // A wall of concrete blocks.
    {"stone", {{0.03F, 0.03F, 0.07F}, 0.5F, {44, 54, 56}, 0.2F}},
    // Plasterboard on studs.
    {"plaster", {{0.10F, 0.04F, 0.05F}, 0.5F, {31, 40, 36}, 0.12F}},
    {"glass", {{0.04F, 0.03F, 0.02F}, 0.5F, {21, 31, 22}, 0.003F}},
    {"double_glazing", {{0.05F, 0.03F, 0.02F}, 0.5F, {25, 44, 43}, 0.024F}},
    // A solid door.
    {"wood", {{0.10F, 0.08F, 0.10F}, 0.5F, {31, 31, 43}, 0.045F}},
    // A hollow door; absorption estimated.
    {"hollow_wood", {{0.20F, 0.10F, 0.10F}, 0.5F, {19, 18, 21}, 0.04F}},
    // Boards on joists.
    {"wood_floor", {{0.12F, 0.09F, 0.07F}, 0.5F, {32, 45, 56}, 0.25F}},
    // A metal door; absorption estimated.
    {"metal", {{0.05F, 0.04F, 0.03F}, 0.5F, {23, 31, 40}, 0.045F}},
    // Losses estimated.
    {"tile", {{0.01F, 0.02F, 0.02F}, 0.5F, {25, 33, 40}, 0.01F}},
    {"carpet", {{0.24F, 0.69F, 0.73F}, 0.5F, {4, 8, 15}, 0.01F}},
    {"curtain", {{0.12F, 0.45F, 0.36F}, 0.5F, {2, 4, 8}, 0.003F}},
    // All estimated.
    {"soil", {{0.25F, 0.55F, 0.60F}, 0.5F, {40, 52, 63}, 0.3F}},
    {"grass", {{0.25F, 0.70F, 0.90F}, 0.5F, {40, 52, 63}, 0.3F}},
    {"water", {{0.01F, 0.01F, 0.02F}, 0.5F, {35, 47, 60}, 0.3F}},
    {"foliage", {{0, 0, 0}, 1, dense_foliage_db_per_metre, 1, Falloff::foliage}},
}};
static_assert(library[air_material].name == "air");

class MaterialsPlugin final : public Plugin {
public:
    MaterialsPlugin(World& world, Fields& /*settings*/)
    {
        for (const auto& [name, material] : library) {
            if (world.define(name, material) != air_material && name == "air") {
                throw Error("another plugin defined a material before the built-in ones");
            }
        }
    }
};

} // namespace
} // namespace atrium

ATRIUM_PLUGIN(atrium::MaterialsPlugin)
