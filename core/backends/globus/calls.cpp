#include "core/backends/globus/calls.h"

#include "core/backends/byte_strings.h"
#include "core/backends/files/locations.h"
#include "core/backends/globus/limits.h"
#include "core/backends/scripts/exits.h"
#include "core/model/quantities.h"

#include <QJsonDocument>
#include <QSysInfo>
#include <QUrl>

#include <fmt/format.h>

namespace signalbox::globus {
namespace {

constexpr const char* runnerSource =
#include "core/backends/globus/runner.py.inc"
    ;

// The versions of the SDK whose forms these are, and of a Python that runs runner.py.
constexpr const char* sdkVersion = "4.15.0";
constexpr const char* pythonVersion = "3.11.2";

/// What an endpoint's template may ask about whoever submits. One that does fails to render without it.
QJsonObject userRuntime() {
    const QString machine = QSysInfo::currentCpuArchitecture().replace("arm64", "aarch64");
    const QJsonObject python{{"version", pythonVersion},
                             {"version_tuple", QJsonArray{3, 11, 2}},
                             {"version_info", QJsonArray{3, 11, 2, "final", 0}},
                             {"implementation", "CPython"},
                             {"compiler", ""}};
    const QJsonObject platform{{"architecture", QJsonArray{QString::number(QSysInfo::WordSize) + "bit", "ELF"}},
                               {"machine", machine},
                               {"node", QSysInfo::machineHostName()},
                               {"platform", QString("Linux-" + QSysInfo::kernelVersion() + '-' + machine)},
                               {"processor", machine},
                               {"release", QSysInfo::kernelVersion()}};
    return {{"globus_compute_sdk_version", sdkVersion},
            {"globus_sdk_version", "4.9.0"},
            {"python_version", pythonVersion},
            {"python", python},
            {"platform", platform}};
}

} // namespace

QString frame(const QString& buffer) {
    return QString::number(buffer.toUcs4().size()) + '\n' + buffer;
}

QString payload(const QJsonObject& keywords) {
    return frame("11\n[]") + frame("11\n" + QString::fromUtf8(QJsonDocument(keywords).toJson(QJsonDocument::Compact)));
}

Request registration() {
    const QJsonObject meta{{"python_version", pythonVersion}, {"sdk_version", sdkVersion}, {"serde_identifier", "st"}};
    return {.path = "/v3/functions",
            .body = QJsonObject{{"function_name", "signalbox_run"},
                                {"function_code", frame(QString("st\nsignalbox_run:") + runnerSource)},
                                {"meta", meta}}};
}

Request submission(const Endpoint& endpoint, const QString& function, const QJsonArray& payloads,
                   const QString& group) {
    Request request = endpointRequest(endpoint, "v3", "/submit");
    request.body = {{"tasks", QJsonObject{{function, payloads}}},
                    {"result_serializers", QJsonArray{"globus_compute_sdk.serialize.concretes.JSONData"}},
                    {"user_runtime", userRuntime()}};
    // On every submission, since each configuration has workers of its own.
    if (const std::string& config = endpoint.access.field("user_endpoint_config"); !config.empty()) {
        request.body->insert("user_endpoint_config",
                             QJsonDocument::fromJson(QByteArray::fromStdString(config)).object());
    }
    if (!group.isEmpty()) {
        request.body->insert("task_group_id", group);
    }
    request.once = true;
    return request;
}

QStringList taskIdsIn(const Reply& reply, const QString& function) {
    return reply.body[u"tasks"][function].toVariant().toStringList();
}

Request statusRequest(const QStringList& taskIds) {
    return {.path = "/v2/batch_status", .body = QJsonObject{{"task_ids", QJsonArray::fromStringList(taskIds)}}};
}

Request endpointRequest(const Endpoint& endpoint, const char* version, const char* detail) {
    const QString id = QUrl::toPercentEncoding(QString::fromStdString(endpoint.access.field("id")));
    return {.path = '/' + QString(version) + "/endpoints/" + id + detail};
}

std::string accessRemedy() {
    return hasUserToken(Api::Compute)
               ? "A personal endpoint takes only its owner's tasks: give a token of the user who started it."
               : "A personal endpoint takes only its owner's tasks: start it with the same GLOBUS_COMPUTE_CLIENT_ID "
                 "and GLOBUS_COMPUTE_CLIENT_SECRET, or set SIGNALBOX_GLOBUS_COMPUTE_TOKEN to your own access token.";
}

QString jobKey(JobId job, const RunEnvironment& place) {
    return QString::fromStdString(fmt::format("{}-{}", place.token, job.name()));
}

QJsonObject runArguments(const Job& job, const Endpoint& endpoint, const RunEnvironment& place) {
    QJsonObject env;
    for (const auto& [name, value] : job.env) {
        env[decodeBytes(name)] = decodeBytes(value);
    }
    QJsonArray outputs;
    std::ranges::transform(job.outputs, std::back_inserter(outputs), decodeBytes);
    return {{"mark", jobKey(job.id, place)},
            {"folder", decodeBytes(workFolder(endpoint, place.startFolder))},
            {"script", QString(QByteArray::fromStdString(job.script).toBase64())},
            {"env", env},
            {"outputs", outputs},
            {"limit", job.task.timeLimit < forever ? toSeconds(std::max(job.task.timeLimit, Duration(1))) : 0.0},
            {"grace", toSeconds(place.grace)},
            {"cap", static_cast<qint64>(std::min(place.outputCap, mostOutput).steps())}};
}

QJsonObject stopArguments(JobId job, const Endpoint& endpoint, const RunEnvironment& place) {
    return {
        {"mark", jobKey(job, place)}, {"folder", decodeBytes(workFolder(endpoint, place.startFolder))}, {"stop", true}};
}

TaskStatus::TaskStatus(const QJsonObject& record) {
    const QString status = record[u"status"].toString().toLower();
    over = status == u"success" || status == u"failed";
    begun = over || status == u"running" || status.startsWith(u"execution-") || status.startsWith(u"result-");
    if (const QString buffer = record[u"result"].toString(); status == u"success" && buffer.startsWith(u"11\n")) {
        result = QJsonDocument::fromJson(buffer.mid(3).toUtf8()).object();
    }
    if (over && result.isEmpty()) {
        unknown = status == u"failed" && record[u"exception"].toString().isEmpty();
        failure = lastLine(record[unknown ? u"reason" : u"exception"].toString().toStdString());
        if (failure.empty()) {
            failure = status == u"success" ? "its result is not JSON; the endpoint must be of version 3.6 or later"
                                           : "Globus Compute gave no reason";
        }
    }
}

QByteArray TaskStatus::output(Stream stream) const {
    return QByteArray::fromBase64(result[stream == Stream::Out ? u"out" : u"err"].toString().toLatin1());
}

Exited TaskStatus::toExited(Duration timeLimit) const {
    if (unknown) {
        return {.exit = Exit::Lost,
                .message = fmt::format("Globus Compute no longer knows the task ({}); it keeps a result for 30 minutes",
                                       failure)};
    }
    if (result.isEmpty()) {
        if (failure.contains("DeserializationError")) {
            return {.exit = Exit::LaunchFailed, .message = failure};
        }
        if (failure.contains("WorkerLost") || failure.contains("ManagerLost") || failure.contains("not JSON")) {
            return {.exit = Exit::Lost, .message = failure};
        }
        Exited failed = classifyExit({}, {.status = 1, .errorTail = failure});
        failed.exitCode.reset();
        return failed;
    }
    const QString cause = result[u"cause"].toString();
    if (cause == u"not-started") {
        return {.exit = Exit::LaunchFailed, .message = lastLine(result[u"message"].toString().toStdString())};
    }
    const std::string tail = output(Stream::Err).right(4096).toStdString();
    Exited how = classifyExit({}, {result[u"status"].toInt(1), fromSeconds(result[u"seconds"].toDouble()), tail});
    if (cause == u"timed-out") {
        how.exit = Exit::TimedOut;
        how.message = "stopped at its time limit of " + formatDuration(timeLimit);
    } else if (cause == u"stopped") {
        how.exit = Exit::Cancelled;
    } else if (how.exit == Exit::Succeeded && result.contains(u"missing")) {
        how.exit = Exit::MissingOutput;
        how.message = "it did not write " + result[u"missing"].toString().toStdString();
    }
    return how;
}

} // namespace signalbox::globus
