#include "core/run/recorder.h"

#include "core/analysis/sentences.h"
#include "core/store/session_reader.h"

namespace signalbox {
namespace {

constexpr std::size_t bytesPerBlock = std::size_t{256} << 10U;
constexpr std::size_t tasksPerWrite = 4096;
constexpr std::chrono::seconds flushPeriod{1};
constexpr std::chrono::seconds summaryPeriod{5};

Depth depthFor(const RecordOptions& options, Mode mode) {
    const Depth least = mode == Mode::Live ? Depth::Tasks : Depth::Curves;
    return options.session.empty() ? options.depth : std::max(options.depth, least);
}

std::shared_ptr<History> historyFor(const RunInputs& inputs, Depth depth) {
    return depth == Depth::Full && inputs.mode() != Mode::Live ? std::make_shared<History>(inputs) : nullptr;
}

/// Throws if the session does not exist, where SessionWriter alone would create it.
std::shared_ptr<SessionWriter> reopen(const std::filesystem::path& session) {
    const SessionReader check(session);
    return SessionWriter::open(session);
}

} // namespace

Recorder::Recorder(const RunInputs& inputs, RecordOptions options, bool recorded)
    : options_(std::move(options)),
      session_(options_.session.empty() ? nullptr : SessionWriter::open(options_.session)),
      analysis_(inputs, depthFor(options_, inputs.mode())), history_(historyFor(analysis_.inputs(), options_.depth)) {
    using namespace std::chrono;
    const Scenario& scenario = analysis_.inputs().scenario();
    info_ = {.name = options_.name.empty() ? scenario.strategy : options_.name,
             .strategy = scenario.strategy,
             .mode = analysis_.inputs().mode(),
             .recorded = recorded,
             .seed = scenario.seed,
             .command = options_.command,
             .startedAt = duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count(),
             .ignored = options_.ignored,
             .rehearsal = options_.rehearsal};
    if (session_) {
        info_.number = session_->beginRun(info_, scenario);
    }
}

Recorder::Recorder(RunNumber run, RecordOptions options,
                   const std::function<void(const RunInputs&, std::span<const Event>)>& replayed)
    : options_(std::move(options)), session_(reopen(options_.session)),
      info_(SessionReader(options_.session).run(run).info),
      analysis_(SessionReader(options_.session).inputs(info_.number), depthFor(options_, Mode::Live)) {
    info_.progress = RunProgress::Unfinished;
    for (const std::string& block : SessionReader(options_.session).eventBlocks(info_.number)) {
        const std::vector<Event> events = decodeEventBlock(block);
        analysis_.add(events);
        if (replayed) {
            replayed(inputs(), events);
        }
    }
    // A crash may have cut off the last commit, leaving the table of tasks behind the events. So all are saved again.
    for (std::size_t index = 0; index < inputs().taskCount(); ++index) {
        noteTask(TaskId(index));
    }
}

Recorder::~Recorder() = default;

void Recorder::add(const Addition& addition) {
    RunInputs grown = inputs();
    addTo(grown, addition);
    analysis_.setInputs(std::move(grown));
    if (session_) {
        session_->add(info_.number, addition);
    }
}

void Recorder::note(const Event& event) {
    if (options_.log && (options_.logsFailures || !std::holds_alternative<AttemptEnded>(event.what))) {
        if (const LogLevel level = levelOf(event); level >= options_.logLevel) {
            options_.log(event.at, level, describe(inputs(), event));
        }
    }
    // A simulated task's row is saved once, at its end. A live task's is kept current, for people who query it.
    const bool moves = std::holds_alternative<TaskArrived>(event.what) ||
                       std::holds_alternative<AttemptStarted>(event.what) ||
                       std::holds_alternative<AttemptEnded>(event.what);
    if (session_ && (std::holds_alternative<TaskEnded>(event.what) || (moves && info_.mode == Mode::Live))) {
        noteTask(subjectOf(event).task);
    }
}

void Recorder::record(std::span<const Event> events) {
    // An instant may bring a million events; taken in parts, they still make blocks of a bounded size.
    while (!events.empty()) {
        const std::span<const Event> part = events.first(std::min(events.size(), tasksPerWrite));
        events = events.subspan(part.size());
        analysis_.add(part);
        if (options_.log || session_) {
            for (const Event& event : part) {
                note(event);
            }
        }
        if (session_ || history_) {
            block_.add(part);
            if (block_.size() >= bytesPerBlock) {
                closeBlock();
            }
        }
    }
}

void Recorder::closeBlock() {
    if (block_.size() > 0) {
        std::string block = block_.take();
        if (session_) {
            session_->appendEvents(info_.number, block);
        }
        if (history_) {
            history_->append(std::move(block), analysis_);
        }
    }
    saveChangedTasks();
}

void Recorder::noteTask(TaskId task) {
    changed_.push_back({task, analysis_.task(task)});
    if (changed_.size() == tasksPerWrite) {
        saveChangedTasks();
    }
}

void Recorder::saveChangedTasks() {
    if (!changed_.empty()) {
        session_->saveTasks(info_.number, inputs(), std::exchange(changed_, {}));
    }
}

void Recorder::flush() {
    closeBlock();
    const auto now = std::chrono::steady_clock::now();
    flushDue_ = now + flushPeriod;
    if (session_ && now >= summaryDue_) {
        session_->saveSummary(info_.number, *analysis_.frame(), RunProgress::Unfinished);
        summaryDue_ = now + summaryPeriod;
    }
}

void Recorder::flushIfDue() {
    if (std::chrono::steady_clock::now() >= flushDue_) {
        flush();
    }
}

SnapshotPtr Recorder::finish(RunProgress progress) {
    info_.progress = progress;
    const bool allEnded = analysis_.counts().ended() == analysis_.counts().total;
    for (std::size_t index = 0; session_ && !allEnded && index < inputs().taskCount(); ++index) {
        if (!analysis_.hasEnded(TaskId(index))) {
            noteTask(TaskId(index));
        }
    }
    closeBlock();
    SnapshotPtr snapshot = analysis_.snapshot();
    if (session_) {
        session_->saveSummary(info_.number, *snapshot, progress);
        session_->sync().get();
    }
    return snapshot;
}

} // namespace signalbox
