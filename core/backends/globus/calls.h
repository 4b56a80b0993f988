#pragma once

// Requests to Globus Compute and its answers, in the forms that need no Python on this side.

#include "core/backends/globus/client.h"
#include "core/backends/job.h"
#include "core/model/endpoint.h"

#include <QJsonArray>

namespace signalbox::globus {

/// The service's limit on one submission is 10 MB. This leaves room for the request around the payloads.
inline constexpr qsizetype mostPayloadBytes = 9'000'000;
inline constexpr qsizetype mostTasksInRequest = 128;

/// The SDK's framing: the length in code points, a line break, and the buffer.
QString frame(const QString& buffer);
/// The serialised arguments of a call with these keywords.
QString payload(const QJsonObject& keywords);

/// Registers runner.py.
Request registration();
/// Without a group, the service opens one.
Request submission(const Endpoint& endpoint, const QString& function, const QJsonArray& payloads,
                   const QString& group = {});
/// In the order of the payloads.
QStringList taskIdsIn(const Reply& reply, const QString& function);
Request statusRequest(const QStringList& taskIds);
/// `detail` follows the endpoint's id in the path.
Request endpointRequest(const Endpoint& endpoint, const char* version, const char* detail);
/// A sentence for an endpoint that refuses this login.
std::string accessRemedy();

/// Names a job uniquely across runs. runner.py is given it as "mark", and returns it with the result.
QString jobKey(JobId job, const RunEnvironment& place);
/// The arguments of runner.py.
QJsonObject runArguments(const Job& job, const Endpoint& endpoint, const RunEnvironment& place);
QJsonObject stopArguments(JobId job, const Endpoint& endpoint, const RunEnvironment& place);

/// One entry of a status reply.
struct TaskStatus {
    explicit TaskStatus(const QJsonObject& record);

    /// How a task that is over ended. The attempt is left for the caller to fill in.
    [[nodiscard]] Exited toExited(Duration timeLimit) const;
    [[nodiscard]] QByteArray output(Stream stream) const;

    bool begun = false; ///< The service has such states, but endpoints seldom report them.
    bool over = false;
    bool unknown = false; ///< The service calls it failed, but has no word from a worker: it may have run.
    QJsonObject result;   ///< What runner.py returned; empty if it did not.
    std::string failure;  ///< Why it did not.
};

} // namespace signalbox::globus
