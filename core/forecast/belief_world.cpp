#include "core/forecast/belief_world.h"

#include "core/strategy/batch_forecast.h"

namespace signalbox {

std::optional<double> believedStepSeconds(const Models& models, FunctionId function, int servers, int workers) {
    const SpeedModel& speed = models.training().speed(function);
    if (speed.points().empty()) {
        return std::nullopt;
    }
    return speed.measured({servers, workers}).value_or(speed.curve().seconds(servers, workers));
}

Work BeliefWorld::work(const Launch& launch) const {
    const Expectation& expected = expectations_.at(launch.task.id);
    double seconds = expected.seconds;
    if (const GroupId group = catalog()[launch.endpoint].groupId; expected.group && expected.group != group) {
        seconds *= state_.models->runTimes().timeRatio(launch.task, group, expected.group, *state_.models);
    }
    return {.alone = fromSeconds(seconds), .ignoresLimit = true};
}

double BeliefWorld::stepSeconds(FunctionId function, int servers, int workers) const {
    return believedStepSeconds(*state_.models, function, servers, workers).value_or(1);
}

double BeliefWorld::steps(const Task& task) const {
    const Function& function = state_.functionOf(task);
    return expectations_.at(task.id).seconds /
           (function.training ? stepSeconds(task.function, 1, 1) : secondsPerStep(stagesOf(task, function)));
}

Duration BeliefWorld::latencyOf(const Task& task, EndpointId endpoint, Time sent) const {
    return latencyFor(state_, task, endpoint, sent);
}

std::optional<Duration> BeliefWorld::importTime(EndpointId endpoint, const std::string& package) const {
    return state_.models->importTime(package, catalog()[endpoint].groupId);
}

Duration BeliefWorld::transferTime(const StageFiles& stage) const {
    return state_.models->transferTime(stage.from, catalog()[stage.endpoint].siteId, totalSize(stage.files));
}

} // namespace signalbox
