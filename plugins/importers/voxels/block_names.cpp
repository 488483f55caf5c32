#include "block_names.hpp"

namespace atrium::importers {
namespace {

constexpr std::string_view kinds_of_air = "air cave_air void_air structure_void";

/// Plants, lights, fittings, liquids and whatever else is too slight to stop a ray or a sound.
constexpr std::string_view not_solid =
    "water lava bubble_column fire soul_fire light cobweb nether_portal end_portal end_gateway "
    "moving_piston powder_snow "
    "torch *_torch lantern soul_lantern *copper_lantern candle *_candle *_rod campfire "
    "soul_campfire "
    "*sign *_banner *_button *_pressure_plate lever rail *_rail redstone_wire repeater comparator "
    "tripwire tripwire_hook ladder scaffolding chain *_chain *_fence_gate fence_gate bell "
    "brewing_stand flower_pot potted_* *_skull creeper_*head dragon_*head piglin_*head "
    "player_*head zombie_*head cake *_cake conduit turtle_egg frogspawn "
    "grass *short_grass tall_grass *_dry_grass fern large_fern bush *_bush *sapling *_propagule "
    "*seagrass kelp kelp_plant sea_pickle lily_pad vine *_vines *_vines_plant glow_lichen "
    "sculk_vein *hanging_moss hanging_roots crimson_roots warped_roots nether_sprouts *_fungus "
    "*_mushroom *dripleaf *dripleaf_stem spore_blossom *azalea bamboo sugar_cane cocoa "
    "leaf_litter *_petals resin_clump *_coral *_coral_fan *_coral_wall_fan *_amethyst_bud "
    "amethyst_cluster pointed_dripstone "
    "wheat carrots potatoes beetroots nether_wart *melon_stem *pumpkin_stem *_crop pitcher_plant "
    "dandelion poppy *_orchid allium azure_bluet *_tulip *_daisy *flower wildflowers "
    "lily_of_the_valley *_rose lilac peony *eyeblossom";

struct BlockMaterial {
    std::string_view material;
    std::string_view patterns;
};

/// The materials of blocks whose names suggest none, or the wrong one. The first match decides.
constexpr auto block_materials = std::to_array<BlockMaterial>({
    {"grass", "*_leaves hay_block *wart_block *_nylium mycelium cactus dried_kelp_block"},
    {"soil", "*_concrete_powder podzol farmland clay snow snow_block"},
    {"stone", "*_ore *deepslate* *diorite* *andesite* *tuff* *quartz* *prismarine* *purpur* "
              "*obsidian calcite bedrock netherrack magma_block *furnace smoker dispenser dropper "
              "observer *piston* enchanting_table"},
    {"brick", "mud_brick*"},
    {"glass", "ice *_ice sea_lantern redstone_lamp beacon"},
    {"carpet", "*_bed *sponge"},
    {"wood", "jungle_* mangrove_* cherry_* crimson_* warped_* stripped_* *shelf chest "
             "trapped_chest barrel *_table loom lectern composter note_block jukebox beehive"},
    {"metal", "*anvil *cauldron hopper spawner gold_block netherite_block"},
});

} // namespace

std::optional<Block> BlockNames::block_for(std::string_view state)
{
    const std::string whole = lower_case(state);
    const std::string full_name = whole.substr(0, whole.find('['));
    const std::size_t colon = full_name.find(':');
    const std::string name = full_name.substr(colon == std::string::npos ? 0 : colon + 1);
    const std::string properties = whole.substr(full_name.size());
    if (matches_any(kinds_of_air, name)) {
        return std::nullopt;
    }
    // The pattern "oak*" is meant for the planks and not for the sapling, so only a rule without
    // wildcards can make such a block solid.
    const bool solid = !matches_any(not_solid, name);
    const SurfaceRules::Rule* rule = surfaces_->rule_for(
        std::array{name, colon == std::string::npos ? "minecraft:" + name : full_name,
                   name + properties, whole},
        solid ? SurfaceRules::Patterns::all : SurfaceRules::Patterns::literal);
    if (rule != nullptr ? !rule->material : !solid) {
        return std::nullopt;
    }
    return Block{rule != nullptr ? *rule->material : default_material(name),
                 block_pieces(name, properties)};
}

MaterialId BlockNames::default_material(const std::string& name)
{
    const auto [entry, added] = materials_.try_emplace(name);
    if (added) {
        std::optional<MaterialId> material = surfaces_->material_named(name);
        for (const BlockMaterial& usual : block_materials) {
            if (!material && matches_any(usual.patterns, name)) {
                material = surfaces_->material_named(usual.material);
            }
        }
        entry->second = material ? *material : surfaces_->guess(name);
    }
    return entry->second;
}

} // namespace atrium::importers
