#include "core/export/usage_json.h"

#include "core/analysis/waiting.h"
#include "core/export/exports.h"
#include "core/export/json_parts.h"
#include "core/run/guesses.h"

namespace signalbox {
namespace {

void writeUsageFields(JsonWriter& json, const UsageRow& row) {
    json.field("jobs", row.jobs).field("failed", row.failed);
    json.field("cut_short", row.cutShort).field("never_started", row.neverStarted);
    json.field("cpu_hours", row.cpuHours).field("gpu_hours", row.gpuHours);
    writeSpread(json, "wait_s", row.wait);
    json.field("limit_used", row.limitUsed).field("memory_used", row.memoryUsed).field("cpu_used", row.cpuUsed);
}

void writeWaiting(JsonWriter& json, const Snapshot& run) {
    const IdleTime idle = idleWhileWaiting(run);
    json.key("idle_while_waiting").beginObject().field("from_s", toSeconds(idle.from)).field("length_s", idle.seconds);
    json.field("cpu_hours", inHours(idle.cpuSeconds)).field("guessed", sizeIsGuessed(run.inputs)).end();
    const std::vector<WaitShare> shares = waitsByCause(run);
    json.key("wait_causes_s");
    if (shares.empty()) {
        json.value(std::nullopt);
        return;
    }
    json.beginObject();
    for (const WaitShare& share : shares) {
        json.field(nameOf(share.cause), share.seconds);
    }
    json.end();
}

} // namespace

void writeUsageJson(std::ostream& out, const RunInfo& info, const Snapshot& run, const Usage& usage) {
    const auto date = [&](Time time) {
        return run.calendar ? std::optional(isoDate(*run.calendar, time)) : std::nullopt;
    };
    JsonWriter json(out, 2);
    json.beginObject().field("schema", jsonSchema).field("mode", modeNameOf(info)).field("by", nameOf(usage.by));
    json.field("from", date(usage.from)).field("to", date(usage.to));
    json.field("from_s", toSeconds(usage.from)).field("to_s", toSeconds(usage.to)).key("rows").beginArray();
    for (const UsageRow& row : usage.rows) {
        writeUsageFields(json.beginObject().field("name", row.group.name), row);
        json.end();
    }
    writeUsageFields(json.end().key("total").beginObject(), usage.total);
    json.end();
    if (info.recorded) {
        writeRecordedStates(json, run.totals.recorded);
    }
    writeWaiting(json, run);
    json.field("caveats", caveatsAbout(run)).end();
}

} // namespace signalbox
