// `when` and `what-if`, and their answers.

#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/live/watch/watch_protocol.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Reads the fields of a question. One that is misspelt or of the wrong type would change the answer in silence, so it
/// is refused.
class QuestionFields {
public:
    explicit QuestionFields(QJsonObject object) : object_(std::move(object)) {}

    std::string text(const char* key) { return encodeBytes(take(key, QJsonValue::String, "a string").toString()); }
    bool flag(const char* key) { return take(key, QJsonValue::Bool, "true or false").toBool(); }
    QJsonValue list(const char* key) { return take(key, QJsonValue::Array, "a list"); }
    Time time(const char* key) { return timeFromJson(take(key, QJsonValue::Double, "a number")); }

    /// 0 if it is left out.
    double amount(const char* key) {
        constexpr double most = 4e9;
        const double number = take(key, QJsonValue::Double, "a number").toDouble();
        if (number < 0 || number > most) {
            throw InputError(fmt::format("\"{}\" cannot be {}", key, number),
                             "Give a number that is not negative or vast.");
        }
        return number;
    }

    void refuseOthers() const {
        for (const QString& key : object_.keys()) {
            if (const std::string name = key.toStdString(); name != "op" && name != "version") {
                throw InputError(fmt::format("a watch's request has no field \"{}\" here", name),
                                 suggestNames(name, known_));
            }
        }
    }

private:
    QJsonValue take(const char* key, QJsonValue::Type type, std::string_view wanted) {
        known_.emplace_back(key);
        QJsonValue value = object_.take(key);
        if (value.type() != type && !value.isUndefined() && !value.isNull()) {
            throw InputError(fmt::format("\"{}\" cannot be {}", key, textOf(value)), fmt::format("Give {}.", wanted));
        }
        return value;
    }

    QJsonObject object_;
    std::vector<std::string> known_;
};

QJsonObject closureObject(const NodeClosure& closure) {
    return {{"kind", closure.kind == NodeClosure::Kind::Down ? "drain" : "maintenance"},
            {"name", decodeBytes(closure.name)},
            {"nodes", jsonArray(closure.nodes, decodeBytes)},
            {"from_s", jsonTime(closure.from)},
            {"to_s", jsonTime(closure.to)}};
}

NodeClosure closureFrom(const QJsonValue& object) {
    QuestionFields fields(object.toObject());
    const std::string kind = fields.text("kind");
    if (kind != "drain" && kind != "maintenance") {
        throw InputError(fmt::format("a closure cannot be of kind '{}'", kind), "Use drain or maintenance.");
    }
    const Time from = fields.time("from_s");
    NodeClosure closure{.kind = kind == "drain" ? NodeClosure::Kind::Down : NodeClosure::Kind::Reservation,
                        .name = fields.text("name"),
                        .nodes = listFromJson(fields.list("nodes"), textOf),
                        .from = from == never ? Time() : from,
                        .to = fields.time("to_s")};
    fields.refuseOthers();
    return closure;
}

QJsonObject startOptionObject(const StartOption& option) {
    const auto gainObject = [](const StartOption::Gain& gain) {
        return QJsonObject{{"change", jsonText(gain.change)}, {"wait_s", jsonDuration(gain.wait)}};
    };
    return {{"partition", jsonText(option.partition)},     {"wait_s", jsonDuration(option.wait.expected)},
            {"wait_low_s", jsonDuration(option.wait.low)}, {"wait_high_s", jsonDuration(option.wait.high)},
            {"reason", jsonText(option.reason)},           {"gains", jsonArray(option.gains, gainObject)}};
}

StartOption startOptionFrom(const QJsonValue& object) {
    const auto gainFrom = [](const QJsonValue& gain) {
        return StartOption::Gain{textOf(gain["change"]), durationFromJson(gain["wait_s"])};
    };
    return {.partition = textOf(object["partition"]),
            .wait = {durationFromJson(object["wait_s"]), durationFromJson(object["wait_low_s"]),
                     durationFromJson(object["wait_high_s"])},
            .reason = textOf(object["reason"]),
            .gains = listFromJson(object["gains"], gainFrom)};
}

QJsonObject queueOutcomeObject(const QueueOutcome& outcome) {
    return {{"waiting", jsonCount(outcome.waiting)},
            {"stuck", jsonCount(outcome.stuck)},
            {"mean_wait_s", jsonDuration(outcome.meanWait)},
            {"finish_s", jsonTime(outcome.lastFinish)},
            {"starts_s", jsonArray(outcome.starts, jsonTime)}};
}

QueueOutcome queueOutcomeFrom(const QJsonValue& object) {
    return {.waiting = static_cast<std::size_t>(object["waiting"].toInteger()),
            .stuck = static_cast<std::size_t>(object["stuck"].toInteger()),
            .meanWait = durationFromJson(object["mean_wait_s"]),
            .lastFinish = timeFromJson(object["finish_s"]),
            .starts = listFromJson(object["starts_s"], timeFromJson)};
}

} // namespace

std::vector<std::string> jobNamesFrom(const QJsonObject& request) {
    return listFromJson(QuestionFields(request).list("tasks"), textOf);
}

QJsonObject jobRequestObject(const JobRequest& job) {
    return {{"user", decodeBytes(job.user)},
            {"partition", decodeBytes(job.partition)},
            {"account", decodeBytes(job.options.account)},
            {"qos", decodeBytes(job.options.qos)},
            {"constraint", decodeBytes(job.options.constraint)},
            {"reservation", decodeBytes(job.options.reservation)},
            {"exclusive", job.options.exclusive},
            {"cpus", job.resources.cpus.value()},
            {"memory_mib", toMebibytes(job.resources.memory)},
            {"gpus", job.resources.gpus.value()},
            {"nodes", jsonCount(job.nodes)},
            {"time_s", jsonDuration(job.timeLimit)}};
}

JobRequest jobRequestFrom(const QJsonObject& object) {
    QuestionFields fields(object);
    JobRequest job{.user = fields.text("user"),
                   .partition = fields.text("partition"),
                   .options = {.account = fields.text("account"),
                               .qos = fields.text("qos"),
                               .constraint = fields.text("constraint"),
                               .reservation = fields.text("reservation"),
                               .exclusive = fields.flag("exclusive")},
                   .resources = {.cpus = Cpus::of(fields.amount("cpus")),
                                 .memory = mebibytes(fields.amount("memory_mib")),
                                 .gpus = Gpus::of(fields.amount("gpus"))},
                   .nodes = static_cast<std::uint32_t>(fields.amount("nodes")),
                   .timeLimit = fields.time("time_s").time_since_epoch()};
    fields.refuseOthers();
    return job;
}

QJsonObject whenObject(std::span<const StartOption> options, const ClusterStatus& cluster, const Freshness& freshness) {
    return {{"options", jsonArray(options, startOptionObject)},
            {"cluster", clusterObject(cluster)},
            {"stale", freshness.stale},
            {"age_s", jsonDuration(freshness.age.value_or(forever))},
            {"problem", jsonText(freshness.problem)}};
}

std::vector<StartOption> startOptionsFrom(const QJsonObject& object) {
    return listFromJson(object["options"], startOptionFrom);
}

QJsonObject queueChangeObject(const QueueChange& change) {
    return {{"closures", jsonArray(change.closures, closureObject)},
            {"jobs", jsonArray(change.jobs, jobRequestObject)}};
}

QueueChange queueChangeFrom(const QJsonObject& object) {
    QuestionFields fields(object);
    QueueChange change{.closures = listFromJson(fields.list("closures"), closureFrom),
                       .jobs = listFromJson(fields.list("jobs"),
                                            [](const QJsonValue& job) { return jobRequestFrom(job.toObject()); })};
    fields.refuseOthers();
    return change;
}

QJsonObject clusterWhatIfObject(const ClusterWhatIf& answer) {
    const auto shiftObject = [](const ClusterWhatIf::JobShift& shift) {
        return QJsonObject{{"id", jsonText(shift.job)},
                           {"current_s", jsonTime(shift.current)},
                           {"changed_s", jsonTime(shift.changed)}};
    };
    return {{"at_s", jsonTime(answer.at)},
            {"current", queueOutcomeObject(answer.current)},
            {"changed", queueOutcomeObject(answer.changed)},
            {"added", queueOutcomeObject(answer.added)},
            {"mine", jsonArray(answer.mine, shiftObject)}};
}

ClusterWhatIf clusterWhatIfFrom(const QJsonObject& object) {
    const auto shiftFrom = [](const QJsonValue& shift) {
        return ClusterWhatIf::JobShift{textOf(shift["id"]), timeFromJson(shift["current_s"]),
                                       timeFromJson(shift["changed_s"])};
    };
    return {.at = timeFromJson(object["at_s"]),
            .current = queueOutcomeFrom(object["current"]),
            .changed = queueOutcomeFrom(object["changed"]),
            .added = queueOutcomeFrom(object["added"]),
            .mine = listFromJson(object["mine"], shiftFrom)};
}

} // namespace signalbox
