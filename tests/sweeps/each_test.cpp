#include "core/store/session_reader.h"
#include "tests/remote/cluster.h"
#include "tests/support/sshd.h"
#include "tests/sweeps/typed.h"

#include <csignal>

using namespace signalbox;
using namespace signalbox::test;

/// What `signalbox each` has beyond GNU parallel.
class EachTest : public QObject {
    Q_OBJECT

    /// A command that ends only once `count` of them run at the same time.
    static QString meeting(int count) {
        return QString("'echo {} >>met; until test $(wc -l <met) -ge %1; do sleep 0.02; done'").arg(count);
    }

private Q_SLOTS:
    void combinesNamedParametersWithTheOthers() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("signalbox each -k --with nodes=8..9 --with 'id=a b,c\\,d/e.f' --session s.signalbox "
                                  "--tasks-csv t.csv echo {nodes} {id} {id/.} ::: x"),
                      0, "8 a b a b x\n8 c,d/e.f e x\n9 a b a b x\n9 c,d/e.f e x\n");
        const Scenario saved = SessionReader(folder.path("s.signalbox")).scenario(1);
        const TaskRow& last = saved.workload->rows()[TaskId(3)];
        QVERIFY(last.details().parameters == (Parameters{{"nodes", "9"}, {"id", "c,d/e.f"}, {"1", "x"}}));
        QCOMPARE(last.nodes, 0U);
        const std::vector<std::string> exported = linesOf(folder.path("t.csv"));
        QVERIFY(exported.front().ends_with(",matrix.nodes,matrix.id,matrix.1"));
        QVERIFY(exported.back().ends_with(",9,\"c,d/e.f\",x"));
    }

    void combinesNamedParametersWithStandardInputOnlyIfTheCommandAsks() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("echo a.txt | signalbox each --dry-run --with n=1,2 run {.} {n}"), 0,
                      "run a 1\nrun a 2\n");
        VERIFY_PRINTS(folder.type("yes | signalbox each --dry-run --with n=1,2 run {n}"), 0, "run 1\nrun 2\n");
    }

    void keepsValuesIntactWithinQuotesAndInnerShells() {
        VERIFY_PRINTS(Typist().type("signalbox each \"echo \\\"{}\\\" '{}'; sh -c 'printf %s {}'\" ::: '$(a)  \"b'\\'"),
                      0, "$(a)  \"b' $(a)  \"b'\n$(a)  \"b'");
    }

    void keepsEachStreamWholeAndApart() {
        const Finished finished =
            Typist().type("signalbox each -j2 'echo out{}; echo err{} >&2; echo {} >>met; until test $(wc -l <met) = "
                          "2; do sleep 0.02; done; echo end{}' ::: 1 2");
        QVERIFY2(finished.out == "out1\nend1\nout2\nend2\n" || finished.out == "out2\nend2\nout1\nend1\n",
                 finished.out);
        QVERIFY2(finished.err.contains("err1\n") && finished.err.contains("err2\n"), finished.err);
    }

    void printsMoreThanARunUsuallyKeepsOrSaysThatItDoesNot() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("signalbox each head -c {} /dev/zero ::: 70000000 | wc -c"), 0, "70000000\n");
        const Finished cut = folder.type("signalbox each --set max_output=0.1 head -c {} /dev/zero ::: 900000");
        QVERIFY2(cut.err.contains("max_output"), cut.err);
    }

    void stopsWhenItsOutputCannotBeWritten() {
        const Typist folder;
        const QString each = "signalbox each -k -j2 'test {} = 1 && seq 1000000 || sleep 1000' ::: 1 2 3 ";
        VERIFY_PRINTS(folder.type(each + "| head -1; exit ${PIPESTATUS[0]}"), 1, "1\n");
        VERIFY_PRINTS(folder.type(each + ">/dev/full"), 3, "");
    }

    void runsMoreAtOnceThanThereAreCpus() {
        VERIFY_PRINTS(Typist().type("signalbox each -j40 --cpus 3 --time 4m " + meeting(40) + " ::: {1..40}"), 0, "");
    }

    void runsNoMoreAtOnceThanItIsTold() {
        VERIFY_PRINTS(
            Typist().type("signalbox each -j1 'mkdir lock && sleep 0.05 && rmdir lock; echo $? {}' ::: a b c"), 0,
            "0 a\n0 b\n0 c\n");
    }

    void givesEachTaskItsLimitsAndGpus() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("signalbox each -k --time 0.5s 'echo {}; sleep {}' ::: 1000"), 1, "1000\n");
        VERIFY_PRINTS(folder.type("signalbox each --retries 2 'echo {} >>tries; exit 1' ::: a"), 1, "");
        QCOMPARE(folder.linesIn("tries"), "a a a");
        VERIFY_PRINTS(folder.type("CUDA_VISIBLE_DEVICES=4,7 signalbox each -j2 --gpus 1 " + meeting(2) +
                                  " '; echo $CUDA_VISIBLE_DEVICES >>gpus' ::: a b"),
                      0, "");
        QCOMPARE(folder.linesIn("gpus"), "4 7");
    }

    void haltsAndARerunDoesTheRest() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("signalbox each -j1 --halt 1 --session s.signalbox --with 'id=a,{id},c  d' "
                                  "'test {#} = 1 -o -e mended && echo {id} >>ran'"),
                      1, "");
        QCOMPARE(folder.linesIn("ran"), "a");
        QCOMPARE(folder.type("touch mended; signalbox rerun s.signalbox").status, 0);
        QCOMPARE(folder.linesIn("ran"), "a c  d {id}");
    }

    void resumesAfterACrashAndRunsEachOnce() {
        const Typist folder;
        QProcess console;
        folder.start(console, "exec signalbox each -j2 --session s.signalbox 'echo {} >>ran; until test -e go; do "
                              "sleep 0.02; done' ::: 'a a' b {id} d");
        QVERIFY(eventually([&] { return linesOf(folder.path("ran")).size() == 2; }));
        signalProgram(static_cast<pid_t>(console.processId()), SIGKILL);
        console.waitForFinished();
        QCOMPARE(folder.type("touch go; signalbox resume s.signalbox").status, 0);
        QCOMPARE(folder.linesIn("ran"), "a a b d {id}");
    }

    void printsOnlyJsonOrItsSessionIfAsked() {
        const Typist folder;
        QCOMPARE(folder.type("signalbox each --json echo ::: a b").json().value("tasks")["completed"].toInt(), 2);
        QCOMPARE(folder.type("signalbox each --json echo").json().value("tasks")["total"].toInt(-1), 0);
        VERIFY_PRINTS(folder.type("s=$(signalbox each --background echo ::: a b) && signalbox result $s 2 --wait"), 0,
                      "b\n");
    }

    void runsNothingForNoValuesOrADryRun() {
        const Typist folder;
        VERIFY_PRINTS(folder.type("signalbox each touch ran"), 0, "");
        VERIFY_PRINTS(folder.type("signalbox each touch ::: ran :::"), 0, "");
        VERIFY_PRINTS(folder.type("signalbox each --dry-run --session s --slurm main touch ::: ran"), 0, "touch ran\n");
        QVERIFY(std::filesystem::is_empty(folder.path()));
    }

    void saysWhatIsWrong_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QByteArray>("cause");
        const auto add = [](const char* line, const char* cause) {
            QTest::newRow(line) << QString(line) << QByteArray(cause);
        };
        add("each --joblog log echo ::: a", "signalbox results");
        add("each --shuf echo ::: a", "no option --shuf");
        add("each -kX echo ::: a", "no option -X");
        add("each -j many echo ::: a", "--jobs");
        add("each -j", "--jobs");
        add("each --halt now,fail=1 echo ::: a", "--halt");
        add("each echo {%} ::: a", "job slot");
        add("each echo '{= s/a/b/ =}' ::: a", "Perl");
        add("each --with a=1..9999 --with b=1..9999 echo", "limit of 1000000 tasks");
        add("each echo < <(yes)", "limit of 1000000 tasks");
        add("each --with a echo", "NAME=A,B");
        add("each --with a=1 --with a=2 echo", "twice");
        add("each --with a=1", "no command");
        add("each echo :::: missing", "no such file");
        add("each echo :::: .", "directory");
        add("each echo < <(printf 'a\\0b')", "add -0");
        add("each --memory lots echo ::: a", "'lots'");
        add("each --files {} cat ::: missing", "'missing' is not here");
        add("each --ssh a --endpoints e.yaml echo ::: a", "both");
        add("each --dry-run --ssh=-oProxyCommand=x echo ::: a", "cannot be a host");
        add("each --set retrys=1 echo ::: a", "retries");
        add("each 'echo {} | sh' ::: 'a; b'", "in task 1");
    }

    void saysWhatIsWrong() {
        QFETCH(QString, line);
        QFETCH(QByteArray, cause);
        const Finished refused = Typist().type("signalbox " + line);
        QVERIFY2(refused.status == 2 && refused.out.isEmpty() && refused.err.contains(cause), refused.err);
    }

    void warnsOfBracesThatDoNotMatchTheValues() {
        const Finished finished = Typist().type("signalbox each --dry-run --with seed=1 echo {sed} {1} {2} ::: a");
        QCOMPARE(finished.out, "echo {sed} a {2}\n");
        QVERIFY2(finished.err.contains("does not use {seed}") && finished.err.contains("{2} stays"), finished.err);
    }

    void runsOnSshHostsWithTheirFiles() {
        REQUIRE_SSHD();
        const Sshd sshd;
        Typist folder;
        folder.set("CONFIG", sshd.clientConfig().c_str());
        folder.write("in/a b.txt", "first\n");
        folder.write("in/{id}.txt", "second\n");
        const QString each = "signalbox each -k --ssh one,two --set endpoints.*.ssh_config=$CONFIG ";
        VERIFY_PRINTS(folder.type(each + "-j200% --files {} --outputs {/.}.up 'test -n \"$SSH_CONNECTION\" && tr a-z "
                                         "A-Z <{} | tee {/.}.up' ::: in/a* in/{id}.txt"),
                      0, "FIRST\nSECOND\n");
        QCOMPARE(readFile(folder.path("a b.up")) + readFile(folder.path("{id}.up")), "FIRST\nSECOND\n");
        VERIFY_PRINTS(folder.type(each + "-j3 " + meeting(6) + " '; echo $SIGNALBOX_ENDPOINT' ::: {1..6} | sort"), 0,
                      "one\none\none\ntwo\ntwo\ntwo\n");
    }

    void runsInPilotsOnSlurm_data() {
        QTest::addColumn<bool>("throughLogin");
        QTest::newRow("directly") << false;
        QTest::newRow("through a login host") << true;
    }

    void runsInPilotsOnSlurm() {
        QFETCH(bool, throughLogin);
        REQUIRE_SLURM();
        REQUIRE_SSHD();
        const Cluster cluster;
        const Sshd sshd;
        Typist folder;
        folder.set("SLURM_CONF", cluster.endpoint().access.env.at("SLURM_CONF").c_str());
        folder.set("CONFIG", sshd.clientConfig().c_str());
        const QString each = QString("signalbox each -k --set endpoints.*.env=SLURM_CONF=$SLURM_CONF ") +
                             (throughLogin ? "--login head --set endpoints.*.ssh_config=$CONFIG " : "");
        const Finished finished = folder.type(each + "--slurm short -j2 'echo {} $SLURM_JOB_PARTITION $SLURM_JOB_ID "
                                                     "$(squeue -h -j $SLURM_JOB_ID -o %C)' ::: {1..12}");
        QVERIFY2(finished.status == 0, finished.err);
        std::map<QByteArray, int> cpusOfJob;
        int value = 0;
        for (const QByteArray& line : finished.out.trimmed().split('\n')) {
            const QByteArrayList words = line.split(' ');
            QCOMPARE(words.value(0).toInt(), ++value);
            QCOMPARE(words.value(1), "short");
            cpusOfJob[words.value(2)] = words.value(3).toInt();
        }
        QCOMPARE(value, 12);
        QCOMPARE(cpusOfJob.size(), 1U);
        QCOMPARE(cpusOfJob.begin()->second, 2);
        QVERIFY(eventually([&] { return cluster.queue("%i").empty(); }));
        const Finished refused = folder.type(each + "--slurm shrot echo ::: a");
        QVERIFY2(refused.status == 3 && refused.err.contains("shrot"), refused.err);
    }
};

SIGNALBOX_SUITE(EachTest)
#include "each_test.moc"
