// What the programs and services that a live run starts say back. These readers refuse nothing.

#include "core/agent/system_text.h"
#include "core/backends/files/rsync_listing.h"
#include "core/backends/globus/calls.h"
#include "core/backends/globus/submission_log.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/trainer/message_lines.h"
#include "tests/fuzz/targets.h"

#include <QJsonDocument>

namespace signalbox::fuzz {
namespace {

constexpr const char* receiptsSeed = R"({"sending": ["m"]}
{"sent": ["i"], "ordered": true}
{"ended": "m", "exit": 1, "code": 3, "seconds": 2.5}
)";

void checkEnd(const Exited& how) {
    require(how.runTime >= Duration{} && how.runTime <= forever, "a run time is in range");
}

void readAsSlurm(std::string_view text) {
    for (const auto& [job, reply] : slurm::repliesByJob(text)) {
        const std::string state = reply.queued.empty() ? "" : reply.queued.front().state;
        for (const auto& [word, details] : reply.lines) {
            checkEnd(slurm::exitOf({.state = state, .started = true, .record = slurm::exitRecordIn(details)}, text));
        }
    }
    for (const slurm::NodeRow& row : slurm::nodeRowsIn(text)) {
        require(row.size.cpus >= Cpus() && row.size.gpus >= Gpus() && row.size.memory >= Bytes(),
                "a node's size is not negative");
    }
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t before = rest.size();
        const std::size_t taken = slurm::takeBlock(rest).size();
        require(taken + rest.size() < before, "each block is taken once");
    }
}

void readAsGlobus(std::string_view text) {
    const globus::TaskStatus status(QJsonDocument::fromJson(QByteArrayView(text).toByteArray()).object());
    if (status.over) {
        checkEnd(status.toExited(forever));
    }
    const globus::SubmissionLog receipts(writeScratch("receipts", text));
    if (const globus::SubmissionLog::Ending* ending = receipts.ending("m")) {
        checkEnd(ending->how);
    }
}

void readAsTrainer(std::string_view text) {
    MessageLines pieces;
    std::vector<QJsonObject> messages = pieces.feed(text.substr(0, text.size() / 2)).messages;
    std::ranges::copy(pieces.feed(text.substr(text.size() / 2)).messages, std::back_inserter(messages));
    require(messages == MessageLines().feed(text).messages, "it does not matter where a stream is split");
}

void readAsSystem(std::string_view text) {
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
    require(agent::gpuPercentages(std::string(text)).size() <= lines, "a GPU takes a line");
    require(agent::numberAfter(text, "MemTotal:") == 0 || text.contains("MemTotal:"), "a figure has its label");
}

/// Each reader is a few lines, so every input goes to all of them.
bool readReply(std::string_view text) {
    readAsSlurm(text);
    readAsGlobus(text);
    readAsTrainer(text);
    readAsSystem(text);
    require(bytesSent(text) >= Bytes(), "a transfer's size is not negative");
    return true;
}

} // namespace

std::vector<Target> replyTargets() {
    return {{"replies",
             readReply,
             {"listed\npartitions - a b\nqueued 1.1 7 COMPLETED a,b None\nclaim 1.1 7\nexit 1.1 137 2500000 1\n",
              "n1|batch*|8|64000|gpu:a100:2(S:0,1),gpu:1|idle|up|1-00:00:00\n", "3\nabc0\n",
              "<f+++++++++ 1024\ncd+++++++++ 4096\n>f.st...... 7\n", "MemTotal:   2048 kB\n35\n[N/A]\n",
              R"({"status": "success", "result": "11\n{\"status\": 1, \"seconds\": 2.5, \"err\": \"bm8K\"}"})",
              R"({"status": "failed", "exception": "a\nWorkerLost"})", receiptsSeed,
              "{\"type\": \"register\", \"version\": 1}\n{\"type\": \"progress\", \"steps\": 4}\n"}}};
}

} // namespace signalbox::fuzz
