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
            {.name = "race",
             .title = "Backfilling: twelve jobs, three strategies",
             .watchFor =
                 "Under fcfs the wide job C blocks all behind it, while easy lets short jobs into the gap without "
                 "delaying it. Then see auto reorder the queue so that most jobs finish sooner.",
             .speed = 120,
             .race = {"fcfs", "easy", "auto"},
             .page = DemoPage::Compare},
            {.name = "race-delta",
             .title = "Delta: twelve tasks, three machines",
             .watchFor = "Round-robin gives the slow pi every third task. Smallest-eta times each machine once, then "
                         "sends every task where it should finish first, and is done sooner.",
             .speed = 5,
             .race = {"round-robin", "smallest-eta"},
             .page = DemoPage::Compare},
            {.name = "race-cfm",
             .title = "CFM: eight jobs, too little memory",
             .watchFor = "First-fit leaves CPUs idle until a job's whole memory is free. Far-optimal pushes some into "
                         "far memory, so jobs run slower but more run at once, and all are done sooner.",
             .speed = 40,
             .race = {"first-fit", "far-optimal"},
             .page = DemoPage::Compare},
            {.name = "race-optimus",
             .title = "Optimus: four jobs, twelve CPUs",
             .watchFor = "Drf shares the CPUs equally. Optimus first probes each model, then gives more workers to "
                         "the vision jobs, which gain most from them, and the mean completion time falls.",
             .speed = 60,
             .race = {"drf", "optimus"},
             .page = DemoPage::Compare},
            {.name = "race-muri",
             .title = "Muri: six jobs, two GPUs",
             .watchFor = "Srsf gives each job a GPU of its own, while muri-s teams up jobs that wait on different "
                         "resources, and is done sooner. Both are told the true durations.",
             .speed = 80,
             .race = {"srsf", "muri-s"},
             .page = DemoPage::Compare},
            {.name = "continuum",
             .title = "Delta: from a Raspberry Pi to a GPU node",
             .watchFor =
                 "Each function is first tried on every kind of hardware, and then goes where it is predicted "
                 "to finish soonest. The GPU node gets most classify tasks, and the slow pis get little; round-robin "
                 "would take ten times as long.",
             .speed = 30,
             .page = DemoPage::Timeline},
            {.name = "backfill",
             .title = "A batch queue with backfilling",
             .watchFor = "Wide jobs hold a reservation while others slip into the gaps before it. Select a job to see "
                         "why it started when it did, then compare with fcfs, under which the mean wait is far longer.",
             .speed = 5000,
             .page = DemoPage::Timeline},
            {.name = "outage",
             .title = "An outage, stragglers and backups",
             .watchFor = "The campus endpoint dies after four minutes, and once its heartbeats time out its work moves "
                         "elsewhere. Tasks that run late get a backup on another endpoint, and the first to finish "
                         "wins.",
             .speed = 20,
             .page = DemoPage::Timeline},
            {.name = "far-memory",
             .title = "CFM: more jobs than memory",
             .watchFor = "Each job that is squeezed in pushes part of the others into far memory, and they grow back "
                         "as jobs end. Hardly any misses its deadline, where first-fit and edf leave CPUs idle and "
                         "miss over a fifth.",
             .speed = 60,
             .page = DemoPage::Policy},
            {.name = "elastic",
             .title = "Optimus: training jobs that grow and shrink",
             .watchFor = "Each model is probed, and then jobs shrink as others arrive and grow as they end. Click a "
                         "job to see its fitted speed, and where its loss should level off.",
             .speed = 240,
             .page = DemoPage::Policy},
            {.name = "interleave",
             .title = "Muri: jobs that take turns on one GPU",
             .watchFor = "Once GPUs run short, jobs that wait on different resources share them, and on average finish "
                         "sooner than under srsf. Both strategies are told the true durations; muri-l is not.",
             .speed = 300,
             .page = DemoPage::Policy},
            {.name = "pilots",
             .title = "Pilot jobs: many tasks, few submissions",
             .watchFor = "A few batch jobs wait in the queue once, and then run task after task. See them asked for as "
                         "work comes, released when idle, and replaced at their time limit.",
             .speed = 100,
             .page = DemoPage::Timeline},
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
