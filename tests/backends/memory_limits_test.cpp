#include "core/agent/swap.h"
#include "core/backends/agent/agent_check.h"
#include "tests/backends/rig.h"
#include "tests/backends/stand_in_system.h"
#include "tests/support/dice.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

#include <fstream>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class MemoryLimitsTest : public QObject {
    Q_OBJECT

    static EndpointCheck limitsOf(const Endpoint& endpoint = {.name = "here"}) {
        const Scratch folder;
        return checkAgentEndpointWithLimits(endpoint, folder.path());
    }

    static void verifyRefusal(std::initializer_list<const char*> words, const Endpoint& endpoint = {.name = "here"}) {
        const EndpointCheck check = limitsOf(endpoint);
        QVERIFY(check.problems.empty() && !check.limitsMemory);
        for (const char* word : words) {
            QVERIFY2(check.whyNoMemoryLimits.contains(word), (word + (" in " + check.whyNoMemoryLimits)).c_str());
        }
    }

    /// Starts a task under a limit of 200 MiB, and gives its cgroup.
    static fs::path startLimited(Rig& rig, const Scratch& notes, Launch& launch) {
        rig.place.limitMemory = true;
        launch = rig.command(fmt::format(R"({}echo "$c" >{}; until test -e {}; do sleep 0.02; done)",
                                         StandInSystem::ownCgroup, notes.path("cgroup.txt").string(),
                                         notes.path("go").string()));
        launch.allocation.shares[0].held.memory = mebibytes(200);
        rig.start(launch);
        eventually([&] { return !linesOf(notes.path("cgroup.txt")).empty(); });
        return linesOf(notes.path("cgroup.txt")).at(0);
    }

private Q_SLOTS:
    void setsAndMovesLimits_data() {
        QTest::addColumn<QString>("where");
        for (const char* where : {"scope", "scope on a host", "by hand", "version 1"}) {
            QTest::newRow(where) << where;
        }
    }

    void setsAndMovesLimits() {
        QFETCH(QString, where);
        const StandInSystem system;
        Endpoint endpoint{.name = "here"};
        std::optional<Sshd> sshd;
        if (where == "scope on a host") {
            REQUIRE_SSHD();
            endpoint = sshd.emplace().endpoint("lab");
            std::ofstream(sshd->home() / ".bashrc", std::ios::app) << system.loginScript();
        } else if (where == "by hand") {
            endpoint.access.env["SIGNALBOX_CGROUP"] = system.path("cgroup/by-hand");
        } else if (where == "version 1") {
            endpoint.access.env["SIGNALBOX_CGROUP"] = system.write("old/memory.limit_in_bytes", "-1").parent_path();
        }
        const EndpointCheck check = limitsOf(endpoint);
        QVERIFY2(check.limitsMemory && check.memoryLimitWarnings.empty(), check.whyNoMemoryLimits.c_str());

        Rig rig(endpoint);
        Launch launch;
        const fs::path cgroup = startLimited(rig, system, launch);
        if (where.startsWith("scope")) {
            QCOMPARE(cgroup.parent_path().filename().string(), system.scopes().back());
            QCOMPARE(readFile(cgroup.parent_path() / "cgroup.subtree_control"), "+memory");
            QCOMPARE(processesIn(cgroup.parent_path() / "agent/cgroup.procs").size(), 1U);
        } else {
            QVERIFY(system.scopes().empty());
        }
        QVERIFY(isRunning(processesIn(cgroup / "cgroup.procs").at(0)));
        const fs::path limit = cgroup / (where == "version 1" ? "memory.limit_in_bytes" : "memory.high");
        QCOMPARE(readFile(limit), "209715200");
        launch.allocation.shares[0].held.memory = mebibytes(32);
        rig.executor().execute({}, Resize{launch.attempt, launch.allocation});
        QVERIFY(eventually([&] { return readFile(limit) == "33554432"; }));
        system.write("go", "");
        QCOMPARE(rig.await(launch.attempt).exit, Exit::Succeeded);
    }

    void saysHowToGetACgroup() {
        const StandInSystem system;
        verifyRefusal({"SIGNALBOX_CGROUP names cannot be used", "memory controller", "Unset it"},
                      {.name = "here", .access = {.env = {{"SIGNALBOX_CGROUP", system.path("bin")}}}});
        system.write("delegated", "pids\n");
        verifyRefusal({"not delegated", "Delegate=memory", "daemon-reload"});
        system.writeProgram("systemd-run", "echo 'Failed to connect to bus: No medium found' >&2; exit 1");
        verifyRefusal({"No medium found", "loginctl enable-linger", "login/cgroup.procs", "export SIGNALBOX_CGROUP="});
        system.write("cgroup/cgroup.controllers", "cpu pids\n");
        verifyRefusal({"cgroup_enable=memory"});
        system.write("proc/self/mountinfo", "31 25 0:27 / /old/memory rw - cgroup cgroup rw,memory\n");
        verifyRefusal({"cgroup v1", "sudo mkdir -p /old/memory/signalbox\n", "SIGNALBOX_CGROUP=/old/memory/signalbox"});
    }

    void touchesNoCgroupButItsOwnScope() {
        const StandInSystem system;
        system.write("proc/self/cgroup", "0::/by-hand\n");
        system.writeProgram("systemd-run", R"(while [ "$1" != -- ]; do shift; done; shift; exec "$@")");
        verifyRefusal({"did not start it in a scope"});
        QVERIFY(!fs::exists(system.path("cgroup/by-hand/agent")));
    }

    void saysHowToGetSwap() {
        const StandInSystem system;
        system.write("cgroup/user.slice/memory.swap.max", "0\n");
        verifyRefusal({"user.slice/memory.swap.max", "sudo systemctl set-property user.slice MemorySwapMax=infinity"});
        system.write("cgroup/user.slice/memory.swap.max", "max\n");
        system.write("proc/sys/vm/swappiness", "0\n");
        verifyRefusal({"sysctl vm.swappiness"});
        system.setSwap(0);
        system.write("delegated", "pids\n");
        verifyRefusal({"Delegate=memory", "no swap", "fallocate -l 3G", "mkswap", "swapon", "swappiness"},
                      {.name = "here", .farMemory = mebibytes(2500)});
    }

    void warnsOfLittleSwapAndOfALogout() {
        const StandInSystem system;
        system.write("cgroup/user.slice/memory.swap.max", "314572800\n");
        system.write("cgroup/user.slice/memory.swap.current", "104857600\n");
        system.writeProgram("loginctl", "echo Linger=no");
        const EndpointCheck check = limitsOf({.name = "here", .farMemory = mebibytes(201)});
        QVERIFY(check.limitsMemory);
        QVERIFY(check.memoryLimitWarnings.at(0).contains("room for 200 MiB"));
        QVERIFY(check.memoryLimitWarnings.at(1).contains("enable-linger"));
    }

    void measuresSwapAndWarnsWhenItRunsOut() {
        const StandInSystem system;
        Rig rig;
        rig.place.heartbeatTimeout = std::chrono::seconds(1);
        Launch launch;
        const fs::path cgroup = startLimited(rig, system, launch);
        const auto page = static_cast<std::int64_t>(agent::pageSize());
        // The agent must never read half a file.
        const auto put = [&](const fs::path& file, const std::string& text) {
            fs::rename(system.write("next", text), file);
        };
        put(cgroup / "memory.stat", fmt::format("anon 1\nswapcached {}\n", 100 * page));
        put(cgroup / "memory.swap.current", fmt::format("{}\n", 700 * page));
        QVERIFY(eventually([&] {
            const std::vector<NodeMeasured> seen = rig.seen<NodeMeasured>();
            return !seen.empty() && seen.back().far && seen.back().far->pages == 600;
        }));
        QCOMPARE(rig.seen<NodeMeasured>().back().far->held, Bytes(600 * page));

        put(cgroup / "memory.current", "209715200\n");
        QCOMPARE(rig.warnings(launch.attempt), "");
        put(system.path("proc/meminfo"), "SwapTotal: 1000 kB\nSwapFree: 0 kB\n");
        QVERIFY(eventually([&] { return rig.warnings(launch.attempt).contains("no free swap"); }));

        put(system.path("proc/vmstat"), "pswpin 1030\npswpout 2700\n");
        system.write("go", "");
        rig.await(launch.attempt);
        FarMeasured sum;
        for (const NodeMeasured& measured : rig.seen<NodeMeasured>()) {
            sum.in += measured.far.value_or(FarMeasured()).in;
            sum.out += measured.far.value_or(FarMeasured()).out;
        }
        QCOMPARE(sum.in, Bytes(30 * page));
        QCOMPARE(sum.out, Bytes(700 * page));
        QCOMPARE(rig.seen<NodeMeasured>().back().far->pages, 0U);
    }

    void addsUpProcessesWhereTheKernelDoesNotCountSwap() {
        const StandInSystem system;
        system.write("old/memory.stat", "rss 4096\n");
        system.write("old/cgroup.procs", "11\n12\n13\n");
        system.write("proc/11/status", "VmRSS:\t 9 kB\nVmSwap:\t     100 kB\n");
        system.write("proc/12/status", "VmSwap:\t      20 kB\n");
        QCOMPARE(agent::swappedBytesOf(system.path("old")), 120U * 1024);
    }

    /// Whatever their order, and among names that begin or end alike.
    void readsTheKernelsCounters() {
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Dice dice(seed);
            std::map<std::string, std::uint64_t> values;
            std::vector<std::string> lines;
            for (const char* name : {"swap", "swapcached", "total_swap", "total_swapcached", "zswap", "zswapped",
                                     "pswpin", "pswpout", "zswpin", "pswpin_zero"}) {
                values[name] = std::uint64_t{dice.below(1U << 30U)} << dice.below(12);
                lines.insert(lines.begin() + dice.below(lines.size() + 1), fmt::format("{} {}", name, values[name]));
            }
            const std::string text = fmt::format("{}\n", fmt::join(lines, "\n"));
            const std::uint64_t far = dice.below(1U << 30U);
            QCOMPARE(agent::swappedBytes(text, fmt::format("{}\n", values["swapcached"] + far)), far);
            QCOMPARE(agent::swappedBytes(text, fmt::format("{}\n", values["swapcached"] / 2)), 0U);
            QCOMPARE(agent::swappedBytes(text, ""), values["total_swap"]);
            QCOMPARE(agent::swapTraffic(text).in, values["pswpin"] * agent::pageSize());
            QCOMPARE(agent::swapTraffic(text).out, values["pswpout"] * agent::pageSize());
        }
    }
};

SIGNALBOX_SUITE(MemoryLimitsTest)
#include "memory_limits_test.moc"
