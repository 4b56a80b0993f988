#pragma once

// The control socket's requests: a line of JSON each. docs/control-socket.md is their reference.

#include "core/formats/submission.h"
#include "core/live/control/task_finder.h"
#include "core/live/live_record.h"
#include "core/model/errors.h"
#include "core/run/run_handle.h"

#include <QJsonObject>

namespace signalbox {

inline constexpr int controlVersion = 1;
inline constexpr std::size_t longestControlLine = std::size_t{256} << 20U;

namespace control {

struct Steer {
    std::vector<RunRequest> requests;
    std::vector<std::string> warnings; ///< From reading a submission.
};
struct Status {
    std::vector<TaskId> tasks; ///< Those to describe one by one.
};
/// The run no longer stays open.
struct Close {};
struct WhatIf {
    std::vector<RunRequest> changes;
};
struct RefreshOutput {
    AttemptId attempt;
};
/// The connection becomes a stream of starts and ends.
struct Subscribe {
    bool results = false; ///< Ends come with what pickled calls returned or raised.
};
/// Cancels those that no endpoint has been sent.
struct Withdraw {
    std::vector<TaskId> tasks;
};

} // namespace control

using ControlCall = std::variant<control::Steer, control::Status, control::Close, control::WhatIf,
                                 control::RefreshOutput, control::Subscribe, control::Withdraw>;

/// The refusal of a request that means nothing to a live run.
InputError onlySimulated();

using IncompleteTasks = decltype(SubmissionTarget::incomplete);

/// The request on a line. Throws InputError unless it is an object of this version.
QJsonObject parseControlLine(const QByteArray& line);

/// Every id in the result is one of `inputs`. Throws InputError.
ControlCall parseControlCall(const QByteArray& line, const RunInputs& inputs, TaskFinder& finder,
                             IncompleteTasks incomplete = {});

/// The JSON that parseControlCall() reads as this request. Throws InputError for one that only a simulation takes.
QJsonObject controlObject(const RunRequest& request, const RunInputs& inputs);

// What `status` says of any run, and of any task. A live run and a watch each add to them.
QJsonObject runObject(const Snapshot& snapshot, RunState state, RunNumber run);
QJsonObject taskObject(const Snapshot& snapshot, TaskId id);

/// A live run's answer to `status`.
QJsonObject statusObject(const Snapshot& snapshot, RunState state, const LiveRecord& record,
                         std::span<const TaskId> tasks);

QJsonObject whatIfObject(const WhatIfAnswer& answer);
WhatIfAnswer whatIfFrom(const QJsonObject& object);

} // namespace signalbox
