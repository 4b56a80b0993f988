#include "core/compare/variants.h"

#include "core/formats/changes/changes.h"
#include "core/formats/changes/relative.h"
#include "core/formats/overrides.h"
#include "core/model/advice.h"
#include "core/model/errors.h"
#include "core/run/preparation.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::size_t mostRuns = 100'000;

const SettingSpec* numericSetting(std::string_view key) {
    const auto spec = std::ranges::find(knownSettings(), key, &SettingSpec::name);
    const bool numeric =
        spec != knownSettings().end() &&
        (spec->kind == SettingKind::Integer || spec->kind == SettingKind::Number || spec->kind == SettingKind::Time);
    return numeric ? &*spec : nullptr;
}

bool takesRelativeValues(std::string_view key) {
    const std::string_view field = key.substr(key.rfind('.') + 1);
    if (key.starts_with("endpoints.")) {
        return formats::quantityOf(EndpointEntry(), field).has_value();
    }
    if (key.starts_with("functions.")) {
        return formats::quantityOf(FunctionEntry(), field).has_value();
    }
    const SettingSpec* setting = numericSetting(key);
    return setting != nullptr ? setting->least >= 0 : key == "load" || formats::changesCluster(key);
}

/// applyOverride() does not know the settings' defaults.
std::string absoluteValue(const Scenario& scenario, const std::string& key, const std::string& value) {
    using formats::QuantityKind;
    if (!formats::isRelative(value) || !takesRelativeValues(key)) {
        return value;
    }
    const SettingSpec* spec = numericSetting(key);
    if (spec == nullptr) {
        return key == "load" ? formats::changedBy({.value = 1}, key, value) : value;
    }
    formats::Quantity present{spec->kind == SettingKind::Time      ? QuantityKind::Time
                              : spec->kind == SettingKind::Integer ? QuantityKind::Whole
                                                                   : QuantityKind::Number};
    if (spec->given(scenario.settings) || !spec->fallback.empty()) {
        present.value = present.kind == QuantityKind::Time ? toSeconds(spec->time(scenario.settings))
                                                           : spec->number(scenario.settings);
    }
    return formats::changedBy(present, key, value);
}

} // namespace

bool startsFromToday(const Variation& variation) {
    return formats::changesCluster(variation.key) ||
           (takesRelativeValues(variation.key) && std::ranges::any_of(variation.values, formats::isRelative));
}

std::vector<std::string> valuesToTry(const Variation& variation) {
    std::vector<std::string> values = variation.values;
    if (startsFromToday(variation)) {
        std::erase(values, formats::noChange);
        values.emplace(values.begin(), formats::noChange);
    }
    return values;
}

bool isLabelOfToday(std::string_view label) {
    return label.ends_with(fmt::format("={}", formats::noChange));
}

std::vector<Variant> variantsOf(std::span<const Variation> variations) {
    std::vector<Variant> variants(1);
    for (const Variation& variation : variations) {
        if (variation.key == "strategy") {
            throw InputError("the strategy cannot be varied like a setting", "List the strategies to compare instead.");
        }
        if (variation.key == "cluster" || variation.key == "whole_log") {
            throw InputError(fmt::format("{} chooses the jobs that are read, so it cannot be varied", variation.key),
                             fmt::format("{} once for each value.", advise(Advice::SetAndCompare)));
        }
        if (std::ranges::count(variations, variation.key, &Variation::key) > 1) {
            throw InputError(fmt::format("{} is varied twice", variation.key), "Give all its values at once.");
        }
        if (variation.values.empty()) {
            throw InputError(fmt::format("{} has no values to try", variation.key), "Give some, separated by commas.");
        }
        const std::vector<std::string> values = valuesToTry(variation);
        checkRunCount(variants.size() * values.size());
        std::vector<Variant> crossed;
        for (const Variant& variant : variants) {
            for (const std::string& value : values) {
                crossed.emplace_back(variant).emplace_back(variation.key, value);
            }
        }
        variants = std::move(crossed);
    }
    return variants;
}

Scenario withVariant(Scenario scenario, const Variant& variant) {
    for (const auto& [key, value] : variant) {
        if (value != formats::noChange || !takesRelativeValues(key)) {
            applyOverride(scenario, key, absoluteValue(scenario, key, value));
        }
    }
    return scenario;
}

void checkRunCount(std::size_t count) {
    if (count > mostRuns) {
        throw InputError(fmt::format("the comparison would take more than {} runs", mostRuns),
                         "Give fewer strategies, values or seeds.");
    }
}

} // namespace signalbox
