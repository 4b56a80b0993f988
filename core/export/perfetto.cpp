#include "core/export/exports.h"
#include "core/export/json_writer.h"

namespace signalbox {
namespace {

class TraceWriter {
public:
    TraceWriter(std::ostream& out, const Snapshot& run) : json_(out, 2), run_(run), catalog_(run.inputs.catalog()) {}

    void write() {
        json_.beginObject().field("displayTimeUnit", "ms").key("otherData").beginObject();
        json_.field("schema", 1).field("strategy", run_.strategy).end().key("traceEvents").beginArray();
        name("process_name", runProcess, 0, "run");
        counter("waiting", Curve::Queued);
        counter("running", Curve::Running);
        counter("cpu utilization", Curve::CpuUse);
        counter("gpu utilization", Curve::GpuUse);
        for (std::size_t node = 0; node < run_.nodes.size(); ++node) {
            lane(NodeId(node));
        }
        for (const OutageRecord& outage : run_.outages) {
            const EndpointInfo& endpoint = catalog_[outage.endpoint];
            for (std::size_t offset = 0; offset < endpoint.nodes; ++offset) {
                slice("outage", "outage", processOf(endpoint.node(offset)), 0, outage.from, outage.to).end();
            }
        }
        json_.end().end();
    }

private:
    static constexpr std::size_t runProcess = 1;

    static std::size_t processOf(NodeId node) { return runProcess + 1 + node.index(); }

    JsonWriter& event(std::string_view phase, std::string_view title, std::size_t process, std::size_t thread) {
        return json_.beginObject().field("ph", phase).field("name", title).field("pid", process).field("tid", thread);
    }

    void name(std::string_view kind, std::size_t process, std::size_t thread, const std::string& text) {
        event("M", kind, process, thread).key("args").beginObject().field("name", text).end().end();
    }

    /// Leaves the event open.
    JsonWriter& slice(std::string_view title, std::string_view category, std::size_t process, std::size_t thread,
                      Time from, Time to) {
        event("X", title, process, thread).field("cat", category).field("ts", from.time_since_epoch().count());
        return json_.field("dur", (std::min(to, run_.now) - from).count());
    }

    void counter(std::string_view title, Curve curve) {
        for (const SeriesPoint& point : run_.curve(curve).points()) {
            event("C", title, runProcess, 0).field("ts", point.from.time_since_epoch().count());
            json_.key("args").beginObject().field("value", point.mean).end().end();
        }
    }

    void lane(NodeId node) {
        name("process_name", processOf(node), 0, catalog_.nodeName(node));
        const std::vector<Track>& tracks = run_[node].tracks;
        for (std::size_t row = 0; row < tracks.size(); ++row) {
            // Perfetto takes thread ids to be unique across processes.
            const std::size_t thread = ++lastThread_;
            name("thread_name", processOf(node), thread, "row " + std::to_string(row + 1));
            for (const LaneSpan& span : tracks[row]) {
                attempt(span, processOf(node), thread);
            }
        }
    }

    void attempt(const LaneSpan& span, std::size_t process, std::size_t thread) {
        const AttemptRecord& record = run_[span.attempt];
        const Task task = run_.inputs.task(record.id.task);
        slice(catalog_[task.function].name, "attempt", process, thread, span.from, span.to).key("args").beginObject();
        json_.field("task", run_.inputs.taskName(task.id))
            .field("attempt", record.id.number)
            .field("kind", nameOf(record.kind));
        json_.field("exit", record.exit ? nameOf(*record.exit) : "running")
            .field("cpus", record.allocation.held().cpus.value());
        json_.field("since_arrival_s", toSeconds(record.sent - run_[task.id].arrival));
        if (record.staged != never) {
            json_.field("transfer_s", toSeconds(record.staged - record.bound));
        }
        if (task.user) {
            json_.field("user", catalog_.users()[task.user]);
        }
        json_.end().end();
        if (const Time working = std::min(after(record.started, record.startup), span.to); working > span.from) {
            slice("cold start", "cold start", process, thread, span.from, working).end();
        }
    }

    JsonWriter json_;
    const Snapshot& run_;
    const Catalog& catalog_;
    std::size_t lastThread_ = runProcess + 1 + run_.nodes.size();
};

} // namespace

void writePerfettoTrace(std::ostream& out, const Snapshot& run) {
    TraceWriter(out, run).write();
}

} // namespace signalbox
