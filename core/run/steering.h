#pragma once

// What an operator's requests mean to a scheduler, whether its clock is virtual or real.

#include "core/forecast/forecaster.h"
#include "core/run/run_handle.h"

namespace signalbox {

class Driver;

/// Carries out CancelTask, RetryTask, SetBlocked, SetService or ChangeStrategy, and returns false for any other kind.
/// `settings` are those in force, which ChangeStrategy updates. Throws InputError, having changed nothing, if refused.
bool steer(Driver& driver, Settings& settings, const RunRequest& request);

/// Throws InputError unless the run has the endpoint.
void checkEndpoint(const RunInputs& inputs, EndpointId endpoint);

/// The same tasks with their arrivals counted from `now`.
AddedTasks arrivingAt(Time now, const AddedTasks& added);

/// See Forecaster::whatIf.
using OutcomeMaker = std::function<std::function<WhatIfOutcome()>(WhatIfChanges)>;

/// Copies what it needs now; the result may be called once, later, on any thread. Throws InputError for a change that
/// would be refused.
std::function<WhatIfAnswer()> askWhatIf(const RunInputs& inputs, const Settings& settings, Time now,
                                        std::span<const RunRequest> changes, const OutcomeMaker& makeOutcome);

} // namespace signalbox
