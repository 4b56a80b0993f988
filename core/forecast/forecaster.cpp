#include "core/forecast/forecaster.h"

#include "core/engine/scheduler.h"

namespace signalbox {

class Forecaster::Parts {
public:
    bool on = false;
};

Forecaster::Forecaster(const Settings& settings) : parts_(std::make_unique<Parts>()) {
    parts_->on = specs()[0].text(settings) != "off";
}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

std::vector<SettingSpec> Forecaster::specs() {
    return {
        {"eta", SettingKind::Choice, "formula", "Where ETAs come from.", {"forecast", "formula", "requested", "off"}}};
}

void Forecaster::observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
    for (std::size_t i = first, end = parts_->on ? events.size() : 0; i < end; ++i) {
        const auto* bound = std::get_if<AttemptBound>(&events[i].what);
        const TaskState* task = bound == nullptr ? nullptr : scheduler.state().tasks.find(bound->attempt.task);
        if (task != nullptr && bound->eta != never) {
            events.emplace_back(events[i].at, TaskPredicted{.task = task->task.id,
                                                            .source = EtaSource::Formula,
                                                            .onArrival = task->task.arrival == events[i].at,
                                                            .finish = {bound->eta}});
        }
    }
}

std::unique_ptr<Forecast> Forecaster::prepare(const Scheduler& /*scheduler*/) {
    return nullptr;
}

void Forecaster::publish(Forecast& /*forecast*/, Time /*now*/, std::vector<Event>& /*events*/) {}

std::function<Course()> Forecaster::whatIf(const Scheduler& scheduler, Supposition /*changes*/) const {
    return [tasks = scheduler.state().tasks.size()] { return Course{.tasks = tasks}; };
}

} // namespace signalbox
