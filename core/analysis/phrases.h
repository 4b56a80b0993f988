#pragma once

// Parts that explanations and log lines share. Each accepts an empty or unknown id.

#include "core/analysis/sentences.h"

namespace signalbox::phrase {

/// "1 job", "1,007 jobs".
std::string count(std::size_t count, std::string_view noun);
/// "task 12".
std::string task(const RunInputs& inputs, TaskId id);
std::string endpoint(const RunInputs& inputs, EndpointId id);
/// "CPUs", "memory".
std::string_view resource(Resource resource);
/// "2 GPUs", "4 GiB of memory".
std::string amount(const Resources& resources, Resource resource);
/// What an attempt did, as a predicate: "ran out of memory".
std::string exit(Exit exit, std::optional<int> code);
/// "reached its time limit".
std::string_view pilotEnd(PilotEnd end);
/// Completes "It went there because ...".
std::string rule(const RunInputs& inputs, const Choice& choice);
/// What a waiting task is told, from the reason alone. `until` is the reason's time as text; it may be left out.
WaitExplanation wait(const RunInputs& inputs, TaskId id, const WaitReason& reason, std::string_view until = {});
/// A sentence on how a log says that a job ended; empty if it succeeded, or the log does not say.
std::string recordedEnd(const Recording& recording);
/// A sentence on a job in a batch system's queue.
std::string pending(BatchJobId job, std::string_view reason);

} // namespace signalbox::phrase
