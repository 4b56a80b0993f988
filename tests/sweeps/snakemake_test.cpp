#include "core/run/sessions.h"
#include "tests/sweeps/typed.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class SnakemakeTest : public QObject {
    Q_OBJECT

    /// A folder with an open run, which ends with it.
    class OpenRun : public Typist {
    public:
        OpenRun() {
            set("HOME", path().c_str());
            type("signalbox each --stay-open --background -j4 --session \"it's: open.signalbox\"");
        }
        ~OpenRun() { type("signalbox cancel --all *.signalbox; signalbox wait"); }

        /// Closes it first.
        [[nodiscard]] SnapshotPtr ending() const {
            type("signalbox steer *.signalbox close; signalbox wait");
            return loadSavedRun(path("it's: open.signalbox"), 1).snapshot;
        }
    };

    /// Snakemake 8 has moved these options into a plugin. Empty if that is not installed.
    static QString clusterOptions(const Typist& folder) {
        const QByteArray help = folder.type("snakemake --help").out;
        if (help.contains("--cluster-generic-submit-cmd")) {
            return "--executor cluster-generic --cluster-generic-submit-cmd signalbox-snakemake-submit "
                   "--cluster-generic-status-cmd signalbox-snakemake-status "
                   "--cluster-generic-cancel-cmd signalbox-snakemake-cancel";
        }
        return help.contains("--cluster-status")
                   ? "--cluster signalbox-snakemake-submit --cluster-status "
                     "signalbox-snakemake-status --cluster-cancel signalbox-snakemake-cancel"
                   : "";
    }

    static void writeScript(const Scratch& folder, const char* name, std::string_view properties,
                            std::string_view body) {
        std::filesystem::permissions(
            folder.write(name, fmt::format("#!/bin/sh\n# properties = {}\n{}\n", properties, body)),
            std::filesystem::perms::owner_all);
    }

private Q_SLOTS:
    void runsARealWorkflowWithAFailingRule() {
        REQUIRE_PROGRAM("snakemake");
        const OpenRun folder;
        const QString options = clusterOptions(folder);
        if (options.isEmpty()) {
            QSKIP("needs Snakemake's plugin cluster-generic");
        }
        folder.write("Snakefile", R"(
rule all:
    input: "joined", "never"
rule part:
    output: "{nodes}.part"
    threads: 2
    resources: mem_mb=300, runtime=20
    shell: "echo {wildcards.nodes} {threads} $SIGNALBOX_ENDPOINT >{output}"
rule join:
    input: "a.part", "b.part"
    output: "joined"
    shell: "cat {input} >{output}"
rule broken:
    output: "never"
    shell: "exit 3"
)");
        const Finished finished = folder.type("snakemake --jobs 9 --cores 4 --keep-going " + options);
        QVERIFY2(finished.status == 1 && finished.err.contains("signalbox logs"), finished.err);
        QCOMPARE(readFile(folder.path("joined")), "a 2 local\nb 2 local\n");

        const SnapshotPtr run = folder.ending();
        QCOMPARE(run->totals.tasks.completed, 3U);
        QCOMPARE(run->totals.tasks.failed, 1U);
        QStringList parts;
        for (std::size_t index = 0; index < run->inputs.taskCount(); ++index) {
            if (const Task task = run->inputs.task(TaskId(index));
                run->inputs.catalog()[task.function].name == "part") {
                parts << task.details().parameters.at(0).second.c_str();
                QCOMPARE(task.request.cpus.value(), 2.0);
                COMPARE_NEAR(toMebibytes(task.request.memory), 300, 15); // Snakemake 8 converts it to MiB.
                QCOMPARE(toSeconds(task.timeLimit), 1200.0);
            }
        }
        parts.sort();
        QCOMPARE(parts, (QStringList{"a", "b"}));
    }

    void cancelsThoseThatHaveNotEnded() {
        const OpenRun folder;
        writeScript(folder, "quick {id}.sh", R"({"params": {"x": NaN}, "resources": {"mem_mb": "<TBD>"}})", "true");
        writeScript(folder, "slow.sh", R"({"type": "group", "groupid": "g", "threads": 1})", "sleep 1000");
        VERIFY_PRINTS(
            folder.type(R"sh(quick=$(signalbox-snakemake-submit quick*); slow=$(signalbox snakemake submit slow.sh)
            state() { sh -c "signalbox-snakemake-status '$1'"; }
            await() { while test "$(state $1)" = running; do sleep 0.05; done; state $1; }
            await $quick; state $slow; signalbox-snakemake-cancel $quick $slow && await $slow; state $quick)sh"),
            0, "success\nrunning\nfailed\nsuccess\n");
    }

    void aJobThatCanNeverRunOrIsForgottenHasFailed() {
        const OpenRun folder;
        writeScript(folder, "wide.sh", R"({"rule": "wide", "threads": 64})", "true");
        VERIFY_PRINTS(folder.type("id=$(signalbox-snakemake-submit wide.sh); signalbox result *.signalbox 1 --wait; "
                                  "signalbox-snakemake-status $id"),
                      0, "failed\n");
        VERIFY_PRINTS(folder.type("signalbox-snakemake-status ./gone.signalbox:1:1"), 0, "failed\n");
        VERIFY_PRINTS(folder.type("signalbox-snakemake-status 12"), 2, "");
    }

    void saysHowToStartARunIfThereIsNone() {
        const Typist folder;
        writeScript(folder, "job.sh", "{}", "true");
        const Finished refused = folder.type("signalbox-snakemake-submit job.sh");
        QVERIFY2(refused.status == 3 && refused.err.contains("--stay-open"), refused.err);
    }
};

SIGNALBOX_SUITE(SnakemakeTest)
#include "snakemake_test.moc"
