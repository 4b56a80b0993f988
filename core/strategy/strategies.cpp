#include "core/strategy/strategies.h"

#include "core/model/errors.h"
#include "core/strategy/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace signalbox {

const std::vector<StrategyRow>& allStrategies() {
    static const std::vector<StrategyRow> all = [] {
        std::vector<StrategyRow> rows;
        for (const auto family : {deltaRows, batchRows, farMemoryRows, elasticRows, gpuBaselineRows, muriRows}) {
            std::ranges::move(family(), std::back_inserter(rows));
        }
        rows.push_back(autoRow());
        return rows;
    }();
    return all;
}

const StrategyRow& findStrategy(std::string_view name) {
    std::string wanted(name.empty() ? "auto" : name);
    std::ranges::transform(wanted, wanted.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    std::vector<std::string> names;
    for (const StrategyRow& row : allStrategies()) {
        if (row.name == wanted || std::ranges::count(row.aliases, wanted) > 0) {
            return row;
        }
        names.push_back(row.name);
    }
    throw InputError(fmt::format("there is no strategy named '{}'", name), suggestNames(wanted, names));
}

} // namespace signalbox
