#include "core/formats/text/marked_text.h"
#include "core/formats/text/strings.h"
#include "core/model/job_options.h"
#include "core/store/session_reader.h"
#include "core/watch/cluster_source.h"
#include "tests/app/program.h"
#include "tests/remote/cluster.h"
#include "tests/support/processes.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;
using namespace std::chrono_literals;

/// Watches a real Slurm as an ordinary user, "daemon", while "bin" and "sys" use it too.
class SlurmWatchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;
    std::unique_ptr<Scratch> folder_;
    QString began_;

    static QStringList asUser(const QString& user) { return {"--reuid=" + user, "--regid=" + user, "--clear-groups"}; }

    /// With scripts for a watch's PATH that record each of Slurm's commands, and run it as "daemon".
    void startCluster(Cluster::Kind kind) {
        began_ = QDateTime::currentDateTime().addSecs(-60).toString(Qt::ISODate);
        cluster_ = std::make_unique<Cluster>(kind);
        folder_ = std::make_unique<Scratch>();
        std::filesystem::permissions(folder_->path(), std::filesystem::perms::others_exec,
                                     std::filesystem::perm_options::add);
        for (const char* user : {"daemon", "bin", "sys"}) {
            cluster_->admit(user);
        }
        for (const std::string_view command :
             formats::split("id sacct sacctmgr salloc sattach sbatch sbcast scancel scontrol "
                            "scrontab sdiag sinfo sprio squeue sreport srun sshare sstat strigger",
                            " ")) {
            const std::string script = fmt::format(
                "#!/bin/sh\necho \"{0} $*\" >>\"${{0%/*}}/../calls\"\nexec setpriv {1} /usr/bin/{0} \"$@\"\n", command,
                asUser("daemon").join(' ').toStdString());
            std::filesystem::permissions(folder_->write(fmt::format("bin/{}", command), script),
                                         std::filesystem::perms::owner_all);
        }
    }

    [[nodiscard]] SlurmAccess access() const {
        SlurmAccess access{.env = cluster_->endpoint().access.env};
        access.env["PATH"] = folder_->path("bin").string() + ":/usr/bin:/bin";
        return access;
    }

    /// Gives the job's id.
    QString submit(const QString& user, const QStringList& options, const QString& command = "true") const {
        return cluster_
            ->run("setpriv", asUser(user) +
                                 QStringList{"sbatch", "--parsable", "--time=5", "--chdir=/", "--output=/dev/null"} +
                                 options + QStringList{"--wrap=" + command})
            .c_str();
    }
    [[nodiscard]] QString untilReleased() const {
        return QString("until test -e '%1'; do sleep 0.2; done").arg(folder_->path("released").c_str());
    }
    [[nodiscard]] bool shows(const QString& job, std::string_view state) const {
        return eventually(
            [&] { return cluster_->run("squeue", {"-h", "-t", "all", "-j", job, "-o", "%T"}).starts_with(state); });
    }

    void startWatching(QProcess& process) const {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const auto& [name, value] : access().env) {
            environment.insert(name.c_str(), value.c_str());
        }
        process.setProcessEnvironment(environment);
        process.start(programPath("signalbox").c_str(),
                      {"watch", "--every=1s", "--session", folder_->path("watch.signalbox").c_str()});
    }

    /// Reads that watch's session until its log satisfies the condition.
    bool readUntil(WatchLog& log, const std::function<bool()>& condition) const {
        return eventually(
            [&] {
                QTest::qWait(300);
                try {
                    log = SessionReader(folder_->path("watch.signalbox")).watchLog(1);
                } catch (const InputError&) {
                    return false; // It has not saved its first poll yet.
                }
                return condition();
            },
            60s);
    }

    /// Polls until the log satisfies the condition.
    static bool pollUntil(ClusterSource& source, WatchLog& log, const std::function<bool()>& condition) {
        return eventually(
            [&] {
                QTest::qWait(300);
                source.poll(log, 24h, {});
                return condition();
            },
            60s);
    }

    /// Of its last life. None if the log lacks it.
    static TaskId taskOf(const WatchLog& log, const QString& job) {
        TaskId found;
        for (const TaskId task : log.scenario.workload->rows().ids()) {
            found = log.scenario.workload->name(task) == job.toStdString() ? task : found;
        }
        return found;
    }
    static RecordedState stateOf(const WatchLog& log, const QString& job) {
        const TaskId task = taskOf(log, job);
        return task ? log.scenario.workload->recordings[task].state : RecordedState::Unknown;
    }
    static QString blindSpotsOf(const WatchLog& log) {
        return fmt::format("{}", fmt::join(log.status.blindSpots, "\n")).c_str();
    }

    /// A line for each life of each job, with the cells of accountedHistory().
    static QStringList historyOf(const Workload& log) {
        const auto seconds = [&](Time time) {
            return time == never ? "None" : fmt::format("{}", toSeconds(time + log.origin->since1970));
        };
        QStringList lines;
        for (const TaskId task : log.rows().ids()) {
            const TaskRow& row = log.rows()[task];
            const Recording& recording = log.recordings[task];
            const JobOptions options = jobOptionsOf(row.details());
            lines << fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", log.name(task),
                                 log.users[row.user], options.account, options.qos, log.partitions[row.partition],
                                 seconds(row.arrival - recording.held), seconds(row.arrival), seconds(recording.start),
                                 seconds(recording.finish), row.timeLimit / 1min, row.nodes, row.cpus.value(),
                                 recording.host, log.functions[row.function], nameOf(recording.state),
                                 recording.exitCode.value_or(0), std::max(row.gpus.value(), 0.0))
                         .c_str();
        }
        lines.sort();
        return lines;
    }

    [[nodiscard]] QStringList accountedHistory() const {
        constexpr std::size_t width = 18;
        const QString format = "--format=JobID,User,Account,QOS,Partition,Submit,Eligible,Start,End,TimelimitRaw,"
                               "NNodes,NCPUS,NodeList,JobName,State,ExitCode,AllocTRES,ReqTRES";
        const std::string answer = cluster_->run(
            "env", {"SLURM_TIME_FORMAT=%s", "sacct", "-aXDnp", "--delimiter=<>", "--starttime=" + began_, format});
        const formats::MarkedRows rows(answer, "<>", width);
        QStringList lines;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            QStringList cells;
            for (std::size_t column = 0; column < width; ++column) {
                cells << rows.text(row, column).c_str();
            }
            // Slurm now and then leaves the GPUs of a requeued job out of AllocTRES.
            const QString requested = cells.takeLast();
            const QString tres = cells.takeLast() + ',' + requested;
            const QString gpus = QRegularExpression("gres/gpu=(\\d+)").match(tres).captured(1);
            const QStringList exit = cells.takeLast().split(':');
            cells.back() = cells.back().section(' ', 0, 0);
            cells << (exit[1] == "0" ? exit[0] : QString::number(128 + exit[1].toInt()))
                  << QString::number(gpus.toInt());
            lines << cells.join(' ');
        }
        lines.sort();
        return lines;
    }

    /// The first of the recorded commands that is not known to only read.
    [[nodiscard]] QString callThatMayWrite() const {
        const QRegularExpression reads("^(id|squeue|sacct|scontrol( -[ao])* show|sacctmgr -P show) ");
        for (const std::string& call : linesOf(folder_->path("calls"))) {
            if (!reads.match(call.c_str()).hasMatch()) {
                return call.c_str();
            }
        }
        return {};
    }

private Q_SLOTS:
    void cleanup() { cluster_.reset(); }

    void theHistoryOfABusyClusterEqualsSaccts() {
        REQUIRE_SLURM(Cluster::Kind::Accounting);
        startCluster(Cluster::Kind::Accounting);
        QVERIFY(shows(submit("bin", {"--job-name=before | the\nwatch"}, "exit 3"), "FAILED"));
        QProcess watch;
        startWatching(watch);
        WatchLog log;
        const auto sees = [&](const std::function<bool()>& condition) { return readUntil(log, condition); };
        const auto holdOf = [&](const QString& job) {
            const QueueEntry* entry = log.status.entryOf(taskOf(log, job));
            return entry != nullptr ? std::optional(entry->hold) : std::nullopt;
        };

        const QString parts = submit("sys", {"--ntasks=1", ":", "--ntasks=1", "--time=5"}, untilReleased());
        const QString requeued = submit("bin", {"--gres=gpu:1", "--job-name=a,\"b\"|c"}, untilReleased());
        const QString array = submit("daemon", {"--array=1-7:2%2"}, untilReleased());
        const QString held = submit("sys", {"--hold", "--partition=short,main"});
        const QString later = submit("bin", {"--dependency=afterany:" + array, "--nodelist=n1"}, "kill $$");
        cluster_->run("scontrol", {"hold", array + "_7"});
        QVERIFY(sees([&] {
            return stateOf(log, parts + "+1") == RecordedState::Running &&
                   stateOf(log, requeued) == RecordedState::Running &&
                   holdOf(array + "_5") == QueueEntry::Hold::Dependency;
        }));
        QCOMPARE(blindSpotsOf(log), "");
        QVERIFY(log.status.user == "daemon" && log.status.name == "test" && !log.scenario.rules->associations.empty());
        QVERIFY(holdOf(held) == QueueEntry::Hold::Held && holdOf(array + "_7") == QueueEntry::Hold::Held);
        QCOMPARE(log.status.entryOf(taskOf(log, later))->after.size(), 4U);

        cluster_->run("scontrol", {"update", "NodeName=n2", "State=DRAIN", "Reason=disk | fan"});
        cluster_->run("scontrol", {"requeue", requeued});
        QVERIFY(sees([&] { return holdOf(requeued) == QueueEntry::Hold::BeginTime; }));
        QCOMPARE(log.status.nodes.at(1).reason, "disk | fan");
        cluster_->restartController([] { QTest::qWait(2000); });
        const Time beforeRestart = log.status.polledAt;
        QVERIFY(sees([&] { return log.status.polledAt > beforeRestart + 2s; }));
        QCOMPARE(stateOf(log, array + "_1"), RecordedState::Running);

        cluster_->run("scontrol", {"update", "NodeName=n2", "State=RESUME"});
        cluster_->run("scontrol", {"release", held + ',' + array + "_7"});
        cluster_->run("scontrol", {"update", "JobId=" + requeued, "StartTime=now", "TimeLimit=4"});
        folder_->write("released", "");
        sees([&] { return cluster_->queue("%i").empty() && historyOf(*log.scenario.workload) == accountedHistory(); });
        QCOMPARE(historyOf(*log.scenario.workload), accountedHistory());
        QCOMPARE(log.scenario.workload->size(), 11U);
        const NodeClosure& drain = log.scenario.rules->closures.at(0);
        QVERIFY(drain.name == "disk | fan" && drain.nodes == std::vector<std::string>{"n2"} &&
                drain.to <= log.status.polledAt);
        QVERIFY(log.status.gaps.empty());
        watch.terminate();
        QCOMPARE(finishOf(watch).status, 0);
        QCOMPARE(callThatMayWrite(), "");
    }

    void withoutAccountingThroughALinkThatDropsAndWithPrivateData() {
        REQUIRE_SLURM();
        REQUIRE_SSHD();
        startCluster(Cluster::Kind::Plain);
        Sshd sshd;
        const std::unique_ptr<ClusterSource> source = slurmSource({"login", sshd.clientConfig(), access().env});
        WatchLog log;
        const QString theirs = submit("bin", {}, untilReleased() + "; exit 3");
        QVERIFY(pollUntil(*source, log, [&] { return stateOf(log, theirs) == RecordedState::Running; }));
        QVERIFY2(blindSpotsOf(log).startsWith("The cluster has no accounting"), qPrintable(blindSpotsOf(log)));

        sshd.stop();
        folder_->write("released", "");
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, source->poll(log, 24h, {}));
        QCOMPARE(stateOf(log, theirs), RecordedState::Running);
        sshd.start();
        QVERIFY(pollUntil(*source, log, [&] { return stateOf(log, theirs) == RecordedState::Failed; }));
        QVERIFY(log.scenario.workload->recordings.front().exitCode == 3 && log.status.login == "login");

        cluster_->restartController([&] {
            cluster_->addSetting("PrivateData=jobs,nodes,reservations");
            QVERIFY_THROWS_EXCEPTION(EnvironmentError, source->poll(log, 24h, {}));
        });
        submit("bin", {"--hold"});
        const QString mine = submit("daemon", {"--hold"});
        WatchLog hidden;
        QVERIFY(
            pollUntil(*slurmSource(access()), hidden, [&] { return stateOf(hidden, mine) == RecordedState::Pending; }));
        QVERIFY(hidden.status.othersHidden && hidden.scenario.workload->size() == 1 && hidden.status.nodes.empty());
        QVERIFY2(blindSpotsOf(hidden).count("PrivateData=") == 3, qPrintable(blindSpotsOf(hidden)));
        const Endpoint& guessed = hidden.scenario.endpoints.at(0).declared;
        QVERIFY(!guessed.cpusGiven && guessed.perNode.cpus == Cpus::of(4));
        QCOMPARE(callThatMayWrite(), "");
    }
};

SIGNALBOX_SUITE(SlurmWatchTest)
#include "slurm_watch_test.moc"
