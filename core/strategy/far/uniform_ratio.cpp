#include "core/strategy/far/uniform_ratio.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {

const SettingSpec& uniformRatioSetting() {
    static const SettingSpec spec =
        captioned({"Least local share"},
                  {"uniform_ratio",
                   SettingKind::Number,
                   "",
                   "The least fraction of a task's memory that stays local; by default the largest min_ratio.",
                   {},
                   0.01,
                   1});
    return spec;
}

std::string uniformRatioWarning(const StrategyRow& strategy, const Settings& settings, const Catalog& catalog,
                                bool live) {
    constexpr std::size_t mostNamed = 6;
    if (!uniformRatioSetting().given(settings) ||
        std::ranges::count(strategy.settings, uniformRatioSetting().name, &SettingSpec::name) == 0) {
        return {};
    }
    const double ratio = uniformRatioSetting().number(settings);
    std::vector<std::string> squeezed;
    double largest = 0;
    for (const Function& function : catalog.functions()) {
        if (function.far && function.far->minRatio > ratio) {
            squeezed.push_back(fmt::format("{} ({})", function.name, function.far->minRatio));
            largest = std::max(largest, function.far->minRatio);
        }
    }
    if (squeezed.empty()) {
        return {};
    }
    if (const std::size_t count = squeezed.size(); count > mostNamed) {
        squeezed.resize(mostNamed);
        squeezed.push_back(fmt::format("and {} more", count - mostNamed));
    }
    return fmt::format("uniform_ratio {} is below the minimum ratio (min_ratio) of {}. {} Raise it to {}.", ratio,
                       fmt::join(squeezed, ", "),
                       !live ? "A task that is squeezed below its minimum is simulated as no slower than at it, so the "
                               "results may be too good."
                             : "A task that is squeezed below its minimum may thrash or be killed.",
                       largest);
}

} // namespace signalbox
