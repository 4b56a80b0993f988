#include "core/strategy/strategies.h"

#include "app/commands.h"
#include "app/terminal.h"
#include "core/export/json_writer.h"
#include "core/run/preparation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

namespace signalbox::app {
namespace {

/// The settings that belong to no one strategy.
std::vector<SettingSpec> commonSettings() {
    std::vector<SettingSpec> specs = knownSettings();
    for (const StrategyRow& strategy : allStrategies()) {
        std::erase_if(specs, [&](const SettingSpec& spec) {
            return std::ranges::count(strategy.settings, spec.name, &SettingSpec::name) > 0;
        });
    }
    return specs;
}

void writeSettingsJson(JsonWriter& json, const std::vector<SettingSpec>& settings) {
    static constexpr std::array kinds{"integer", "number", "time", "flag", "choice", "text", "file"};
    json.key("settings").beginArray();
    for (const SettingSpec& spec : settings) {
        json.beginObject().field("name", spec.name).field("kind", kinds.at(static_cast<std::size_t>(spec.kind)));
        json.field("default", spec.fallback.empty() ? std::nullopt : std::optional(spec.fallback))
            .field("summary", spec.summary);
        json.field("choices", spec.choices).end();
    }
    json.end();
}

void writeStrategiesJson() {
    JsonWriter json(std::cout, 2);
    json.beginObject().field("schema", 1).field("default", findStrategy("").name).key("strategies").beginArray();
    for (const StrategyRow& strategy : allStrategies()) {
        json.beginObject()
            .field("name", strategy.name)
            .field("family", strategy.family)
            .field("summary", strategy.summary);
        json.field("knows_durations", strategy.knowsDurations).field("aliases", strategy.aliases);
        writeSettingsJson(json, strategy.settings);
        json.end();
    }
    writeSettingsJson(json.end(), commonSettings());
    json.end();
}

void printStrategies() {
    std::vector<std::pair<std::string, std::string>> rows;
    std::string family;
    for (const StrategyRow& strategy : allStrategies()) {
        if (std::exchange(family, strategy.family) != strategy.family) {
            rows.emplace_back(strategy.family, "");
        }
        rows.emplace_back(fmt::format("  {}{}{}", strategy.name, strategy.aliases.empty() ? "" : ", ",
                                      fmt::join(strategy.aliases, ", ")),
                          fmt::format("{}{}{}", strategy.summary,
                                      strategy.knowsDurations ? " Knows true durations." : "",
                                      &strategy == &findStrategy("") ? " The default." : ""));
    }
    printDefinitions(rows);
}

void printSettings() {
    std::vector<std::pair<std::string, std::string>> rows;
    for (const SettingSpec& spec : knownSettings()) {
        std::vector<std::string> owners;
        for (const StrategyRow& strategy : allStrategies()) {
            if (std::ranges::count(strategy.settings, spec.name, &SettingSpec::name) > 0) {
                owners.push_back(strategy.name);
            }
        }
        std::string text = spec.summary + (spec.summary.ends_with('.') ? "" : ".");
        text += spec.choices.empty() ? "" : fmt::format(" One of {}.", fmt::join(spec.choices, ", "));
        text += spec.fallback.empty() ? "" : fmt::format(" Default: {}.", spec.fallback);
        text += owners.empty() ? "" : fmt::format(" For {}.", fmt::join(owners, ", "));
        rows.emplace_back("  " + spec.name, text);
    }
    std::cout << "\nsettings, for --set NAME=VALUE\n";
    printDefinitions(rows);
}

ExitStatus listStrategies(const Arguments& arguments) {
    if (arguments.has("--json")) {
        writeStrategiesJson();
    } else {
        printStrategies();
        printSettings();
    }
    return ExitStatus::Success;
}

} // namespace

CommandSpec strategiesCommand() {
    return {"strategies",
            "List the strategies and settings",
            {Option::flag("--json", "Print the list as JSON")},
            listStrategies};
}

} // namespace signalbox::app
