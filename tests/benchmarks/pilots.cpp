// Short tasks on pilots beside xargs -P inside one allocation, on a real Slurm with 16 CPUs that this program starts.
// Each time is that of a whole command, from before its first submission until it has exited.
//
// Usage: bench_pilots [TASKS]

#include "tests/benchmarks/stopwatch.h"
#include "tests/remote/cluster.h"
#include "tests/support/processes.h"
#include "tests/support/sshd.h"

#include <QCoreApplication>

namespace {

using namespace signalbox::test;

constexpr int cpusPerNode = 8;
constexpr int nodes = 2;
constexpr double mostOverXargs = 1.15;
constexpr int mostSubmissions = 4;

struct Timed {
    double seconds = 0;
    int submissions = 0;
};

int submitProbe(const Cluster& cluster) {
    const std::string id = cluster.run("sbatch", {"--parsable", "--hold", "-o", "/dev/null", "--wrap", "true"});
    cluster.run("scancel", {id.c_str()});
    return std::stoi(id);
}

/// Throws unless the command succeeds and each task has run once.
Timed timed(const Cluster& cluster, const Scratch& folder, const QStringList& command, std::size_t tasks) {
    eventually([&] { return cluster.queue("%i").empty(); });
    const int firstJob = submitProbe(cluster);
    QProcess process;
    process.setWorkingDirectory(folder.path().c_str());
    Stopwatch watch(CLOCK_PROCESS_CPUTIME_ID);
    process.start("env", QStringList{("SLURM_CONF=" + cluster.endpoint().access.env["SLURM_CONF"]).c_str(),
                                     ("XDG_DATA_HOME=" + folder.path("data").string()).c_str()} +
                             command);
    process.waitForFinished(-1);
    const double seconds = watch.lap().wall / 1000;
    if (process.exitCode() != 0 || linesOf(folder.path("ran")).size() != tasks) {
        throw std::runtime_error(process.readAllStandardError().toStdString());
    }
    // sbatch --test-only takes an id too, so only the jobs that Slurm lists count.
    int submissions = 0;
    for (const QByteArray& id :
         QByteArray(cluster.run("squeue", {"-h", "-t", "all", "-o", "%i"}).c_str()).split('\n')) {
        submissions += id.toInt() > firstJob ? 1 : 0;
    }
    return {seconds, submissions};
}

std::string taskIn(const Scratch& folder) {
    return fmt::format("sleep 2; echo >>{}", folder.path("ran").string());
}

Timed timeXargs(const Cluster& cluster, std::size_t tasks) {
    const Scratch folder;
    // The nodes are both this computer, so one xargs can use the CPUs of both.
    const std::string script =
        fmt::format("seq {} | xargs -P {} -n 1 sh -c '{}'", tasks, nodes * cpusPerNode, taskIn(folder));
    return timed(cluster, folder, {"salloc", "--nodes=2", "--exclusive", "sh", "-c", script.c_str()}, tasks);
}

Timed timePilots(const Cluster& cluster, const std::string& fields, std::size_t tasks) {
    const Scratch folder;
    std::string scenario = fmt::format("endpoints: [{{name: main, pilot: true, {}}}]\ntasks:\n", fields);
    for (std::size_t task = 0; task < tasks; ++task) {
        scenario += fmt::format("  - {{command: '{}'}}\n", taskIn(folder));
    }
    folder.write("s.yaml", scenario);
    return timed(cluster, folder,
                 {programPath("signalbox").c_str(), "run", "s.yaml", "--live", "--set", "keep_awake=false"}, tasks);
}

bool compare(std::size_t tasks) {
    const Cluster cluster(Cluster::Kind::Plain, cpusPerNode);
    const Sshd sshd;
    fmt::print("{} tasks of 2 s on {} CPUs\n", tasks, nodes * cpusPerNode);
    const double xargs = timeXargs(cluster, tasks).seconds;
    fmt::print("  {:<30}{:6.1f} s\n", "xargs in one allocation", xargs);
    bool met = true;
    const std::string login = fmt::format(", login: head, ssh_config: '{}'", sshd.clientConfig().string());
    for (const auto& [name, fields] : {std::pair("pilots", std::string()), {"pilots, through a login host", login}}) {
        const Timed pilots = timePilots(cluster, cluster.fields() + fields, tasks);
        fmt::print("  {:<30}{:6.1f} s, {:.2f} times as long, {} submissions\n", name, pilots.seconds,
                   pilots.seconds / xargs, pilots.submissions);
        met = met && pilots.seconds <= mostOverXargs * xargs && pilots.submissions <= mostSubmissions;
    }
    fmt::print("target: at most {} times as long, and {} submissions\n", mostOverXargs, mostSubmissions);
    return met;
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    if (const std::string why = Sshd::available() ? Cluster::whyUnavailable() : "needs sshd"; !why.empty()) {
        fmt::print("skipped: it {}\n", why);
        return 0;
    }
    try {
        return compare(argc > 1 ? std::stoul(argv[1]) : 300) ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "a run failed: {}\n", error.what());
        return 2;
    }
}
