#include "ui/figures/tables/parameter_columns.h"

#include "core/model/quantities.h"
#include "ui/figures/tables/table_specs.h"

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

/// The inspector lists those beyond it.
constexpr std::size_t mostParameterColumns = 24;

struct FoundParameter {
    std::string name;
    bool numeric = true; ///< All its values are numbers.
};

std::vector<FoundParameter> parametersFrom(const Snapshot& run, std::size_t first, const std::atomic<bool>& cancelled) {
    std::vector<FoundParameter> found;
    for (std::size_t index = first; index < run.tasks.size() && !cancelled; ++index) {
        const Task task = run.inputs.task(TaskId(index));
        for (const auto& [name, value] : task.details().parameters) {
            const bool numeric = parseNumber(value).has_value();
            if (const auto known = std::ranges::find(found, name, &FoundParameter::name); known != found.end()) {
                known->numeric = known->numeric && numeric;
            } else if (found.size() < mostParameterColumns) {
                found.push_back({name, numeric});
            }
        }
    }
    return found;
}

RecordColumn columnFor(const FoundParameter& parameter) {
    const auto valueOf = [name = parameter.name](const Snapshot& run, std::size_t index) {
        const Task task = run.inputs.task(TaskId(index));
        const Parameters& all = task.details().parameters;
        const auto own = std::ranges::find(all, name, &Parameters::value_type::first);
        return own == all.end() ? std::string() : own->second;
    };
    RecordColumn column{.title = fmt::format("{{{}}}", parameter.name),
                        .width = parameter.numeric ? 3 : 14,
                        .numeric = parameter.numeric,
                        .text = [valueOf](const Snapshot& run, std::size_t task) { return qs(valueOf(run, task)); },
                        .key = {.text = valueOf},
                        .tip = "A parameter of the sweep",
                        .dropOrder = 2,
                        .cuts = !parameter.numeric};
    if (parameter.numeric) {
        column.key.number = [valueOf](const Snapshot& run, std::size_t task) {
            return parseNumber(valueOf(run, task)).value_or(noValue);
        };
    }
    return column;
}

} // namespace

void ParameterColumns::present(const SnapshotPtr& run) {
    latest_ = run;
    if (finding_.busy() || run->tasks.size() <= tasksSeen_) {
        return;
    }
    const std::size_t first = std::exchange(tasksSeen_, run->tasks.size());
    finding_.start([run, first](Job::Control& control) { return parametersFrom(*run, first, control.cancelled); },
                   [this](const std::vector<FoundParameter>& found) {
                       for (const FoundParameter& parameter : found) {
                           if (names_.size() < mostParameterColumns &&
                               std::ranges::count(names_, parameter.name) == 0) {
                               names_.push_back(parameter.name);
                               table_.addRunColumn(columnFor(parameter));
                           }
                       }
                       present(latest_);
                   });
}

void ParameterColumns::reset() {
    finding_.cancel();
    latest_.reset();
    tasksSeen_ = 0;
    names_.clear();
}

} // namespace signalbox::ui
