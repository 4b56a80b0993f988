#include "core/agent/container.h"
#include "core/agent/system_text.h"
#include "core/backends/process.h"
#include "core/posix/posix.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <fstream>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class MachineTest : public QObject {
    Q_OBJECT

    static EndpointCheck checked(const Endpoint& endpoint) {
        const Scratch folder;
        return checkEndpoint(endpoint, folder.path());
    }

    static bool warnsOf(const EndpointCheck& check, std::string_view text) {
        return std::ranges::any_of(check.warnings, [&](const std::string& warning) { return warning.contains(text); });
    }

    /// What a task that holds so many GPUs sees.
    static std::string devicesFor(Rig& rig, double gpus) {
        Launch launch = rig.command("printf %s \"[$CUDA_VISIBLE_DEVICES]\"");
        launch.allocation.shares[0].held.gpus = Gpus::of(gpus);
        const Exited exited = rig.run(launch);
        return rig.output(exited.attempt) + exited.message;
    }

private Q_SLOTS:
    void detectsMemory() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const auto total =
            static_cast<std::int64_t>(agent::numberAfter(posix::readWhole("/proc/meminfo"), "MemTotal:"));
        for (Endpoint endpoint : {Endpoint{.name = "here"}, sshd.endpoint("lab")}) {
            const Endpoint found = checked(endpoint).discovered;
            QVERIFY(found.memoryDetected && found.perNode.memory > mebibytes(1) &&
                    found.perNode.memory <= Bytes(total * 1024));
            endpoint.perNode.memory = mebibytes(1);
            QVERIFY(!checked(endpoint).discovered.memoryDetected);
            endpoint.memoryDetected = true;
            QVERIFY(checked(endpoint).discovered.perNode.memory > mebibytes(1));
        }
    }

    void readsAContainersLimits() {
        const Scratch root;
        const std::string mounts =
            fmt::format("30 25 0:26 / {0}/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
                        "31 25 0:27 /docker/c1 {0}/memory ro - cgroup cgroup rw,memory\n"
                        "32 25 0:28 /docker/c1 {0}/cpu ro - cgroup cgroup rw,cpu,cpuacct\n",
                        root.path().string());
        root.write("v2/pod/memory.max", "1000000\n");
        root.write("v2/pod/cpu.max", "max 100000\n");
        root.write("v2/pod/job/memory.max", "max\n");
        root.write("v2/pod/job/cpu.max", "250000 100000\n");
        const agent::ContainerLimits unified = agent::containerLimits("0::/pod/job\n", mounts);
        QCOMPARE(unified.memory, 1'000'000U);
        QCOMPARE(unified.cpus, 3U);

        root.write("memory/memory.limit_in_bytes", "2000000\n");
        root.write("cpu/cpu.cfs_quota_us", "50000\n");
        root.write("cpu/cpu.cfs_period_us", "100000\n");
        const std::string groups = "5:cpu,cpuacct:/docker/c1\n4:memory:/docker/c1\n0::/\n";
        QCOMPARE(agent::containerLimits(groups, mounts).memory, 2'000'000U);
        QCOMPARE(agent::containerLimits(groups, mounts).cpus, 1U);
        root.write("cpu/cpu.cfs_quota_us", "-1\n");
        QCOMPARE(agent::containerLimits(groups, mounts).cpus, agent::ContainerLimits::none);
        QCOMPARE(agent::containerLimits("4:memory:/outside\n", mounts).memory, agent::ContainerLimits::none);
    }

    void waitsForADescriptor() {
        Rig rig;
        QVERIFY(runProcess({.argv = {"/bin/sh", "-c", R"(ulimit -n 32; exec "$0" start "$1")",
                                     programPath("signalbox-agent"), rig.place.folder / "agent-0"}})
                    .ok());
        QVERIFY(runProcess({.argv = {"mkfifo", rig.place.startFolder / "gate"}}).ok());
        std::fstream gate(rig.place.startFolder / "gate");
        std::vector<Launch> launches;
        launches.reserve(30);
        for (int count = 0; count < 30; ++count) {
            rig.start(launches.emplace_back(rig.command("read -r line <gate; echo {id} >>ran")));
        }
        QVERIFY(eventually([&] { return !rig.seen<Note>().empty(); }));
        QVERIFY(rig.seen<Note>().at(0).text.contains("the others wait"));
        rig.executor().execute({}, Stop{launches.back().attempt});
        QCOMPARE(rig.await(launches.back().attempt).exit, Exit::Cancelled);
        QCOMPARE(rig.seen<Exited>().size(), 1U);

        gate << std::string(29, '\n') << std::flush;
        QVERIFY(eventually([&] { return rig.seen<Exited>().size() == launches.size(); }));
        QCOMPARE(std::ranges::count(rig.seen<Exited>(), Exit::Succeeded, &Exited::exit), 29);
        QCOMPARE(linesOf(rig.place.startFolder / "ran").size(), 29U);
    }

    void usesOnlyVisibleGpus() {
        for (const auto& [visible, count] : {std::pair("", 0), std::pair("-1", 0), std::pair("5", 1)}) {
            Endpoint endpoint{.name = "here", .access = {.env = {{"CUDA_VISIBLE_DEVICES", visible}}}};
            endpoint.perNode.gpus = Gpus::of(2);
            const EndpointCheck check = checked(endpoint);
            QCOMPARE(check.discovered.perNode.gpus, Gpus::of(count));
            QVERIFY(warnsOf(check, fmt::format("CUDA_VISIBLE_DEVICES names {}", count)));
            Rig rig(endpoint);
            QCOMPARE(devicesFor(rig, 2),
                     fmt::format("CUDA_VISIBLE_DEVICES leaves it {} of the 2 GPUs that it needs", count));
        }
    }

    void keepsAHostsOwnGpus() {
        REQUIRE_SSHD();
        const Sshd sshd;
        std::ofstream(sshd.home() / ".bashrc", std::ios::app) << "\nexport CUDA_VISIBLE_DEVICES=6,GPU-8932f937\n";
        Endpoint endpoint = sshd.endpoint("lab");
        endpoint.perNode.gpus = Gpus::of(4);
        endpoint = checked(endpoint).discovered;
        QCOMPARE(endpoint.perNode.gpus, Gpus::of(2));
        Rig rig(endpoint);
        QCOMPARE(devicesFor(rig, 2), "[6,GPU-8932f937]");
        QCOMPARE(devicesFor(rig, 0), "[]");
    }

    void countsGpusThatTellNoUse() {
        using Percentages = std::vector<std::optional<std::uint64_t>>;
        QVERIFY(agent::gpuPercentages("[N/A]\n37\n[Not Supported]\n") == (Percentages{std::nullopt, 37, std::nullopt}));
        QVERIFY(agent::gpuPercentages("No devices were found\nFailed\n\n").empty());
    }

    void asksLogindWhetherALogoutKills() {
        const Scratch tools;
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", (tools.path().string() + ':').c_str() + path);
        fs::permissions(tools.write("id", "#!/bin/sh\necho ada\n"), fs::perms::owner_all);
        const auto kills = [&](const char* all, const char* excluded, const char* only) {
            const std::string script = fmt::format("#!/bin/sh\nfor word; do case $word in KillUserProcesses) echo 'b "
                                                   "{}';; KillExcludeUsers) echo 'as {}';; "
                                                   "KillOnlyUsers) echo 'as {}';; esac; done\n",
                                                   all, excluded, only);
            fs::permissions(tools.write("busctl", script), fs::perms::owner_all);
            return warnsOf(checked({.name = "here"}), "logind kills");
        };
        QVERIFY(kills("true", "0", "0"));
        QVERIFY(kills("false", "0", R"(2 "bob" "ada")"));
        QVERIFY(!kills("false", "0", "0"));
        QVERIFY(!kills("true", R"(2 "root" "ada")", "0"));
        QVERIFY(!kills("true", "0", R"(1 "adam")"));
    }
};

SIGNALBOX_SUITE(MachineTest)
#include "machine_test.moc"
