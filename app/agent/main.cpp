#include "core/agent/daemon.h"
#include "core/agent/limit_facts.h"
#include "core/agent/machine.h"
#include "core/agent/pilot_agent.h"
#include "core/agent/scope.h"
#include "core/agent/system_text.h"

#include <unistd.h>

#include <cstdio>

namespace {

constexpr const char* usage = R"(Starts and watches Signalbox's tasks on one machine. Signalbox runs it for you.

signalbox-agent start FOLDER [systemd]  start the agent of that folder, unless it runs; with systemd, in a scope of its own
signalbox-agent relay FOLDER [systemd]  the same, then join standard input and output to its socket
signalbox-agent describe [CGROUP]       print this machine's resources, and whether CGROUP, or systemd, can limit memory
signalbox-agent scoped UNIT ...         start or describe, within the scope that systemd has just made
signalbox-agent pilot FOLDER IDLE       be the agent of one node of a pilot job, until it has had no use for IDLE seconds
signalbox-agent attach FOLDER           join standard input and output to that agent
signalbox-agent records FOLDER          once it has gone, answer for it from its journal and output
)";

int run(const std::vector<std::string>& words) {
    using namespace signalbox::agent;
    const std::string command = words.empty() ? "" : words[0];
    const bool inScope = words.size() == 3 && words[2] == systemdCgroup;
    if ((command == "start" || command == "relay") && (words.size() == 2 || inScope)) {
        const signalbox::posix::Fd agent = inScope ? reachAgentInScope(words[1]) : reachAgent(words[1]);
        if (command == "relay") {
            relay(agent);
        }
    } else if (command == "scoped" && words.size() == 4 && words[2] == "start") {
        reachAgent(words[3], settleInScope(words[1]));
    } else if (command == "scoped" && words.size() == 3 && words[2] == "describe") {
        std::fputs(describeLimits(settleInScope(words[1])).c_str(), stdout);
    } else if (command == "pilot" && words.size() == 3) {
        return runPilotAgent(words[1], std::chrono::seconds(numberAfter(words[2], "")));
    } else if (command == "attach" && words.size() == 2) {
        relay(reachPilotAgent(words[1]));
    } else if (command == "records" && words.size() == 2) {
        answerFromRecords(words[1]);
    } else if (command == "describe" && words.size() <= 2) {
        std::fputs(describeMachine().c_str(), stdout);
        if (words.size() == 2) {
            std::fputs(describeLimits(words[1]).c_str(), stdout);
        }
    } else {
        std::fputs(usage, command == "--help" ? stdout : stderr);
        return command == "--help" ? 0 : 2;
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    // An inherited pipe or lock would stay open for as long as the agent lives.
    ::closefrom(STDERR_FILENO + 1);
    try {
        return run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "signalbox-agent: %s\n", error.what());
        return 3;
    }
}
