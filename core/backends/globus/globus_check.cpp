#include "core/backends/files/locations.h"
#include "core/backends/globus/globus_backend.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <QThread>
#include <QUuid>
#include <QVersionNumber>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// With only one retry, since the user is waiting.
globus::Reply askBriefly(globus::Client& client, globus::Request request) {
    request.retries = 1;
    return client.await(std::move(request));
}

std::string remedyFor(const globus::Reply& reply) {
    if (reply.tokenExpired) {
        return "Set a new one.";
    }
    if (reply.transient) {
        return "Check the network, and try again.";
    }
    if (reply.status == 0) {
        return "Check GLOBUS_COMPUTE_CLIENT_ID and GLOBUS_COMPUTE_CLIENT_SECRET.";
    }
    return reply.status == 400 || reply.status == 422 ? "Check `user_endpoint_config` against the endpoint's template."
                                                      : "Check `id`. " + globus::accessRemedy();
}

/// Lists a folder, or its parent if the first task has yet to make it. False if no transfer could succeed.
bool tryCollection(globus::Client& client, const globus::Collection& collection, const std::filesystem::path& folder,
                   EndpointCheck& check) {
    const auto warn = [&](std::string_view why, std::string_view remedy) {
        check.warnings.push_back(fmt::format("{} cannot be listed in the collection {} ({}), so files may not move. {}",
                                             folder.string(), collection.id.toStdString(), why, remedy));
    };
    globus::Reply reply;
    const auto missing = [&] { return reply.code() == u"ClientError.NotFound"; };
    try {
        reply = askBriefly(client, collection.listing(folder));
        if (missing() && collection.pathOf(folder) != u"/") {
            reply = askBriefly(client, collection.listing((folder / "").parent_path().parent_path()));
        }
    } catch (const EnvironmentError& error) {
        warn(error.what(), "Work in a folder below it, and write both paths in the same way.");
        return false;
    }
    if (missing()) {
        warn(reply.error, fmt::format("If the collection shows only a part of its machine, give that folder as {}.",
                                      collection.rootSetting));
    } else if (!reply.ok()) {
        warn(reply.error, reply.transient ? remedyFor(reply) : "Check the collection, and that this login may use it.");
    }
    return reply.ok() || reply.transient || missing() || reply.code().startsWith(u"ExternalError");
}

void checkFiles(globus::Client& client, const Endpoint& endpoint, const std::filesystem::path& startFolder,
                EndpointCheck& check) {
    if (endpoint.access.field("collection").empty()) {
        check.discovered.takesFiles = false;
        check.warnings.emplace_back("It has no `collection`, so no files can be staged or fetched.");
    } else if (!tryCollection(client, globus::Collection::of(endpoint), workFolder(endpoint, startFolder), check)) {
        check.discovered.takesFiles = false;
    } else if (const globus::Collection here = globus::Collection::ofThisComputer(); !here.id.isEmpty()) {
        tryCollection(client, here, startFolder, check);
    }
}

void trySetup(globus::Client& client, const Endpoint& endpoint, const RunEnvironment& place, EndpointCheck& check) {
    constexpr std::chrono::seconds timeLimit(20);
    const Job job{.task = {.timeLimit = timeLimit},
                  .script = scriptFor(endpoint.access.shell, endpoint.access.setup, ""),
                  .env = endpoint.access.env};
    globus::Reply reply = askBriefly(client, globus::registration());
    const QString function = reply.body.value(u"function_uuid").toString();
    if (reply.ok()) {
        const QString payload = globus::payload(globus::runArguments(job, endpoint, place));
        reply = askBriefly(client, globus::submission(endpoint, function, {payload}));
    }
    if (!reply.ok()) {
        check.problems.push_back(fmt::format("The endpoint takes no task ({}). {}", reply.error, remedyFor(reply)));
        return;
    }
    const QStringList ids = globus::taskIdsIn(reply, function);
    for (const QDeadlineTimer deadline(timeLimit); !deadline.hasExpired();) {
        QThread::sleep(1);
        const QJsonValue results = askBriefly(client, globus::statusRequest(ids)).body.value(u"results");
        if (const globus::TaskStatus status(results[ids.value(0)].toObject()); status.over) {
            if (const Exited how = status.toExited(timeLimit); how.exit != Exit::Succeeded) {
                check.problems.push_back(
                    fmt::format("A trial of `setup` in {} fails ({}). Check `setup` and `workdir`.",
                                workFolder(endpoint, place.startFolder), how.message));
            }
            return;
        }
    }
    check.warnings.emplace_back("No worker took a trial task in time, so `setup` and `workdir` are untried.");
}

} // namespace

EndpointCheck checkGlobusEndpoint(const Endpoint& endpoint, const std::filesystem::path& startFolder,
                                  const RunInputs* /*work*/) {
    EndpointCheck check{.discovered = endpoint};
    if (QUuid::fromString(QString::fromStdString(endpoint.access.field("id"))).isNull()) {
        check.problems.emplace_back("`id` is not a UUID. Give the one that `globus-compute-endpoint list` shows.");
    }
    if (std::string why = globus::whyNoLogin(globus::Api::Compute); !why.empty()) {
        check.problems.push_back(std::move(why));
    }
    if (!check.problems.empty()) {
        return check;
    }
    globus::Client client;
    const globus::Reply status = askBriefly(client, globus::endpointRequest(endpoint, "v2", "/status"));
    if (!status.ok() || status.body[u"status"].toString() != u"online") {
        check.problems.push_back(
            status.ok() ? "The endpoint is offline. Start it with `globus-compute-endpoint start`."
                        : fmt::format("Cannot use Globus Compute ({}). {}", status.error, remedyFor(status)));
        return check;
    }
    const globus::Reply about = askBriefly(client, globus::endpointRequest(endpoint, "v2", ""));
    const QVersionNumber version = QVersionNumber::fromString(about.body[u"endpoint_version"].toString());
    if (!version.isNull() && version < QVersionNumber(3, 6)) {
        check.problems.push_back(
            fmt::format("The endpoint is of version {}, which cannot return JSON. Upgrade it to 3.6 "
                        "or later.",
                        version.toString().toStdString()));
    }
    const globus::Reply allowed = askBriefly(client, globus::endpointRequest(endpoint, "v3", "/allowed_functions"));
    if (allowed.body[u"restricted"].toBool()) {
        check.problems.emplace_back("The endpoint runs only listed functions, and Signalbox registers its own for each "
                                    "run. Use an endpoint without `allowed_functions`.");
    }
    const QJsonValue details = status.body[u"details"];
    const int workers = details[u"total_workers"].toInt();
    if (!endpoint.cpusGiven && workers > 0 && endpoint.nodes == 1) {
        check.discovered.perNode.cpus = Cpus::of(workers);
    } else if (!endpoint.cpusGiven) {
        check.warnings.push_back(fmt::format(
            "{}Each node will run one task at a time. Give `cpus`, the number of tasks that it can run at once.",
            workers > 0 ? "" : "It reports no workers, which is usual from version 4 on. "));
    }
    if (needsStaging(endpoint, startFolder)) {
        checkFiles(client, endpoint, startFolder, check);
    }
    if (check.problems.empty() && details[u"idle_workers"].toInt() > 0) {
        trySetup(client, endpoint, {.token = posix::randomToken(), .startFolder = startFolder}, check);
    } else if (!endpoint.access.setup.empty()) {
        check.warnings.emplace_back("No worker is idle, so `setup` is untried.");
    }
    check.summary = fmt::format("online, {}", workers > 0 ? fmt::format("{} workers", workers) : "workers unknown");
    return check;
}

} // namespace signalbox
