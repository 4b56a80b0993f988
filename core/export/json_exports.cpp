#include "core/analysis/stage_use.h"
#include "core/export/answer_json.h"
#include "core/export/exports.h"
#include "core/export/json_parts.h"

namespace signalbox {
namespace {

constexpr std::array<std::string_view, curveCount> curveKeys{"cpu",
                                                             "memory",
                                                             "gpu",
                                                             "far_memory",
                                                             "bandwidth",
                                                             "queued",
                                                             "running",
                                                             "completed",
                                                             "blocking_index",
                                                             "predicted_end_s",
                                                             "predicted_end_low_s",
                                                             "predicted_end_high_s",
                                                             "measured_cpu",
                                                             "measured_memory",
                                                             "eta_error_s",
                                                             "eta_coverage",
                                                             "forecast_error_s",
                                                             "formula_error_s",
                                                             "requested_error_s"};

constexpr std::array<std::string_view, nodeFigureCount> nodeFigureKeys{"cpus",
                                                                       "local_memory_bytes",
                                                                       "far_memory_bytes",
                                                                       "far_traffic_bps",
                                                                       "measured_cpus",
                                                                       "measured_memory_bytes",
                                                                       "measured_swap_bytes",
                                                                       "measured_gpus",
                                                                       "measured_disk_bps",
                                                                       "measured_network_bps",
                                                                       "measured_far_bytes",
                                                                       "measured_far_pages",
                                                                       "measured_far_in_bps",
                                                                       "measured_far_out_bps"};

void writeEtaFields(JsonWriter& json, const EtaScore& score) {
    json.field("count", score.count).field("mean_abs_error_s", score.meanAbsError);
    json.field("median_abs_error_s", score.medianAbsError).field("interval_coverage", score.coverage);
    json.field("interval_score_s", score.intervalScore).field("bias_s", score.bias);
}

void writeStartScore(JsonWriter& json, std::string_view name, const StartScore& score) {
    writeEtaFields(json.key(name).beginObject(), score.error);
    json.field("mean_log_error", score.logError).end();
}

void writeStartScores(JsonWriter& json, const StartScores& scores) {
    writeStartScore(json, "start_eta", scores.own);
    json.key("start_eta_baselines").beginObject();
    for (const auto& [name, score] :
         {std::pair{"no_wait", &scores.noWait}, {"requested", &scores.limits}, {"slurm", &scores.batchSystem}}) {
        if (score->error.count > 0) {
            writeStartScore(json, name, *score);
        }
    }
    json.end();
    if (scores.batchSystem.error.count > 0) {
        writeStartScore(json, "start_eta_beside_slurm", scores.ownBesideBatchSystem);
    }
}

void writeRunFields(JsonWriter& json, const RunInfo& info, const Totals& totals) {
    json.field("schema", jsonSchema)
        .field("strategy", info.strategy)
        .field("mode", modeNameOf(info))
        .field("seed", info.seed);
    const TaskCounts& tasks = totals.tasks;
    json.key("tasks").beginObject().field("total", tasks.total).field("completed", tasks.completed);
    json.field("failed", tasks.failed).field("rejected", tasks.rejected).field("cancelled", tasks.cancelled);
    json.field("lost", tasks.lost).end();
    if (info.recorded) {
        writeRecordedStates(json, totals.recorded);
    }
    json.field("makespan_s", totals.makespan).field("deadline_misses", totals.deadlineMisses);
    writeSpread(json, "wait_s", totals.wait);
    writeSpread(json, "jct_s", totals.jct);
    json.key("bounded_slowdown").beginObject().field("mean", totals.boundedSlowdown).end();
    const Utilization& use = totals.utilization;
    json.key("utilization").beginObject().field("cpu", use.cpu).field("memory", use.memory).field("gpu", use.gpu);
    json.field("far_memory", use.farMemory).field("bandwidth", use.bandwidth).end();
    if (const std::optional<FarTotals>& far = totals.far) {
        json.key("far_memory").beginObject().field("source", std::string_view(far->measured ? "measured" : "modelled"));
        json.field("bytes_in", std::llround(far->bytesIn)).field("bytes_out", std::llround(far->bytesOut));
        json.field("peak_bytes", std::llround(far->peakBytes)).field("peak_pages", far->peakPages).end();
    }

    json.key("eta").beginObject();
    writeEtaFields(json, totals.eta);
    json.field("source", totals.etaSource ? std::optional(nameOf(*totals.etaSource)) : std::nullopt).end();
    json.key("eta_baselines").beginObject();
    for (const EtaSource source : allEtaSources) {
        if (const EtaScore& score = totals.baselines.at(static_cast<std::size_t>(source)); score.count > 0) {
            writeEtaFields(json.key(nameOf(source)).beginObject(), score);
            json.end();
        }
    }
    json.end();
    writeStartScores(json, totals.starts);
    const AttemptCounts& attempts = totals.attempts;
    json.key("attempts").beginObject().field("total", attempts.total).field("retries", attempts.retries);
    json.field("backups", attempts.backups).field("backups_won", attempts.backupsWon).field("moves", attempts.moves);
    json.field("preemptions", attempts.preemptions).field("restart_cost_s", attempts.startupSeconds);
    json.field("restart_cost_measured", info.mode == Mode::Live);
    json.field("probing_s", attempts.probeSeconds).end();
}

void writeContenderFields(JsonWriter& json, const Contender& contender) {
    json.field("label", contender.label).field("knows_durations", contender.knowsDurations).key("vary").beginObject();
    for (const auto& [key, value] : contender.varied) {
        json.field(key, value);
    }
    json.end();
}

void writeMeanInterval(JsonWriter& json, std::string_view name, const std::optional<MeanInterval>& figure) {
    json.key(name).beginObject().field("mean", figure ? std::optional(figure->mean) : std::nullopt);
    json.field("margin", figure ? figure->margin : std::nullopt).end();
}

void writeDistance(JsonWriter& json, const std::optional<ReplayDistance>& distance) {
    json.key("from_recorded");
    if (!distance) {
        json.value(std::nullopt);
        return;
    }
    json.beginObject().field("tasks", distance->tasks).field("recorded_mean_wait_s", distance->recordedMeanWait);
    json.field("mean_wait_s", distance->replayedMeanWait).field("mean_abs_start_error_s", distance->meanAbsStartError);
    json.field("median_abs_start_error_s", distance->medianAbsStartError).end();
}

void writeSeriesPoints(JsonWriter& json, std::string_view name, const TimeSeries& series) {
    if (series.empty()) {
        return;
    }
    json.key(name).beginArray();
    for (const SeriesPoint& point : series.points()) {
        json.beginArray().value(toSeconds(point.from)).value(toSeconds(point.to));
        json.value(point.mean).value(point.low).value(point.high).end();
    }
    json.end();
}

void writeStageUse(JsonWriter& json, const StageUse& use) {
    constexpr std::array<std::string_view, cycleSlots> keys{"stage_storage", "stage_cpu", "stage_gpu", "stage_network"};
    for (std::size_t stage = 0; stage < cycleSlots; ++stage) {
        writeSeriesPoints(json, keys.at(stage), use.stages.at(stage));
    }
    writeSeriesPoints(json, "trainer_cpus", use.cpus);
    writeSeriesPoints(json, "trainer_gpus", use.gpus);
    writeSeriesPoints(json, "trainer_read_bytes_per_s", use.readRate);
}

} // namespace

void writeSpread(JsonWriter& json, std::string_view name, const std::optional<Spread>& spread) {
    json.key(name).beginObject();
    for (const auto& [key, part] : {std::pair{"mean", &Spread::mean},
                                    {"p50", &Spread::p50},
                                    {"p95", &Spread::p95},
                                    {"p99", &Spread::p99},
                                    {"max", &Spread::max}}) {
        json.field(key, spread ? std::optional((*spread).*part) : std::nullopt);
    }
    json.end();
}

void writeRecordedStates(JsonWriter& json, const RecordedCounts& counts) {
    json.key("recorded_states").beginObject();
    for (std::size_t state = 0; state < counts.states.size(); ++state) {
        if (const std::string_view name = nameOf(static_cast<RecordedState>(state)); counts.states.at(state) > 0) {
            json.field(name.empty() ? "UNKNOWN" : name, counts.states.at(state));
        }
    }
    json.end();
}

void writeRunJson(std::ostream& out, const RunInfo& info, const Totals& totals,
                  const std::optional<ReplayDistance>& distance) {
    JsonWriter json(out);
    writeRunFields(json.beginObject(), info, totals);
    if (distance) {
        writeDistance(json, distance);
    }
    json.end();
}

void writeComparisonJson(std::ostream& out, const Comparison& comparison) {
    JsonWriter json(out, 3);
    json.beginObject().field("schema", jsonSchema).key("runs").beginArray();
    for (const Contender& contender : comparison.contenders) {
        for (const SavedRun& run : contender.runs) {
            writeRunFields(json.beginObject(), run.info, run.totals);
            writeContenderFields(json, contender);
            json.end();
        }
    }
    json.end().field("ranked_by", specOf(comparison.rankBy).key).key("ranking").beginArray();
    for (const std::size_t index : comparison.ranking(comparison.rankBy)) {
        const Contender& contender = comparison.contenders[index];
        json.beginObject().field("strategy", contender.runs.front().info.strategy);
        writeContenderFields(json, contender);
        json.field("baseline", index == comparison.baseline).field("seeds", contender.runs.size());
        json.field("completed", contender.meanCompleted());
        writeMeanInterval(json, "value", contender.figure(comparison.rankBy));
        writeMeanInterval(json, "difference",
                          contender.difference(comparison.contenders[comparison.baseline], comparison.rankBy));
        writeDistance(json, contender.distance);
        json.end();
    }
    writeAnswerJson(json.end(), comparison);
    json.end();
}

void writeSeriesJson(std::ostream& out, const Snapshot& snapshot) {
    JsonWriter json(out, 2);
    json.beginObject().field("schema", jsonSchema).key("run").beginObject();
    for (std::size_t curve = 0; curve < curveCount; ++curve) {
        writeSeriesPoints(json, curveKeys.at(curve), snapshot.curves.at(curve));
    }
    writeStageUse(json, stageUseOf(snapshot, trainerPacesOf(snapshot)));
    json.end().key("nodes").beginObject();
    for (std::size_t index = 0; index < snapshot.nodes.size(); ++index) {
        if (snapshot.nodes[index].series.empty()) {
            continue;
        }
        json.key(snapshot.inputs.catalog().nodeName(NodeId(index))).beginObject();
        for (std::size_t figure = 0; figure < nodeFigureCount; ++figure) {
            writeSeriesPoints(json, nodeFigureKeys.at(figure),
                              snapshot.nodeSeries(NodeId(index), static_cast<NodeFigure>(figure)));
        }
        json.end();
    }
    json.end().end();
}

} // namespace signalbox
