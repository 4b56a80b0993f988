#include "core/analysis/analysis.h"
#include "core/model/errors.h"
#include "core/store/database.h"
#include "core/store/event_codec.h"
#include "core/store/session_lock.h"
#include "core/store/session_reader.h"
#include "core/store/session_writer.h"
#include "tests/support/files.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"

#include <SQLiteCpp/Database.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

using namespace signalbox;
namespace fs = std::filesystem;

namespace {

SnapshotPtr saveSmallRun(const fs::path& path) {
    test::Script script;
    script.endpoint({.name = "lab"});
    script.run(script.arrive(0, {}, "f", "a"), 1, 3);
    script.run(script.arrive(1, {}, "f", "b"), 3, 7, 1, 2);
    Analysis analysis(RunInputs(script.scenario, Mode::Simulated));
    analysis.add(script.events());
    EventBlockWriter block;
    block.add(script.events());
    SnapshotPtr snapshot = analysis.snapshot();

    const auto writer = SessionWriter::open(path);
    const RunNumber run =
        writer->beginRun({.name = "first", .strategy = "fcfs", .ignored = {"one", "two"}}, script.scenario);
    writer->appendEvents(run, block.take());
    writer->saveTasks(run, snapshot->inputs, {{TaskId(0), snapshot->tasks[0]}, {TaskId(1), snapshot->tasks[1]}});
    writer->saveSummary(run, *snapshot, RunProgress::Finished);
    return snapshot;
}

template <typename Error>
std::string complaintOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

/// Does the work in a child process, so that it may die or change its user or limits. True if it returned true.
bool inChild(const std::function<bool()>& work) {
    const pid_t child = fork();
    if (child == 0) {
        try {
            _exit(work() ? 0 : 1);
        } catch (...) {
            _exit(2);
        }
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

std::ptrdiff_t filesIn(const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRehearsalIsKnownWhateverItsName() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s.signalbox");
        {
            const auto writer = SessionWriter::open(path);
            writer->rename(writer->beginRun({.name = "rehearsal", .rehearsal = true}, {}), "trial");
            writer->beginRun({.name = "rehearsal"}, {});
        }
        QVERIFY(SessionReader(path).run(1).info.rehearsal);
        QVERIFY(!SessionReader(path).runs().at(1).info.rehearsal);

        // As version 0.1.0 wrote it, with only the name to go by.
        SQLite::Database(path.string(), SQLite::OPEN_READWRITE).exec("DELETE FROM properties");
        QVERIFY(!SessionReader(path).run(1).info.rehearsal);
        QVERIFY(SessionReader(path).run(2).info.rehearsal);
    }

    void aRunComesBackAndItsTasksCanBeQueried() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("odd name?#%.signalbox");
        const SnapshotPtr saved = saveSmallRun(path);
        const SessionReader reader(path);
        QCOMPARE(reader.run(0).totals, saved->totals);
        QCOMPARE(reader.run(1).info.progress, RunProgress::Finished);
        QCOMPARE(reader.run(1).info.ignored, (std::vector<std::string>{"one", "two"}));
        const SnapshotPtr overview = reader.overview(1);
        QCOMPARE(overview->inputs.taskCount(), 0U);
        QCOMPARE((*overview)[EndpointId(0)].failed, 1U);
        for (std::size_t curve = 0; curve < curveCount; ++curve) {
            QVERIFY(std::ranges::equal(overview->curves[curve].points(), saved->curves[curve].points()));
        }
        Analysis replay(reader.inputs(1));
        for (const std::string& block : reader.eventBlocks(1)) {
            replay.add(decodeEventBlock(block));
        }
        QCOMPARE(replay.snapshot()->totals, saved->totals);
        QCOMPARE(
            SQLite::Database(path.string())
                .execAndGet(
                    "SELECT id || ' ' || (finish_s - start_s) || ' ' || exit_code FROM tasks WHERE state = 'failed'")
                .getString(),
            "b 4.0 2");
        QCOMPARE(filesIn(scratch.path()), 1);
    }

    void runsAreRenamedAnnotatedAndRemoved() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s");
        saveSmallRun(path);
        saveSmallRun(path);
        const auto writer = SessionWriter::open(path);
        QCOMPARE(SessionWriter::open(scratch.path("./s")), writer);
        writer->rename(1, "it's");
        writer->annotate(1, "notes");
        writer->remove(2);
        QVERIFY(complaintOf<InputError>([&] { writer->rename(2, "x"); }).contains("has no run 2. It has: 1."));
        QCOMPARE(writer->beginRun({}, {}), 3);
        QVERIFY(complaintOf<InputError>([&] { writer->remove(3); }).contains("still going"));
        const std::vector<SavedRun> runs = SessionReader(path).runs();
        QCOMPARE(runs.size(), 2U);
        QCOMPARE(runs[0].info.name + runs[0].info.notes, "it'snotes");
        QCOMPARE(SQLite::Database(path.string()).execAndGet("SELECT count(*) FROM tasks").getInt(), 2);
    }

    void whatWasSyncedSurvivesTheDeathOfTheWriter() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s");
        const std::vector<LaunchIntent> intents{{{TaskId(4), 1}, EndpointId(1), std::string("a\0b", 3)}};
        QVERIFY(inChild([&]() -> bool {
            const auto writer = SessionWriter::open(path);
            const RunNumber run = writer->beginRun({.mode = Mode::Live}, {});
            writer->add(run, EndpointEntry{{.name = "late"}});
            auto tasks = std::make_shared<Workload>();
            tasks->add({.function = tasks->functions.intern("g")}, "added");
            writer->add(run, AddedTasks{tasks});
            writer->addIntents(run, intents);
            writer->setProperty(run, "folder", "here");
            writer->saveLearnedModels("models");
            writer->sync().get();
            _exit(0);
        }));
        QVERIFY(!SessionWriter::isLocked(path));
        const SessionReader reader(path);
        QCOMPARE(reader.run(1).info.progress, RunProgress::Unfinished);
        QCOMPARE(reader.intents(1), intents);
        QCOMPARE(reader.property(1, "folder"), "here");
        QCOMPARE(reader.property(1, "other"), std::nullopt);
        QCOMPARE(reader.learnedModels(), "models");
        QCOMPARE(reader.inputs(1).taskName(TaskId(0)), "added");
        QCOMPARE(reader.overview(1)->endpoints.size(), 1U);
        QCOMPARE(SessionWriter::open(path)->beginRun({}, {}), 2);
    }

    void badFilesAreRefusedAndLeftUntouched() {
        const test::Scratch scratch;
        saveSmallRun(scratch.path("good"));
        const std::string good = test::readFile(scratch.path("good"));
        SQLite::Database(scratch.write("newer", good).string(), SQLite::OPEN_READWRITE)
            .exec("PRAGMA user_version = 99");
        SQLite::Database(scratch.write("other", "").string(), SQLite::OPEN_READWRITE).exec("CREATE TABLE t (x)");
        std::vector<std::pair<fs::path, std::string>> cases{
            {scratch.path("newer"), "format 99, from a newer Signalbox"},
            {scratch.path("other"), "not a Signalbox session"},
            {scratch.write("text", "id,duration\n1,2\n"), "not a Signalbox session"},
            {scratch.write("byte", "x"), "not a Signalbox session"},
        };
        for (const std::size_t length : {std::size_t{50}, std::size_t{4096}, good.size() / 2, good.size() - 1}) {
            cases.emplace_back(scratch.write(std::to_string(length), good.substr(0, length)), "truncated");
        }
        for (const auto& [path, expected] : cases) {
            const std::string before = test::readFile(path);
            for (const std::string& complaint : {complaintOf<InputError>([&] { const SessionReader reader(path); }),
                                                 complaintOf<InputError>([&] { SessionWriter::open(path); })}) {
                QVERIFY2(complaint.starts_with(path.string()) && complaint.contains(expected),
                         (path.string() + complaint).c_str());
            }
            QVERIFY(test::readFile(path) == before);
        }
        QVERIFY(complaintOf<InputError>([&] {
                    const SessionReader reader(scratch.path("missing"));
                }).contains("no such session"));
        QCOMPARE(filesIn(scratch.path()), std::ssize(cases) + 1);
    }

    void aLockedSessionCanBeReadButNotWritten() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s");
        saveSmallRun(path);
        const SessionLock elsewhere(path);
        QVERIFY(SessionWriter::isLocked(path));
        QVERIFY(complaintOf<EnvironmentError>([&] { SessionWriter::open(path); }).contains("is locked"));
        QCOMPARE(SessionReader(path).runs().size(), 1U);
    }

    void aLockLeftWithADeadWritersChildIsWaitedFor() {
        const test::Scratch scratch;
        const pid_t writer = fork();
        if (writer == 0) {
            const SessionLock lock(scratch.path("s"));
            if (fork() == 0) {
                usleep(300'000);
            }
            _exit(0);
        }
        QCOMPARE(waitpid(writer, nullptr, 0), writer);
        QVERIFY_THROWS_NO_EXCEPTION(SessionLock{scratch.path("s")});
    }

    void aReadOnlyFolderCanBeReadButNotWritten() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s");
        saveSmallRun(path);
        fs::permissions(scratch.path(), static_cast<fs::perms>(0555));
        const bool held = inChild([&] {
            constexpr uid_t nobody = 65534;
            return (geteuid() != 0 || setuid(nobody) == 0) && SessionReader(path).runs().size() == 1 &&
                   complaintOf<EnvironmentError>([&] { SessionWriter::open(path); }).contains("read-only");
        });
        fs::permissions(scratch.path(), fs::perms::owner_all);
        QVERIFY(held);
    }

    void aFailedFirstWriteLeavesNoFile() {
        for (const rlim_t most : {4096, 100'000}) {
            const test::Scratch scratch;
            QVERIFY(inChild([&] {
                std::signal(SIGXFSZ, SIG_IGN);
                const rlimit limit{most, most};
                setrlimit(RLIMIT_FSIZE, &limit);
                return complaintOf<EnvironmentError>([&] {
                           SessionWriter::open(scratch.path("s"))->beginRun({.notes = std::string(500'000, 'x')}, {});
                       }) != "no error";
            }));
            QVERIFY(fs::is_empty(scratch.path()));
        }
    }

    void fuseAnd9pCountAsNetworkFileSystems() {
        for (const std::uint32_t kind : {FUSE_SUPER_MAGIC, V9FS_MAGIC, NFS_SUPER_MAGIC}) {
            QVERIFY(isNetworkFileSystem(kind));
        }
        QVERIFY(!isNetworkFileSystem(EXT4_SUPER_MAGIC));
    }

    void aFailedWriteKeepsWhatWasCommitted() {
        const test::Scratch scratch;
        const fs::path path = scratch.path("s");
        const SnapshotPtr saved = saveSmallRun(path);
        QVERIFY(inChild([&] {
            std::signal(SIGXFSZ, SIG_IGN);
            const rlimit limit{200'000, 200'000};
            setrlimit(RLIMIT_FSIZE, &limit);
            const auto writer = SessionWriter::open(path);
            writer->appendEvents(1, std::string(1'000'000, 'x'));
            const std::string complaint = complaintOf<EnvironmentError>([&] { writer->sync().get(); });
            return complaint == writer->problem();
        }));
        QCOMPARE(SessionReader(path).eventBlocks(1).size(), 1U);
        QCOMPARE(SessionReader(path).run(1).totals, saved->totals);
    }
};

SIGNALBOX_SUITE(SessionTest)
#include "session_test.moc"
