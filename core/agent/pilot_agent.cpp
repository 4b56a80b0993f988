#include "core/agent/pilot_agent.h"

#include "core/agent/output_log.h"
#include "core/agent/server.h"
#include "core/model/overloaded.h"

#include <unistd.h>

#include <csignal>

namespace signalbox::agent {
namespace {

/// What the journal in the current folder says of each job.
class PastJobs {
public:
    explicit PastJobs(bool hasFolder) {
        const auto note = [this](Message record) {
            if (const auto* opened = std::get_if<Opened>(&record)) {
                identity_ = opened->identity;
            } else if (const auto* started = std::get_if<Started>(&record)) {
                jobs_[started->key].reset();
            } else if (auto* ended = std::get_if<Ended>(&record)) {
                const Key key = ended->key;
                jobs_[key] = std::move(*ended);
            }
        };
        whole_ = hasFolder && readJournal("journal", note);
    }

    [[nodiscard]] std::string identity() const { return whole_ ? identity_ : "incomplete"; }

    [[nodiscard]] Message answer(const Ask& ask) const {
        const auto job = jobs_.find(ask.key);
        if (job != jobs_.end() && job->second) {
            return *job->second;
        }
        if (!whole_ || (ask.doubt && job == jobs_.end())) {
            return Ended{
                .key = ask.key, .cause = Cause::Lost, .text = "its pilot's records were lost; it may have run"};
        }
        if (job == jobs_.end()) {
            return Unknown{ask.key};
        }
        return Ended{.key = ask.key,
                     .cause = Cause::Evicted,
                     .outBytes = sizeOfOutput(ask.key, JobFile::Out),
                     .errBytes = sizeOfOutput(ask.key, JobFile::Err)};
    }

private:
    static std::uint64_t sizeOfOutput(Key key, JobFile file) {
        std::error_code missing;
        const std::uint64_t size = std::filesystem::file_size("output/" + key.fileName(file), missing);
        return missing ? 0 : size;
    }

    std::string identity_;
    std::map<Key, std::optional<Ended>> jobs_;
    bool whole_ = false;
};

} // namespace

int runPilotAgent(const std::filesystem::path& folder, std::chrono::seconds idle) {
    PilotDuty duty(idle);
    posix::makePrivateFolder(folder);
    Server(std::filesystem::absolute(folder)).serveInPilot(duty);
    return PilotDuty::evicted() ? 128 + SIGTERM : 0;
}

posix::Fd reachPilotAgent(const std::filesystem::path& folder) {
    const posix::Clock::time_point giveUp = posix::Clock::now() + std::chrono::seconds(10);
    while (posix::Clock::now() < giveUp) {
        if (posix::Fd agent = posix::connectTo(Server::socketIn(folder))) {
            return agent;
        }
        ::usleep(20'000);
    }
    errno = ETIMEDOUT;
    posix::fail("no agent answers in " + folder.string());
}

void answerFromRecords(const std::filesystem::path& folder) {
    const PastJobs past(::chdir(folder.c_str()) == 0);
    FrameReader reader;
    std::string answers(relayMark);
    for (bool ended = false; !ended && posix::writeAll(STDOUT_FILENO, std::exchange(answers, {}));) {
        reader.feed(posix::readSome(STDIN_FILENO, ended));
        while (const std::optional<Message> message = reader.next()) {
            std::visit(Overloaded{
                           [&](const Hello&) { appendFrame(answers, Welcome{.identity = past.identity()}); },
                           [&](const Ask& ask) { appendFrame(answers, past.answer(ask)); },
                           [&](const Read& read) { appendFrame(answers, readChunk(read)); },
                           [](const auto&) {},
                       },
                       *message);
        }
    }
}

} // namespace signalbox::agent
