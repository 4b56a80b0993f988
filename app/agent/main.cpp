#include "core/agent/cgroup.h"
#include "core/agent/daemon.h"
#include "core/agent/machine.h"
#include "core/agent/pilot_agent.h"
#include "core/agent/system_text.h"

#include <unistd.h>

#include <cstdio>

namespace {

constexpr const char* usage = R"(Starts and watches Signalbox's tasks on one machine. Signalbox runs it for you.

signalbox-agent start FOLDER        start the agent of that folder, unless it is running
signalbox-agent relay FOLDER        the same, then join standard input and output to its socket
signalbox-agent describe [CGROUP]   print this machine's resources, and whether memory can be limited in CGROUP
signalbox-agent pilot FOLDER IDLE   be the agent of one node of a pilot job, until it has had no use for IDLE seconds
signalbox-agent attach FOLDER       join standard input and output to that agent
signalbox-agent records FOLDER      once it has gone, answer for it from its journal and output
)";

int run(const std::vector<std::string>& words) {
    using namespace signalbox::agent;
    const std::string command = words.empty() ? "" : words[0];
    if (command == "start" && words.size() == 2) {
        reachAgent(words[1]);
    } else if (command == "relay" && words.size() == 2) {
        relay(reachAgent(words[1]));
    } else if (command == "pilot" && words.size() == 3) {
        return runPilotAgent(words[1], std::chrono::seconds(numberAfter(words[2], "")));
    } else if (command == "attach" && words.size() == 2) {
        relay(reachPilotAgent(words[1]));
    } else if (command == "records" && words.size() == 2) {
        answerFromRecords(words[1]);
    } else if (command == "describe" && words.size() <= 2) {
        std::fputs(describeMachine().c_str(), stdout);
        if (words.size() == 2) {
            const std::string problem = MemoryGroup::problemWith(words[1]);
            std::printf("cgroup %s\n", problem.empty() ? "ok" : problem.c_str());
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
