#include "core/live/control/control_server.h"

#include "core/analysis/sentences.h"
#include "core/live/control/json_values.h"
#include "core/live/live_loop.h"
#include "core/model/overloaded.h"

#include <QJsonArray>

namespace signalbox {
namespace {

/// From the end, so that the old records of a long run are seldom read.
std::vector<IncompleteTask> incompleteTasksOf(const Snapshot& run) {
    const std::size_t count = run.tasks.size() - run.totals.tasks.completed;
    std::vector<IncompleteTask> tasks;
    for (std::size_t index = run.tasks.size(); tasks.size() < count && index-- > 0;) {
        if (const TaskRecord& task = run.tasks[index]; task.phase != TaskPhase::Completed) {
            tasks.push_back({TaskId(index), task.ended()});
        }
    }
    std::ranges::reverse(tasks);
    return tasks;
}

} // namespace

ControlServer::ControlServer(LiveLoop& loop, std::filesystem::path socket)
    : loop_(loop), socket_(std::move(socket), [this](const QByteArray& line, const Answer& answer) {
          const auto incomplete = [this] { return incompleteTasksOf(*loop_.frame()); };
          perform(parseControlCall(line, loop_.inputs(), finder_, incomplete), answer);
      }) {}

void ControlServer::perform(ControlCall call, const Answer& answer) {
    std::visit(
        Overloaded{
            [&](control::Steer& given) { steer(std::move(given), answer); },
            [&](control::Status& status) {
                answer({}, statusObject(*loop_.frame(), loop_.state(), loop_.record(), status.tasks));
            },
            [&](control::Close&) { loop_.close([answer](const std::exception_ptr& failure) { answer(failure, {}); }); },
            [&](control::WhatIf& question) {
                loop_.whatIf(question.changes, [answer](const std::exception_ptr& failure, const WhatIfAnswer& found) {
                    answer(failure, whatIfObject(found));
                });
            },
            [&](control::RefreshOutput& refresh) {
                loop_.refreshOutput(refresh.attempt);
                answer({}, {});
            },
            [&](control::Subscribe& given) { subscribe(given, answer); },
            [&](control::Withdraw& given) { withdraw(given.tasks, answer); },
        },
        call);
}

void ControlServer::steer(control::Steer given, const Answer& answer) {
    struct Tally {
        std::size_t left = 0;
        std::exception_ptr firstFailure;
        QJsonArray added;
        QJsonArray warnings;
    };
    const auto tally = std::make_shared<Tally>(given.requests.size() + 1);
    const auto count = [tally, answer](const std::exception_ptr& failure) {
        tally->firstFailure = tally->firstFailure ? tally->firstFailure : failure;
        if (--tally->left == 0) {
            QJsonObject object{{"ids", tally->added}};
            if (!tally->warnings.empty()) {
                object["warnings"] = tally->warnings;
            }
            answer(tally->firstFailure, object);
        }
    };
    const std::size_t before = loop_.inputs().taskCount();
    std::ranges::transform(given.warnings, std::back_inserter(tally->warnings), &QString::fromStdString);
    for (RunRequest& request : given.requests) {
        for (const Note& warning : loop_.request(std::move(request), count)) {
            tally->warnings.append(QString::fromStdString(describe(loop_.inputs(), {Time(), warning})));
        }
    }
    finder_.catchUp(loop_.inputs());
    for (std::size_t index = before; index < loop_.inputs().taskCount(); ++index) {
        tally->added.append(QString::fromStdString(loop_.inputs().taskName(TaskId(index))));
    }
    count({});
}

void ControlServer::withdraw(std::span<const TaskId> tasks, const Answer& answer) {
    loop_.withdraw(tasks, [this, answer](const std::exception_ptr& failure, const std::vector<TaskId>& withdrawn) {
        answer(failure,
               {{"ids", jsonArray(withdrawn, [&](TaskId id) { return jsonText(loop_.inputs().taskName(id)); })}});
    });
}

void ControlServer::subscribe(control::Subscribe given, const Answer& answer) {
    const auto subscription = std::make_shared<Subscription>(
        loop_.analysis(), [this] { return loop_.frame(); }, loop_.record().place(), given.results);
    if (ending_) {
        subscription->end(*ending_);
    }
    subscriptions_.push_back(subscription);
    answer.stream({}, [subscription] { return subscription->nextLines(); });
}

void ControlServer::observe(std::span<const Event> events) {
    tellSubscribers([&](Subscription& subscription) { subscription.observe(events); });
}

void ControlServer::endStreams(RunState state) {
    ending_ = state;
    tellSubscribers([&](Subscription& subscription) { subscription.end(state); });
}

void ControlServer::tellSubscribers(const std::function<void(Subscription&)>& tell) {
    std::erase_if(subscriptions_, std::mem_fn(&std::weak_ptr<Subscription>::expired));
    for (const std::weak_ptr<Subscription>& subscription : subscriptions_) {
        tell(*subscription.lock());
    }
    socket_.feedStreams();
}

} // namespace signalbox
