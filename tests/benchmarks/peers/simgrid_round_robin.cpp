// The round-robin benchmark for SimGrid: simgrid_round_robin TASKS.csv ENDPOINTS
// A master deals each task, as it arrives, to the next worker. Prints the makespan and the mean JCT.

#include <simgrid/s4u.hpp>

#include <cstdio>
#include <deque>
#include <fstream>
#include <string>
#include <vector>

namespace s4u = simgrid::s4u;

namespace {

struct PeerTask {
    double arrival = 0;
    double duration = 0;
};

std::vector<PeerTask> readPeerTasks(const char* path) {
    std::ifstream in(path);
    std::string line;
    std::getline(in, line);
    std::vector<PeerTask> tasks;
    while (std::getline(in, line)) {
        char* comma = nullptr;
        const double arrival = std::strtod(line.c_str(), &comma);
        tasks.push_back({arrival, std::strtod(comma + 1, nullptr)});
    }
    return tasks;
}

/// A worker's queue. A semaphore stands in for a mailbox, which would simulate a network that Signalbox is not given.
struct PeerQueue {
    std::deque<PeerTask> tasks;
    s4u::SemaphorePtr waiting = s4u::Semaphore::create(0);
};

} // namespace

int main(int argc, char** argv) {
    s4u::Engine engine(&argc, argv);
    if (argc != 3) {
        std::fputs("usage: simgrid_round_robin TASKS.csv ENDPOINTS\n", stderr);
        return 2;
    }
    const std::vector<PeerTask> tasks = readPeerTasks(argv[1]);
    std::vector<PeerQueue> queues(std::strtoul(argv[2], nullptr, 10));
    double totalJct = 0;

    s4u::NetZone* zone = s4u::create_empty_zone("cluster");
    s4u::Host* master = zone->create_host("master", 1.0);
    std::vector<s4u::Host*> hosts;
    hosts.reserve(queues.size());
    for (std::size_t i = 0; i < queues.size(); ++i) {
        hosts.push_back(zone->create_host("e" + std::to_string(i), 1.0));
    }
    zone->seal();

    for (std::size_t i = 0; i < queues.size(); ++i) {
        s4u::Actor::create("worker", hosts[i], [&, i] {
            for (std::size_t mine = i; mine < tasks.size(); mine += queues.size()) {
                queues[i].waiting->acquire();
                const PeerTask task = queues[i].tasks.front();
                queues[i].tasks.pop_front();
                s4u::this_actor::execute(task.duration);
                totalJct += s4u::Engine::get_clock() - task.arrival;
            }
        });
    }
    s4u::Actor::create("master", master, [&] {
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            s4u::this_actor::sleep_until(tasks[i].arrival);
            queues[i % queues.size()].tasks.push_back(tasks[i]);
            queues[i % queues.size()].waiting->release();
        }
    });
    engine.run();
    std::printf("%.3f %.3f\n", s4u::Engine::get_clock() - tasks.front().arrival,
                totalJct / static_cast<double>(tasks.size()));
}
