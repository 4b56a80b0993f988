#include "core/store/summary_codec.h"

#include "core/store/archive.h"

namespace signalbox {
namespace archive {

void fields(auto& archive, Is<TaskCounts> auto& it) {
    archive(it.total, it.completed, it.failed, it.rejected, it.cancelled, it.lost, it.waiting, it.running);
}
void fields(auto& archive, Is<AttemptCounts> auto& it) {
    archive(it.total, it.retries, it.backups, it.backupsWon, it.preemptions, it.moves, it.startupSeconds,
            it.probeSeconds);
}
void fields(auto& archive, Is<Spread> auto& it) {
    archive(it.mean, it.p50, it.p95, it.p99, it.max);
}
void fields(auto& archive, Is<Utilization> auto& it) {
    archive(it.cpu, it.memory, it.gpu, it.farMemory, it.bandwidth);
}
void fields(auto& archive, Is<FarTotals> auto& it) {
    archive(it.measured, it.bytesIn, it.bytesOut, it.peakBytes, it.peakPages);
}
void fields(auto& archive, Is<EtaScore> auto& it) {
    archive(it.count, it.meanAbsError, it.medianAbsError, it.bias, it.coverage, it.intervalScore);
}
void fields(auto& archive, Is<StartScore> auto& it) {
    archive(it.error, it.logError);
}
void fields(auto& archive, Is<StartScores> auto& it) {
    archive(it.own, it.noWait, it.limits, it.batchSystem, it.ownBesideBatchSystem);
}
void fields(auto& archive, Is<Totals> auto& it) {
    archive(it.tasks, it.attempts, it.makespan, it.deadlineMisses, it.wait, it.jct, it.boundedSlowdown, it.utilization,
            it.etaSource, it.eta, it.baselines);
    if (archive.version >= 4) {
        archive(it.recorded.states, it.recorded.endings);
    }
    if (archive.version >= 5) {
        archive(it.starts);
    }
    if (archive.version >= 7) {
        archive(it.far);
    }
}
void fields(auto& archive, Is<EndpointRecord> auto& it) {
    archive(it.present, it.health, it.warmth, it.service, it.queued, it.running, it.succeeded, it.failed, it.held,
            it.farMemory, it.lastChange, it.cpuSeconds, it.blocked);
    if (archive.version >= 6) {
        archive(it.pilotsPending, it.pilotsRunning);
    }
}
void fields(auto& archive, Is<SeriesPoint> auto& it) {
    archive(it.from, it.to, it.low, it.high, it.mean, it.weight);
    archive.origin = it.to;
}
void fields(Encoder& encoder, const TimeSeries& series) {
    encoder(series.points());
}
void fields(Decoder& decoder, TimeSeries& series) {
    std::vector<SeriesPoint> points;
    decoder(points);
    series = TimeSeries(std::max(points.size(), TimeSeries::defaultLimit));
    for (const SeriesPoint& point : points) {
        series.add(point);
    }
}
void fields(auto& archive, Is<RunSummary> auto& it) {
    archive(it.begin, it.now, it.strategy, it.inUse, it.predictedEnd.expected, it.predictedEnd.low,
            it.predictedEnd.high, it.endpoints, it.curves);
}

} // namespace archive

std::string encodeTotals(const Totals& totals) {
    archive::Encoder encoder;
    encoder(totals);
    return encoder.blob();
}

Totals decodeTotals(std::string_view blob) {
    Totals totals;
    archive::Decoder{blob}(totals);
    return totals;
}

std::string encodeOverview(const RunSummary& summary) {
    archive::Encoder encoder;
    encoder(summary);
    return encoder.blob();
}

void decodeOverview(std::string_view blob, RunSummary& summary) {
    archive::Decoder{blob}(summary);
}

} // namespace signalbox
