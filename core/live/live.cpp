#include "core/live/live.h"

#include "core/backends/process.h"
#include "core/live/control/control_client.h"
#include "core/live/live_handle.h"
#include "core/live/live_loop.h"
#include "core/model/advice.h"
#include "core/run/preparation.h"
#include "core/run/sessions.h"
#include "core/store/session_lock.h"
#include "core/strategy/strategies.h"

#include <QThread>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// A promise that another thread will fulfil. If the run ends first, and so destroys it, the future throws an
/// InputError that says so.
template <typename Answer>
class PendingAnswer {
public:
    PendingAnswer() = default;
    PendingAnswer(const PendingAnswer&) = delete;
    PendingAnswer& operator=(const PendingAnswer&) = delete;
    ~PendingAnswer() {
        if (!set_) {
            promise_.set_exception(
                std::make_exception_ptr(InputError("the run is over", "Run it again to change it.")));
        }
    }

    std::future<Answer> future() { return promise_.get_future(); }

    template <typename... Value>
    void set(const std::exception_ptr& failure, const Value&... value) {
        set_ = true;
        failure ? promise_.set_exception(failure) : promise_.set_value(value...);
    }

private:
    std::promise<Answer> promise_;
    bool set_ = false;
};

/// A run that this process drives, on a thread of its own.
class DrivenRun final : public LiveHandle {
public:
    explicit DrivenRun(LiveStart start) : LiveHandle(start.record) {
        const RunStatus status{.info = start.recorder->info(),
                               .state = start.paused ? RunState::Paused : RunState::Running,
                               .session = record().session};
        publish(start.recorder->analysis().frame(), status);
        thread_.reset(
            QThread::create([this, status](LiveStart given) { drive(std::move(given), status); }, std::move(start)));
        thread_->start();
    }

    ~DrivenRun() override { detach(); }

    std::future<void> send(RunRequest request) override {
        const auto pending = std::make_shared<PendingAnswer<void>>();
        std::future<void> answer = pending->future();
        mailbox_->post([this, pending, request = std::move(request)] {
            loop_->request(request, [pending](const std::exception_ptr& failure) { pending->set(failure); });
        });
        return answer;
    }

    std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> changes) override {
        const auto pending = std::make_shared<PendingAnswer<WhatIfAnswer>>();
        std::future<WhatIfAnswer> answer = pending->future();
        mailbox_->post([this, pending, changes = std::move(changes)] {
            loop_->whatIf(changes, [pending](const std::exception_ptr& failure, const WhatIfAnswer& found) {
                pending->set(failure, found);
            });
        });
        return answer;
    }

    [[nodiscard]] TaskOutput output(AttemptId attempt, std::size_t mostBytes) const override {
        mailbox_->post([this, attempt] { loop_->refreshOutput(attempt); });
        return readOutput(record().place(), attempt, mostBytes);
    }

    void detach() {
        mailbox_->post([this] { loop_->detach(); });
        thread_->wait();
    }

private:
    void drive(LiveStart start, RunStatus status) {
        SnapshotPtr last;
        try {
            LiveLoop loop(std::move(start), mailbox_);
            loop_ = &loop;
            std::tie(status.info.progress, last) = loop.run([&](SnapshotPtr frame, RunState state) {
                status.state = state;
                publishFrame(std::move(frame), status);
            });
            status.state = stateAfter(status.info.progress);
        } catch (const std::exception& error) {
            status.state = RunState::Failed;
            status.problem = error.what();
        }
        // Only now, when the session is closed, is the run over for those who wait to open it.
        mailbox_->close();
        publish(std::move(last), std::move(status));
    }

    std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
    LiveLoop* loop_ = nullptr; ///< Only for the mailbox's jobs, which run only while it exists.
    std::unique_ptr<QThread> thread_;
};

RunInputs inputsToResume(const LiveRecord& record) {
    const SessionReader reader(record.session);
    Scenario scenario = reader.scenario(record.info.number);
    if (!record.strategy.empty()) {
        scenario.strategy = record.strategy;
        scenario.settings = record.settings;
    }
    scenario.priors.learned = learnedModelsFor(record.session);
    RunInputs inputs(std::move(scenario), Mode::Live);
    reader.readAdditions(record.info.number, [&](const Addition& addition) { addTo(inputs, addition); });
    return inputs;
}

} // namespace

RunHandlePtr launchLive(Scenario scenario, LiveOptions options) {
    const std::filesystem::path startFolder = resolveStartFolder(options.startFolder);
    const RunInputs declared = prepareRun(scenario, Mode::Live);
    scenario.workload = declared.scenario().workload; // With its functions' files, which the consent must cover.
    if (declared.taskCount() == 0 && !options.stayOpen) {
        throw InputError("there are no tasks to run", advise(Advice::GiveTasks));
    }
    const StrategyRow& strategy = findStrategy(scenario.strategy);
    std::vector<Note> warnings = checkLiveTasks(strategy, declared);
    std::ranges::move(unusedSettings(scenario.settings, strategy, declared), std::back_inserter(warnings));

    TestedEndpoints tested = testEndpoints(scenario.endpoints, strategy, declared, startFolder, !options.stayOpen);
    std::ranges::move(tested.warnings, std::back_inserter(warnings));
    scenario.endpoints = std::move(tested.endpoints);
    grantLaunch(scenario, startFolder);
    if (options.record.session.empty()) {
        options.record.session = defaultSessionPath(scenario.name);
    }
    scenario.priors.learned = learnedModelsFor(options.record.session);
    const RunInputs inputs = prepareRun(std::move(scenario), Mode::Live);

    options.record.depth = Depth::Full;
    auto recorder = std::make_unique<Recorder>(inputs, options.record);
    const LiveRecord record{.session = canonicalSessionPath(options.record.session),
                            .info = recorder->info(),
                            .token = posix::randomToken(),
                            .startFolder = startFolder,
                            .stayOpen = options.stayOpen,
                            .served = options.served};
    posix::makePrivateFolder(record.folder());
    record.save(*recorder->session());
    recorder->session()->sync().get();
    return std::make_shared<DrivenRun>(LiveStart{
        record, std::move(recorder), inputs, options.paused, std::move(warnings), {}, std::move(tested.waits)});
}

Liveness livenessOf(const std::filesystem::path& session, RunNumber run) {
    const std::vector<SavedRun> runs = SessionReader(session).runs();
    const auto wanted = [&](const SavedRun& saved) {
        return saved.info.mode == Mode::Live && !saved.info.recorded && (run == 0 || saved.info.number == run);
    };
    if (std::ranges::none_of(runs, wanted)) {
        return Liveness::Over;
    }
    if (isDriven(LiveRecord::read(session, run))) {
        return Liveness::Driven;
    }
    // Read again: it may have ended since.
    return LiveRecord::read(session, run).info.progress == RunProgress::Unfinished ? Liveness::Interrupted
                                                                                   : Liveness::Over;
}

ResumedRun resumeLive(LiveOptions options, RunNumber run) {
    const std::filesystem::path& session = options.record.session;
    run = LiveRecord::read(session, run).info.number;
    // From here on no other process can change the session.
    const std::shared_ptr<SessionWriter> writer = SessionWriter::open(session);
    const LiveRecord record = LiveRecord::read(session, run);
    if (record.info.progress != RunProgress::Unfinished || isDriven(record)) {
        throw InputError(
            fmt::format("run {} is {}", run, isDriven(record) ? "still going" : "over"),
            fmt::format("Only an interrupted run can be resumed; {} what did not complete.", advise(Advice::Rerun)),
            {session.string()});
    }
    if (!consentToResume(session, run).given()) {
        throw InputError("this user has not launched the run's commands before",
                         fmt::format("Read them, then {}.", advise(Advice::AgreeToCommands)), {session.string()});
    }
    RunInputs inputs = inputsToResume(record);
    record.save(*writer);
    options.record.depth = Depth::Full;
    const auto summary = std::make_shared<PendingAnswer<std::string>>();
    return {.handle =
                std::make_shared<DrivenRun>(LiveStart{record,
                                                      std::make_unique<Recorder>(run, options.record),
                                                      std::move(inputs),
                                                      options.paused,
                                                      {},
                                                      [summary](const std::string& text) { summary->set({}, text); }}),
            .summary = summary->future().share()};
}

void continueInBackground(const RunHandlePtr& run) {
    auto* driven = dynamic_cast<DrivenRun*>(run.get());
    if (driven == nullptr || !driven->status().active()) {
        return;
    }
    const LiveRecord& record = driven->record();
    startDetached({findProgram("signalbox"), "resume", record.session, "--run", std::to_string(record.info.number),
                   "--take-over"},
                  record.folder() / "console.log");
    driven->detach();
}

} // namespace signalbox
