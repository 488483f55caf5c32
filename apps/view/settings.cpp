#include "settings.hpp"

#include <variant>

#include <atrium/error.hpp>
#include <commands/render.hpp>

#include "editable_scene.hpp"

namespace atrium::view {
namespace {

struct Setting {
    std::string_view name;
    std::variant<bool Preferences::*, float Preferences::*, std::string Preferences::*,
                 Colouring Preferences::*>
        member;
    Range range{};
};

constexpr auto named_settings = std::to_array<Setting>({
    {"acoustics", &Preferences::acoustics},
    {"plan", &Preferences::plan},
    {"plan_metres", &Preferences::plan_metres, {least_plan_metres, most_plan_metres}},
    {"fly", &Preferences::fly},
    {"speed", &Preferences::speed, {least_speed, most_speed}},
    {"fov", &Preferences::fov, {10, 140}},
    {"colour", &Preferences::colouring},
    {"shadows", &Preferences::shadows},
    {"reflections", &Preferences::reflections},
    {"occlusion", &Preferences::occlusion},
    {"grid", &Preferences::grid},
    {"adaptive", &Preferences::adaptive},
    {"resolution", &Preferences::resolution, {0.1, 1}},
    {"cells", &Preferences::cells},
    {"mark_walls", &Preferences::marks_walls},
    {"material", &Preferences::material},
    {"sound", &Preferences::sound},
    {"field", &Preferences::field},
    {"brush", &Preferences::brush, {0.1, 1000}},
    {"strength", &Preferences::strength, {0, 1}},
});

struct Shown {
    Value operator()(bool truth) const { return truth; }
    Value operator()(float number) const { return rounded(number); }
    Value operator()(const std::string& text) const { return text; }
    Value operator()(Colouring colouring) const
    {
        return cli::colouring_names.at(static_cast<std::size_t>(colouring));
    }
};

struct Reader {
    void operator()(bool& truth) const { truth = value().boolean(); }
    void operator()(float& number) const
    {
        number = static_cast<float>(value().number(setting.range));
    }
    void operator()(std::string& words) const { words = text; }
    void operator()(Colouring& colouring) const
    {
        const auto& [a, b, c, d] = cli::colouring_names;
        colouring = static_cast<Colouring>(value().choice({a, b, c, d}));
    }

    [[nodiscard]] Value value() const { return Value::parse(text, std::string(setting.name)); }

    const Setting& setting;
    const std::string& text;
};

} // namespace

Value list_settings(const Preferences& preferences)
{
    Value map = Value::map();
    for (const Setting& setting : named_settings) {
        map.set(setting.name, std::visit([&](auto member) { return Shown()(preferences.*member); },
                                         setting.member));
    }
    return map;
}

void change_setting(Preferences& preferences, const std::string& name, const std::string& text)
{
    const auto* found = std::ranges::find(named_settings, name, &Setting::name);
    if (found == named_settings.end()) {
        std::vector<std::string> names;
        std::ranges::transform(named_settings, std::back_inserter(names),
                               [](const Setting& each) { return std::string(each.name); });
        throw Error(unknown_name("setting", name, names));
    }
    std::visit([&](auto member) { Reader{*found, text}(preferences.*member); }, found->member);
}

} // namespace atrium::view
