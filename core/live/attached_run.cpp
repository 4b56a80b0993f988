// A window's view of a run that another process drives: events come from the session, and requests go to the socket.

#include "core/live/control/control_client.h"
#include "core/live/live.h"
#include "core/live/live_handle.h"
#include "core/live/repeat.h"
#include "core/store/spill_file.h"

#include <QJsonArray>

#include <thread>

namespace signalbox {
namespace {

class AttachedRun final : public LiveHandle {
public:
    AttachedRun(const std::filesystem::path& session, RunNumber run)
        : LiveHandle(LiveRecord::read(session, run)), replay_(session, record().info.number),
          spill_(spillToFileIn(record().folder())) {
        if (catchUp()) {
            follower_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
        }
    }

    std::future<void> send(RunRequest request) override {
        return ask<void>(
            [request = std::move(request)](const RunInputs& inputs) { return controlObject(request, inputs); },
            [](const QJsonObject&) {});
    }

    std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> changes) override {
        const auto question = [changes = std::move(changes)](const RunInputs& inputs) {
            QJsonArray list;
            for (const RunRequest& change : changes) {
                list.append(controlObject(change, inputs));
            }
            return QJsonObject{{"op", "what-if"}, {"changes", list}};
        };
        return ask<WhatIfAnswer>(question, whatIfFrom);
    }

    [[nodiscard]] TaskOutput output(AttemptId attempt, std::size_t mostBytes) const override {
        const auto refresh = [attempt](const RunInputs&) {
            return QJsonObject{{"op", "refresh-output"},
                               {"task", qint64{attempt.task.index()} + 1},
                               {"attempt", qint64{attempt.number}}};
        };
        std::ignore = ask<void>(refresh, [](const QJsonObject&) {});
        return readOutput(record().place(), attempt, mostBytes);
    }

private:
    /// Requests go in order, from a thread that needs nothing of this object, so that detaching never waits for one.
    template <typename Answer>
    std::future<Answer> ask(std::function<QJsonObject(const RunInputs&)> question,
                            std::function<Answer(const QJsonObject&)> convert) const {
        std::packaged_task<Answer()> exchange([driven = record(), inputs = snapshot()->inputs,
                                               question = std::move(question), convert = std::move(convert)] {
            const std::optional<QJsonObject> answer = askRun(driven, question(inputs));
            return answer ? convert(*answer) : refusedAsOver<Answer>().get();
        });
        std::future<Answer> answer = exchange.get_future();
        std::promise<void> turn;
        const std::scoped_lock guard(askMutex_);
        std::future<void> earlier = std::exchange(lastAsked_, turn.get_future());
        std::thread([earlier = std::move(earlier), exchange = std::move(exchange), turn = std::move(turn)]() mutable {
            if (earlier.valid()) {
                earlier.wait();
            }
            exchange();
            turn.set_value();
        }).detach();
        return answer;
    }

    void follow(const std::stop_token& stop) {
        try {
            repeatUntilStopped(stop, std::chrono::milliseconds(200), [this] { return catchUp(); });
        } catch (const std::exception& error) {
            publish(nullptr, {.info = record().info,
                              .state = RunState::Failed,
                              .session = record().session,
                              .problem = error.what()});
        }
    }

    /// Returns whether the run goes on. The socket, the run's row and its events are read in that order, so that the
    /// events are at least as new as the status.
    bool catchUp() {
        const RunNumber run = record().info.number;
        std::optional<QJsonObject> answer;
        try {
            answer = askRun(record(), {{"op", "status"}}, std::chrono::seconds(2));
        } catch (const EnvironmentError&) {
            answer.emplace(); // It is stopped or busy, but there.
        }
        RunStatus status{.info = replay_.reader().run(run).info, .session = record().session};
        replay_.catchUp();
        Analysis& analysis = replay_.analysis();
        analysis.spill(*spill_);
        const bool going = answer && status.info.progress == RunProgress::Unfinished;
        if (!going) {
            status.state = stateAfter(status.info.progress);
        } else if (answer->value("state") == "paused") {
            status.state = RunState::Paused;
        }
        publishFrame(going ? analysis.frame() : analysis.snapshot(), std::move(status));
        return going;
    }

    SessionReplay replay_;
    std::unique_ptr<Spill> spill_;
    mutable std::mutex askMutex_;
    mutable std::future<void> lastAsked_;
    std::jthread follower_;
};

} // namespace

RunHandlePtr attachLive(const std::filesystem::path& session, RunNumber run) {
    return std::make_shared<AttachedRun>(session, run);
}

} // namespace signalbox
