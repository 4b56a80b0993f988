#include "core/agent/slot.h"

#include "core/agent/running_job.h"
#include "core/agent/work_folder.h"
#include "core/agent/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include <csignal>

namespace signalbox::agent {
namespace {

class Slot {
public:
    explicit Slot(SlotContext context) : context_(std::move(context)) {}

    void serve() {
        while (receive()) {
            while (std::optional<Message> message = context_.agent.next()) {
                if (const auto* launch = std::get_if<Launch>(&*message)) {
                    context_.agent.sendNow(run(*launch));
                } else if (auto* definition = std::get_if<Define>(&*message)) {
                    definitions_[definition->name] = std::move(definition->bytes);
                } else if (std::holds_alternative<Finish>(*message)) {
                    return;
                }
            }
        }
    }

private:
    bool receive() {
        if (worker_ && !worker_->idle()) {
            worker_.reset();
        }
        return context_.agent.receive();
    }

    Ended run(const Launch& launch) {
        if (worker_ && !(worker_->runs() && worker_->suits(launch))) {
            worker_.reset();
        }
        std::optional<JobProcesses> processes;
        bool entered = false;
        try {
            enterFolder(launch);
            entered = true;
            if (!launch.call.empty()) {
                return call(launch);
            }
            processes.emplace(launch, context_);
        } catch (const std::runtime_error& error) {
            worker_.reset();
            return {.key = launch.key, .cause = Cause::NotStarted, .text = error.what(), .noFolder = !entered};
        }
        return RunningJob(launch, *processes, context_).finish();
    }

    Ended call(const Launch& launch) {
        std::optional<Ended> ended = worker_ ? worker_->call(launch, definitions_) : std::nullopt;
        return ended ? std::move(*ended) : worker_.emplace(launch, context_).call(launch, definitions_).value();
    }

    SlotContext context_;
    Definitions definitions_;
    std::optional<Worker> worker_; ///< After context_, so that the agent sees the socket close only when it has ended.
};

} // namespace

void runSlot(posix::Fd socket) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    // A slot blocks every signal and exits only when the agent does, so that a signal sent to all of Signalbox's
    // processes cannot leave a job unwatched.
    sigset_t signals;
    ::sigfillset(&signals);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    posix::Fd childSignals(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!childSignals) {
        posix::fail("cannot watch for the ends of processes");
    }

    const posix::Fd home(::open(".", O_PATH | O_DIRECTORY | O_CLOEXEC));
    Slot({.agent = Connection(std::move(socket)),
          .childSignals = std::move(childSignals),
          .agentFolder = "/proc/self/fd/" + std::to_string(home.get())})
        .serve();
}

} // namespace signalbox::agent
