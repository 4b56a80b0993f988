// A watch that another process polls, or nobody does: the log comes from the session, and questions go to the socket.

#include "core/live/control/control_client.h"
#include "core/live/repeat.h"
#include "core/live/watch/published_watch.h"
#include "core/live/watch/shared_watch.h"
#include "core/live/watch/watch_protocol.h"
#include "core/live/watch/watch_record.h"

#include <thread>

namespace signalbox {
namespace {

class AttachedWatch final : public PublishedWatch {
public:
    explicit AttachedWatch(WatchRecord record) : record_(std::move(record)) {
        if (catchUp()) {
            follower_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
        }
    }

    [[nodiscard]] bool pollsHere() const override { return false; }

    [[nodiscard]] std::future<std::vector<StartOption>> when(JobRequest job) override {
        return ask("when", jobRequestObject(job), startOptionsFrom);
    }

    [[nodiscard]] std::future<ClusterWhatIf> tryChange(QueueChange change) override {
        return ask("what-if", queueChangeObject(change), clusterWhatIfFrom);
    }

private:
    std::future<void> stop() override {
        return ask("stop", {}, [](const QJsonObject&) {});
    }

    /// From a thread that needs nothing of this object, so that detaching never waits for an answer.
    template <typename Convert, typename Result = std::invoke_result_t<Convert, QJsonObject>>
    std::future<Result> ask(const char* op, QJsonObject request, Convert convert) const {
        request["op"] = op;
        std::packaged_task<Result()> exchange([socket = record_.controlSocket(), request, convert] {
            const std::optional<QJsonObject> answer = askSocket(socket, request);
            return answer ? convert(*answer) : throw watchNotGoing();
        });
        std::future<Result> answer = exchange.get_future();
        std::thread(std::move(exchange)).detach();
        return answer;
    }

    void follow(const std::stop_token& stop) {
        try {
            repeatUntilStopped(stop, std::chrono::milliseconds(500), [this] { return catchUp(); });
        } catch (const std::exception& error) {
            publish(nullptr, {.info = status().info,
                              .state = RunState::Failed,
                              .session = record_.session,
                              .problem = error.what()});
        }
    }

    /// Returns whether the watch goes on. The socket, the record and the log are read in that order, so that nothing is
    /// shown as newer than it is.
    bool catchUp() {
        Freshness found{.every = record_.every};
        RunStatus now{.session = record_.session};
        bool going = true;
        try {
            const auto answer = askRun(record_, {{"op", "freshness"}}, std::chrono::seconds(2));
            if (going = answer.has_value(); going) {
                found = freshnessFrom(*answer);
                now.problem = answer->value("session_problem").toString().toStdString();
            }
        } catch (const EnvironmentError&) {
            going = isDriven(record_);
            found.problem = going ? "The process that watches the cluster does not answer." : "";
        }
        const WatchRecord saved = WatchRecord::read(record_.session, record_.info.number);
        now.info = saved.info;
        now.state = going ? RunState::Running : stateAfter(saved.info.progress);
        SnapshotPtr fresh;
        if (pollsShown_ != saved.polls) {
            fresh = setLog(SessionReader(record_.session).watchLog(saved.info.number));
            pollsShown_ = saved.polls;
        }
        // What is shown is the session's, which falls behind the watch while it cannot be written.
        found.age = saved.age();
        const bool changed = fresh || !going || found.problem != freshness().problem ||
                             now.problem != status().problem || now.info.name != status().info.name;
        setFreshness(std::move(found));
        if (changed) {
            publish(std::move(fresh), std::move(now));
        }
        return going;
    }

    const WatchRecord record_;
    std::optional<std::uint64_t> pollsShown_;
    std::jthread follower_;
};

} // namespace

WatchHandlePtr openWatch(const std::filesystem::path& session, RunNumber run) {
    return std::make_shared<AttachedWatch>(WatchRecord::read(session, run));
}

} // namespace signalbox
