// Guesses a built-in material from the words in a name.
//
// Each list holds glob patterns for one word, which may also have a plural "s". A word that is
// rarely part of an unrelated one has a star, since names are often run together: "brickwall",
// "Stahlbeton", "BIGDOOR2". A short word has none, since "cloak" is no oak. Within a table the
// first row that matches decides. English comes first in each list, and then German, French,
// Spanish, Italian and Dutch, in which many building models are written.
//
// A wrong guess is worse than none, since it overrides the object's own material. So there are no
// words such as "wall", "floor" or "panel", which could be made of anything.

#include "material_words.hpp"

#include <algorithm>
#include <array>

#include "surfaces.hpp"

namespace atrium::importers {
namespace {

/// It bounds the time that a name can take.
constexpr std::size_t max_worded_bytes = 256;

struct MaterialWords {
    std::string_view material;
    std::string_view patterns;
};

/// Pairs of words, run together, that mean something other than their first word does.
constexpr auto compound_words = std::to_array<MaterialWords>({
    {"wood_floor", "*woodfloor *woodflooring woodenfloor oakfloor timberfloor floorwood "
                   "floorboard holzboden"},
    {"double_glazing", "doubleglaz* tripleglaz* isolierglas"},
    {"plaster", "ceilingtile acoustictile drywall sheetrock"},
    {"carpet", "fiberglass fibreglass glasswool rockwool stonewool"},
    {"glass", "curtainwall"},
    {"metal", "carpaint chainlink"},
    {"stone", "sandstone cinderblock"},
});

constexpr auto substance_words = std::to_array<MaterialWords>({
    {"concrete", "*concrete* *conc cement cementitious asphalt* tarmac screed mortar precast "
                 "terrazzo *beton* *estrich zement béton ciment hormigón hormigon concreto cemento "
                 "asfalto calcestruzzo"},
    {"brick", "*brick* masonry adobe *ziegel* *mauerwerk klinker* backstein brique ladrillo "
              "mattone mattoni baksteen metselwerk"},
    {"stone", "*stone* *marble* *granit* *rock rocky rockwall rockface cobble cobbled slate basalt "
              "boulder travertine quartzite gneiss ashlar rubble cmu *marmor* *stein schiefer fels "
              "felsen pierre marbre piedra roca mármol marmol pietra marmo *steen"},
    {"plaster", "*plaster* *gypsum* *stucco* gyp gwb wallboard *putz gips* rigips plâtre platre "
                "enduit yeso intonaco cartongesso stucwerk"},
    {"glass", "*glass* glazing plexi perspex polycarbonate *glas verglasung verre vitre "
              "vitrage vidrio vetro"},
    {"wood_floor", "*parquet* *parkett* *floorboard* decking laminat dielen parket"},
    {"wood",
     "*wood* timber* lumber *plank* log oak pine birch spruce fir larch beech maple elm "
     "alder poplar hickory walnut mahogany teak cedar acacia bamboo veneer mdf osb "
     "chipboard particleboard hardboard bark wicker rattan *holz* kiefer eiche buche fichte "
     "birke ahorn lärche nussbaum nußbaum bois chêne madera roble legno hout"},
    {"metal", "*metal* *metl *steel* iron castiron alumin* alu copper brass bronze chrome chromium "
              "zinc tin nickel titanium pewter stainless galvanized galvanised *stahl* eisen "
              "*blech chrom kupfer messing zink métal acier inox cuivre acero hierro acciaio ferro "
              "staal"},
    {"tile", "*ceramic* tile tiled floortile walltile rooftile porcelain terracotta mosaic "
             "linoleum lino *fliese* keramik* kachel porzellan carrelage céramique azulejo baldosa "
             "cerámica piastrella piastrelle tegel"},
    {"carpet", "*carpet* rug wool woolen woollen felt fur foam *teppich* filz moquette tapis "
               "alfombra moqueta tappeto tapijt"},
    {"curtain", "*curtain* drape drapery fabric cloth textile velvet velour linen cotton silk "
                "denim burlap hessian canvas tarp tarpaulin tapestry *leather suede "
                "upholstery *vorhang gardine stoff *leder tissu rideau cuir cortina cuero tessuto"},
    {"soil", "soil topsoil dirt earth mud muddy sand sandy gravel pebble mulch peat snow erde "
             "erdreich kies lehm terre gravier tierra grava sabbia zand"},
    {"grass", "*grass* lawn turf moss meadow leaves hedge ivy hay straw thatch rasen gras wiese "
              "herbe gazon césped cesped hierba erba"},
    {"water", "water* *water *wasser* eau agua acqua"},
});

constexpr auto thing_words = std::to_array<MaterialWords>({
    {"concrete", "pavement sidewalk curb kerb road"},
    {"stone", "cliff cave"},
    {"plaster", "paint wallpaper anstrich tapete peinture pintura"},
    {"glass", "window* *window mirror skylight *fenster spiegel fenêtre fenetre miroir ventana "
              "finestra"},
    {"metal", "rust rusty *pipe duct vent grate grating grille girder rebar radiator locker fridge "
              "refrigerator elevator"},
    {"wood", "*door doorframe crate* pallet barrel furniture table desk shelf shelves bookshelf "
             "bookcase cabinet cupboard wardrobe dresser bench skirting baseboard tür tuer möbel "
             "tisch schrank porte puerta deur"},
    {"tile", "toilet washbasin bathtub"},
    {"carpet", "sofa couch armchair cushion pillow mattress bedding blanket duvet towel "
               "polster kissen"},
    {"curtain", "banner awning"},
    {"water", "ocean lake pond puddle"},
});

/// Words that a pattern above would take for another.
constexpr std::string_view misleading_words =
    "indoor outdoor hollywood woodland metalness nonmetal* *shamrock frock "
    "einstein frankenstein watermark* watermelon waterproof* watertight underwater grasshopper "
    "plankton bagpipe";

std::string_view material_of_word(std::string_view word, std::span<const MaterialWords> table)
{
    const auto is_among = [word](std::string_view patterns) {
        return matches_any(patterns, word) ||
               (word.ends_with('s') && matches_any(patterns, word.substr(0, word.size() - 1)));
    };
    const auto found = std::ranges::find_if(table, is_among, &MaterialWords::patterns);
    return found == table.end() || is_among(misleading_words) ? std::string_view()
                                                              : found->material;
}

} // namespace

std::vector<std::string> words_of(std::string_view name)
{
    enum class Letter : std::uint8_t { none, lower, upper };
    name = name.substr(0, max_worded_bytes);
    std::vector<std::string> words;
    Letter previous = Letter::none;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const int byte = static_cast<unsigned char>(name[at]);
        const auto is_within = [byte](int low, int high) { return byte >= low && byte <= high; };
        // The Latin letters with accents take two bytes.
        const bool has_accent = is_within(0xC3, 0xC5);
        const std::string_view text = name.substr(at, has_accent ? 2 : 1);
        at += text.size() - 1;
        if (!has_accent && !is_within('a', 'z') && !is_within('A', 'Z')) {
            previous = Letter::none;
            continue;
        }
        const std::string lower = lower_case(text);
        const Letter letter = lower == text ? Letter::lower : Letter::upper;
        if (previous == Letter::none || (previous == Letter::lower && letter == Letter::upper)) {
            words.emplace_back();
        }
        words.back() += lower;
        previous = letter;
    }
    return words;
}

std::string_view material_of_words(std::span<const std::string> words, WordKind kind)
{
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::string_view material;
        if (kind == WordKind::thing) {
            material = material_of_word(words[i], thing_words);
        } else {
            const std::string pair = words[i] + (i + 1 < words.size() ? words[i + 1] : "");
            for (const std::string_view candidate : {material_of_word(pair, compound_words),
                                                     material_of_word(words[i], compound_words),
                                                     material_of_word(words[i], substance_words)}) {
                material = material.empty() ? candidate : material;
            }
        }
        if (!material.empty()) {
            return material;
        }
    }
    return {};
}

} // namespace atrium::importers
