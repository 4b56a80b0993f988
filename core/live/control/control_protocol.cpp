#include "core/live/control/control_protocol.h"

#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/formats/submission.h"
#include "core/live/control/registration.h"
#include "core/model/errors.h"
#include "core/model/overloaded.h"
#include "core/store/input_codec.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <fmt/format.h>

namespace signalbox {
namespace {

using Requests = std::vector<RunRequest>;

RunRequest requestFor(const Submission& submission) {
    return request::SubmitTasks{{submission.tasks, submission.functions}};
}

class CallReader {
public:
    CallReader(QJsonObject object, const RunInputs& inputs, TaskFinder& finder, IncompleteTasks incomplete)
        : object_(std::move(object)), inputs_(inputs), finder_(finder), incomplete_(std::move(incomplete)) {}

    [[nodiscard]] ControlCall call() const {
        const std::string op = text("op");
        if (op == "status") {
            return control::Status{object_.contains("tasks") ? tasks() : std::vector<TaskId>()};
        }
        if (op == "close") {
            return control::Close{};
        }
        if (op == "refresh-output") {
            return control::RefreshOutput{
                {task(object_["task"]), static_cast<std::uint32_t>(object_["attempt"].toInt())}};
        }
        if (op == "subscribe") {
            return control::Subscribe{object_["results"].toBool()};
        }
        if (op == "withdraw") {
            return control::Withdraw{tasks()};
        }
        if (op == "submit") {
            Submission parsed = submission();
            for (const Problem& problem : parsed.notes.problems) {
                parsed.notes.warnings.push_back(problem.text());
            }
            return control::Steer{{requestFor(parsed)}, std::move(parsed.notes.warnings)};
        }
        if (op != "what-if") {
            return control::Steer{requests()};
        }
        control::WhatIf question;
        for (const auto& change : list("changes")) {
            std::ranges::move(CallReader(change.toObject(), inputs_, finder_, incomplete_).requests(),
                              std::back_inserter(question.changes));
        }
        return question;
    }

private:
    [[nodiscard]] Requests requests() const {
        const auto service = [&](Service to) {
            return [this, to] { return Requests{request::SetService{endpoint(), to}}; };
        };
        const auto block = [&](bool blocked) {
            return [this, blocked] {
                return Requests{
                    request::SetBlocked{endpoint(), named("function", inputs_.catalog().functionNames()), blocked}};
            };
        };
        const std::pair<std::string, std::function<Requests()>> readers[] = {
            {"submit", [&] { return Requests{requestFor(submission())}; }},
            {"register", [&] { return registration(); }},
            {"cancel", [&] { return forEachTask<request::CancelTask>(); }},
            {"retry", [&] { return forEachTask<request::RetryTask>(); }},
            {"block", block(true)},
            {"unblock", block(false)},
            {"drain", service(Service::Draining)},
            {"remove", service(Service::Removed)},
            {"reopen", service(Service::Open)},
            {"pause", [] { return Requests{request::Pause{}}; }},
            {"continue", [] { return Requests{request::Resume{}}; }},
            {"stop", [] { return Requests{request::StopRun{}}; }},
            {"strategy",
             [&] {
                 return Requests{request::ChangeStrategy{text("name"), settingsFrom(object_["settings"].toObject())}};
             }},
            {"add", [&] { return Requests{addition()}; }},
            {"outage",
             [&] {
                 return Requests{
                     request::BreakEndpoint{endpoint(), fromSeconds(std::max(0.0, object_["for_s"].toDouble(1e18)))}};
             }},
        };
        const std::string op = text("op");
        std::vector<std::string> known{"status", "close", "subscribe", "withdraw", "what-if"};
        for (const auto& [name, read] : readers) {
            if (known.emplace_back(name) == op) {
                return read();
            }
        }
        throw InputError(fmt::format("there is no request named '{}'", op), suggestNames(op, known));
    }

    [[nodiscard]] std::string text(const char* key) const {
        if (!object_[key].isString()) {
            throw InputError(fmt::format("the request has no \"{}\"", key), "Give it as a string.");
        }
        return textOf(object_[key]);
    }

    [[nodiscard]] QJsonArray list(const char* key) const {
        if (!object_[key].isArray()) {
            throw InputError(fmt::format("the request has no \"{}\"", key), "Give it as a list.");
        }
        return object_[key].toArray();
    }

    template <typename Key>
    [[nodiscard]] Key named(const char* key, const NameTable<Key>& names) const {
        const std::string name = text(key);
        if (const Key id = names.find(name)) {
            return id;
        }
        throw InputError(fmt::format("the run has no {} named '{}'", key, name), suggestNames(name, names.all()));
    }

    [[nodiscard]] EndpointId endpoint() const { return named("endpoint", inputs_.catalog().endpointNames()); }

    [[nodiscard]] TaskId task(const QJsonValue& value) const {
        if (const qint64 row = value.toInteger(); row >= 1 && std::cmp_less_equal(row, inputs_.taskCount())) {
            return TaskId(static_cast<std::size_t>(row - 1));
        }
        if (const TaskId id = value.isString() ? finder_.find(inputs_, textOf(value)) : TaskId()) {
            return id;
        }
        throw InputError(fmt::format("the run has no task '{}'", textOf(value)),
                         "Give its id, as `submit` printed it.");
    }

    [[nodiscard]] std::vector<TaskId> tasks() const {
        std::vector<TaskId> ids;
        for (const auto& value : list("tasks")) {
            ids.push_back(task(value));
        }
        return ids;
    }

    template <typename Request>
    [[nodiscard]] Requests forEachTask() const {
        Requests each;
        for (const TaskId id : tasks()) {
            each.emplace_back(Request{id});
        }
        return each;
    }

    [[nodiscard]] Submission submission() const {
        const SubmissionTarget target{.taskCount = inputs_.taskCount(),
                                      .findTask = [&](std::string_view name) { return finder_.find(inputs_, name); },
                                      .folder = encodeBytes(object_["folder"].toString()),
                                      .source = object_["source"].toString("the submission").toStdString(),
                                      .plain = object_["plain"].toBool(),
                                      .run = &inputs_,
                                      .incomplete = incomplete_};
        std::vector<TaskCells> rows;
        for (const auto& row : object_.contains("text") ? QJsonArray() : list("tasks")) {
            const QJsonObject cells = row.toObject();
            TaskCells& task = rows.emplace_back();
            for (const QString& column : cells.keys()) {
                task.emplace_back(column.toStdString(), textOf(cells[column]));
            }
        }
        return object_.contains("text")
                   ? parseSubmission(text("text"), target, object_["format"].toString().toStdString())
                   : parseSubmission(rows, target);
    }

    [[nodiscard]] Requests registration() const {
        std::vector<FunctionEntry> functions =
            functionsToRegister(list("functions"), encodeBytes(object_["folder"].toString()), inputs_.catalog());
        if (functions.empty()) {
            return {};
        }
        return {request::SubmitTasks{{std::make_shared<Workload>(), std::move(functions)}}};
    }

    [[nodiscard]] RunRequest addition() const {
        const auto bytes = [&](const char* key) {
            return QByteArray::fromBase64(QByteArray::fromStdString(text(key))).toStdString();
        };
        Addition added = decodeAddition({text("kind"), bytes("head"), bytes("tasks")});
        if (auto* entry = std::get_if<EndpointEntry>(&added)) {
            return request::AddEndpoint{std::move(*entry)};
        }
        return request::SubmitTasks{std::get<AddedTasks>(std::move(added))};
    }

    const QJsonObject object_;
    const RunInputs& inputs_;
    TaskFinder& finder_;
    IncompleteTasks incomplete_;
};

QJsonObject additionObject(const Addition& addition) {
    const InputBlobs blobs = encodeInput(addition);
    const auto base64 = [](const std::string& bytes) { return QString(QByteArray::fromStdString(bytes).toBase64()); };
    return {{"op", "add"}, {"kind", blobs.kind.c_str()}, {"head", base64(blobs.head)}, {"tasks", base64(blobs.tasks)}};
}

} // namespace

InputError onlySimulated() {
    return {"only a simulation can do that", "A live run keeps real time, and its endpoints fail by themselves."};
}

QJsonObject parseControlLine(const QByteArray& line) {
    QJsonParseError error{};
    const QJsonDocument document = QJsonDocument::fromJson(line, &error);
    if (!document.isObject()) {
        throw InputError(document.isNull() ? "the request is not JSON: " + error.errorString().toStdString()
                                           : "the request is not an object",
                         R"(Send one object on a line, such as {"op": "status"}.)");
    }
    if (const QJsonValue version = document["version"]; !version.isUndefined() && version.toInt() != controlVersion) {
        throw InputError(fmt::format("this run speaks version {} of the control protocol", controlVersion),
                         "Use the Signalbox that started it.");
    }
    return document.object();
}

ControlCall parseControlCall(const QByteArray& line, const RunInputs& inputs, TaskFinder& finder,
                             IncompleteTasks incomplete) {
    return CallReader(parseControlLine(line), inputs, finder, std::move(incomplete)).call();
}

QJsonObject controlObject(const RunRequest& request, const RunInputs& inputs) {
    const Catalog& catalog = inputs.catalog();
    const auto onTask = [](const char* op, TaskId task) {
        return QJsonObject{{"op", op}, {"tasks", QJsonArray{qint64{task.index()} + 1}}};
    };
    const auto onEndpoint = [&](const char* op, EndpointId endpoint, QJsonObject more = {}) {
        more["op"] = op;
        more["endpoint"] = QString::fromStdString(catalog[endpoint].name);
        return more;
    };
    return std::visit(Overloaded{
                          [](const request::Pause&) { return QJsonObject{{"op", "pause"}}; },
                          [](const request::Resume&) { return QJsonObject{{"op", "continue"}}; },
                          [](const request::StopRun&) { return QJsonObject{{"op", "stop"}}; },
                          [&](const request::CancelTask& cancel) { return onTask("cancel", cancel.task); },
                          [&](const request::RetryTask& retry) { return onTask("retry", retry.task); },
                          [&](const request::SetBlocked& block) {
                              return onEndpoint(block.blocked ? "block" : "unblock", block.endpoint,
                                                {{"function", QString::fromStdString(catalog[block.function].name)}});
                          },
                          [&](const request::SetService& set) {
                              const char* closing = set.service == Service::Removed ? "remove" : "drain";
                              return onEndpoint(set.service == Service::Open ? "reopen" : closing, set.endpoint);
                          },
                          [&](const request::BreakEndpoint& outage) {
                              return onEndpoint("outage", outage.endpoint, {{"for_s", toSeconds(outage.length)}});
                          },
                          [](const request::AddEndpoint& add) { return additionObject(add.endpoint); },
                          [](const request::SubmitTasks& submit) { return additionObject(submit.added); },
                          [](const request::ChangeStrategy& change) {
                              return QJsonObject{{"op", "strategy"},
                                                 {"name", QString::fromStdString(change.strategy)},
                                                 {"settings", settingsObject(change.settings)}};
                          },
                          [](const auto&) -> QJsonObject { throw onlySimulated(); },
                      },
                      request);
}

} // namespace signalbox
