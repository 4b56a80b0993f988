#include "core/formats/demos.h"

#include "core/formats/load.h"

#include <fmt/format.h>

namespace signalbox {

Scenario Demo::scenario() const {
    Scenario loaded = loadScenario({.scenario = name + ".yaml",
                                    .scenarioText = std::string(text),
                                    .mode = live ? Mode::Live : Mode::Simulated})
                          .scenario;
    loaded.name = name;
    return loaded;
}

const std::vector<Demo>& allDemos() {
    static const std::vector<Demo> all = [] {
        std::vector<Demo> demos{
            {.name = "continuum",
             .title = "Delta: from a Raspberry Pi to a GPU node",
             .watchFor =
                 "Each function is first tried on every kind of hardware, and then goes where it is predicted to "
                 "finish soonest. Watch the ETA error fall as the run learns, and the slow endpoints take work only "
                 "when the fast ones have queues.",
             .speed = 30},
            {.name = "backfill",
             .title = "A batch queue with backfilling",
             .watchFor =
                 "Wide jobs hold a reservation while short ones slip into the gaps before it. Select a waiting job "
                 "to see what it waits for, then compare with fcfs to see the gaps stay empty.",
             .speed = 5000},
            {.name = "outage",
             .title = "An outage, stragglers and backups",
             .watchFor =
                 "The campus endpoint dies after four minutes, and once its heartbeats time out its work moves "
                 "elsewhere. Tasks that run late get a backup on another endpoint, and the first to finish wins.",
             .speed = 20},
            {.name = "race",
             .title = "Twelve jobs, three strategies",
             .watchFor =
                 "Under fcfs the wide job C blocks all behind it, while easy lets short jobs into the gap without "
                 "delaying it. Then see auto reorder the queue so that most jobs finish sooner.",
             .speed = 120,
             .race = {"fcfs", "easy", "auto"}},
            {.name = "far-memory",
             .title = "CFM: more jobs than memory",
             .watchFor =
                 "On the Policy page, each job that is squeezed in pushes part of the others into far memory, "
                 "and they grow back as jobs end. Compare with first-fit, which leaves CPUs idle for want of memory.",
             .speed = 60,
             .onPolicyPage = true},
            {.name = "elastic",
             .title = "Optimus: training jobs that grow and shrink",
             .watchFor =
                 "Each model is probed, and then workers and servers go to the jobs that they speed up most. On "
                 "the Policy page, click a job to see its fitted speed and where its loss should level off.",
             .speed = 180,
             .onPolicyPage = true},
            {.name = "interleave",
             .title = "Muri: jobs that take turns on one GPU",
             .watchFor =
                 "Once GPUs run short, jobs that wait on storage share them with jobs that compute. The Policy "
                 "page shows their stages interlock; compare with srsf, where each GPU idles while its job loads.",
             .speed = 300,
             .onPolicyPage = true},
            {.name = "pilots",
             .title = "Pilot jobs: many tasks, few submissions",
             .watchFor = "A few batch jobs wait in the queue once, and then run task after task. On the Timeline, "
                         "see them asked for as work comes, released when idle, and replaced at their time limit.",
             .speed = 100},
            {.name = "local",
             .title = "Real commands on this computer",
             .watchFor = "Sixty harmless commands really run here: they sleep, count and take checksums, and write no "
                         "files. The first ETAs rest on time limits, and the error falls as run times are measured.",
             .live = true},
        };
        for (Demo& demo : demos) {
            demo.text = demoText(demo.name);
        }
        return demos;
    }();
    return all;
}

const Demo& findDemo(std::string_view name) {
    std::vector<std::string> names;
    for (const Demo& demo : allDemos()) {
        if (demo.name == name) {
            return demo;
        }
        names.push_back(demo.name);
    }
    throw InputError(fmt::format("there is no demo named '{}'", name), suggestNames(name, names));
}

} // namespace signalbox
