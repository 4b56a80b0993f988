#include "tests/backends/rig.h"
#include "tests/live/desk.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

namespace {

std::string labAt(const Sshd& sshd) {
    return fmt::format("endpoints: [{{name: lab, backend: ssh, hosts: [lab], cpus: 2, ssh_config: '{}'}}]",
                       sshd.clientConfig().string());
}

/// The edit that no comparison of sizes and times can see.
void editUnseen(const Scratch& folder, const std::string& name, const std::string& content) {
    const fs::file_time_type time = fs::last_write_time(folder.path(name));
    fs::last_write_time(folder.write(name, content), time);
}

} // namespace

/// Inputs are fresh, and outputs are the task's own.
class FilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { REQUIRE_SSHD(); }

    void anOpenRunUsesPresentContentAndEarlierOutputs() {
        const Sshd sshd;
        const Desk desk(labAt(sshd) + "\nfunctions: [{name: job, files: [job.sh, data], command: sh job.sh}]");
        desk.write("job.sh", "echo one; cat data/a");
        desk.write("data/a", "1");
        QProcess console;
        desk.start(console, {"--stay-open"});
        QVERIFY(eventually([&] { return desk.tell("status").status == 0; }));
        const auto resultOf = [&](const QStringList& task) {
            const Finished submitted = desk.tell("submit", task);
            return submitted.err + desk.tell("result", {"--wait", submitted.out.trimmed()}).out;
        };
        QCOMPARE(resultOf({"--function", "job"}), "one\n1");
        editUnseen(desk, "job.sh", "echo two; cat data/a");
        editUnseen(desk, "data/a", "2");
        QCOMPARE(resultOf({"--function", "job"}), "two\n2");

        desk.write("made", "old");
        desk.tell("submit", {"--set", "outputs=made", "--", untilGo.c_str() + QString("; printf new >made")});
        const Finished reader = desk.tell("submit", {"--set", "files=made", "--", "cat made"});
        fs::create_directory(sshd.home() / "signalbox-work/go");
        QCOMPARE(desk.tell("result", {"--wait", reader.out.trimmed()}).out, "new");

        desk.write("latin.txt", "true\ntouch \xe9\n");
        QVERIFY(desk.tell("submit", {"--trace", "latin.txt"}).err.contains("latin.txt:2: the line is not UTF-8"));
        QCOMPARE(resultOf({"--set", "v= x ", "--", "printf [%s] {v}"}).right(5), "[ x ]");
        console.terminate();
        finishOf(console);
    }

    void twoProjectsAtOnceKeepTheirOwnScripts() {
        const Sshd sshd;
        const Scratch gate;
        // Each waits until both have been staged.
        const std::string task = fmt::format("files: job.sh, outputs: out, command: 'echo >>{0}; "
                                             "while test $(wc -l <{0}) -lt 2; do sleep 0.05; done; sh job.sh'",
                                             gate.path("began").string());
        const Desk first(labAt(sshd), {task});
        const Desk second(labAt(sshd), {task});
        first.write("job.sh", "echo first >out");
        second.write("job.sh", "echo other >out");
        std::array<QProcess, 2> consoles;
        first.start(consoles[0]);
        second.start(consoles[1]);
        QCOMPARE(finishOf(consoles[0]).status, 0);
        QCOMPARE(finishOf(consoles[1]).status, 0);
        QCOMPARE(readFile(first.path("out")) + readFile(second.path("out")), "first\nother\n");
        QVERIFY(fs::exists(sshd.home() / "signalbox-work/job.sh"));

        const Desk forgetful(labAt(sshd), {"command: sh job.sh"});
        QCOMPARE(ending(forgetful.launch())->totals.tasks.failed, 1U);
    }

    void aSkippedCopyKeepsItsTime() {
        const Sshd sshd;
        Rig rig(sshd.endpoint("lab"));
        const fs::path here = rig.scratch.write("start/in/" + awkward, "one");
        const fs::path there = sshd.home() / "signalbox-work/in" / awkward;
        const auto then = std::chrono::floor<std::chrono::seconds>(fs::last_write_time(here)) - std::chrono::hours(1);
        fs::last_write_time(here, then);
        QCOMPARE(rig.stage({{.path = here.parent_path()}}, SyncLevel::Size).error, "");
        QVERIFY(fs::last_write_time(there) == then);

        rig.scratch.write("start/in/" + awkward, "two");
        QCOMPARE(rig.stage({{.path = here.parent_path()}}, SyncLevel::Size).error, "");
        QCOMPARE(readFile(there), "one");
        QVERIFY(fs::last_write_time(there) == then);
        rig.crash();
        QCOMPARE(rig.stage({{.path = here.parent_path()}}, SyncLevel::Mtime).error, "");
        QCOMPARE(readFile(there), "two");
    }

    void warnsOfAFileThatOnlyTheCopyOfAFolderHolds() {
        const Sshd sshd;
        Rig rig(sshd.endpoint("lab"));
        const fs::path removed = rig.scratch.write("start/in/removed", "");
        const auto warnings = [&] {
            std::string texts = rig.stage({{.path = removed.parent_path()}}, SyncLevel::Checksum).error;
            for (const Note& note : rig.seen<Note>()) {
                texts += note.level == LogLevel::Warning ? note.text : "";
            }
            return texts;
        };
        fs::create_directories(sshd.home() / "signalbox-work/unrelated");
        QCOMPARE(warnings(), "");
        fs::remove(removed);
        QVERIFY(warnings().contains("such as ~/signalbox-work/in/removed."));
        QVERIFY(fs::exists(sshd.home() / "signalbox-work/in/removed"));
    }

    void warnsOfAnOutputThatWasThereBefore() {
        const Sshd sshd;
        for (const Endpoint& endpoint : {Endpoint{.name = "here"}, sshd.endpoint("lab")}) {
            Rig rig(endpoint);
            const auto warningsAfter = [&](const std::string& command) {
                const std::size_t before = rig.seen<Note>().size();
                const Exited exited = rig.run(rig.prepare({.command = command, .outputs = {"a", "b*", "c"}}));
                std::string texts = exited.message;
                for (const std::vector<Note> notes = rig.seen<Note>();
                     const Note& note : notes | std::views::drop(before)) {
                    texts += note.level == LogLevel::Warning ? note.text : "";
                }
                return texts;
            };
            QCOMPARE(warningsAfter("mkdir c; touch a b1 b2 c/d; sleep 1.5"), "");
            QCOMPARE(warningsAfter("echo >b2; echo >c/d; touch -d 2001-01-01 b2"),
                     "Task '2' did not write a, which was there before it started.");
        }
    }

    void aRerunOfAMendedListRunsWhatIsLeft() {
        const Scratch folder;
        folder.write("list.txt", "echo a >>ran\necho b >>ran; false\necho c >>ran; false\necho d >>ran\n");
        const auto ranBy = [&](const QString& line) {
            fs::remove(folder.path("ran"));
            const Finished finished = runLine(folder, line);
            std::vector<std::string> ran = linesOf(folder.path("ran"));
            std::ranges::sort(ran);
            return fmt::format("{}{}", fmt::join(ran, ""),
                               finished.err.contains("list.txt has changed since") ? " with a warning" : "");
        };
        QCOMPARE(ranBy("run --trace list.txt --live --session s.signalbox"), "abcd");
        QCOMPARE(ranBy("rerun s.signalbox"), "bc");
        folder.write("list.txt", "echo new >>ran\necho a >>ran\necho b >>ran\necho c >>ran; false\necho D >>ran\n");
        QCOMPARE(ranBy("rerun s.signalbox"), "bc with a warning");
        QCOMPARE(ranBy("rerun s.signalbox --trace list.txt"), "Dbcnew");
        QCOMPARE(ranBy("rerun s.signalbox --trace list.txt"), "c");
        QCOMPARE(ranBy("rerun s.signalbox"), "c");
    }

    void resumeOfAStoppedRunPointsToRerun() {
        const Desk desk("", {"command: 'echo >>began; " + untilGo + "'"});
        QProcess console;
        desk.start(console);
        QVERIFY(desk.awaitLines("began", 1));
        console.terminate();
        QCOMPARE(finishOf(console).status, 1);
        const Finished resumed = runLine(desk, "resume s.signalbox");
        QVERIFY2(resumed.err.contains("signalbox rerun s.signalbox"), resumed.err.constData());
        desk.write("go", "");
        QCOMPARE(runLine(desk, "rerun s.signalbox").status, 0);
        QCOMPARE(desk.lines("began").size(), 2U);
    }
};

SIGNALBOX_SUITE(FilesTest)
#include "files_test.moc"
