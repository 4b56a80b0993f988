// Files that are nearly something else: other programs' output, and tables with headings of their own.

#include "tests/formats/loading.h"

#include <QScopeGuard>

#include <fcntl.h>
#include <unistd.h>

using namespace signalbox;
using namespace signalbox::test;

class OtherFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesOtherProgramsOutput() {
        const std::pair<const char*, const char*> cases[] = {
            {"PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nmain* up 2-00:00:00 10 idle n[01-10]\n", "sinfo"},
            {"NODELIST NODES PARTITION STATE\nn1 1 main idle\nn2 1 main idle\n", "sinfo"},
            {"  JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n  7 main fit ann R 1:00 1 n1\n", "squeue"},
            {"JobId=7 JobName=fit\n   UserId=ann(1) GroupId=ann(1)\n", "scontrol show job"},
            {"all.q:n1:staff:ann:fit:501:sge:0:1714640400:1714640460:1714644060:0:0:3600:-l h_rt=7200\n",
             "Grid Engine"},
            {"==========\nqname        all.q\nhostname     n1\n", "Grid Engine"},
            {" ID  OWNER  SUBMITTED  RUN_TIME  ST COMPLETED  CMD\n 1.0 ann 5/2 09:00 0+00:10:00 C 5/2 09:11 sim\n",
             "HTCondor"},
            {"Args = \"1\"\nClusterId = 12\nOwner = \"ann\"\n", "HTCondor"},
            {"05/02/2024 09:00:00;Q;7.head;queue=main\n05/02/2024 09:10:00;E;7.head;user=ann group=lab\n", "PBS"},
            {"Job Id: 7.head\n    Job_Name = fit\n", "PBS"},
            {"\"JOB_FINISH\" \"10.1\" 1714644060 7 1000 33554450 4 1714640400 \"ann\" \"normal\"\n", "LSF"},
            {"JOBID   USER    STAT  QUEUE   FROM_HOST\n7       ann     RUN   normal  login\n", "LSF"},
        };
        const Scratch scratch;
        for (const auto& [text, name] : cases) {
            VERIFY_REFUSED(loadText(text), name);
            QCOMPARE(recognizeFile(scratch.write("dropped", text)).kind, FileKind::Unknown);
        }
    }

    void otherTextIsNoListOfCommands() {
        for (const char* text :
             {"Dear Ann,\nthe cluster will be down on Tuesday\nBob\n",
              "Liebe Kollegen,\nam Dienstag bleibt der Rechner aus.\nViele Gr\u00fc\u00dfe\n",
              "Filesystem     1K-blocks    Used Available Use% Mounted on\ntmpfs 100 0 100 0% /dev\nudev 9 0 9 0% /x\n",
              "  PID TTY          TIME CMD\n    1 pts/0    00:00:00 bash\n    2 pts/0    00:00:00 ps\n",
              "root:x:0:0:root:/root:/bin/bash\nann:x:1000:1000::/home/ann:/bin/sh\n",
              "May  2 09:00:00 n1 kernel: up\nMay  2 09:00:01 n1 sshd[7]: ready\n",
              "2024-05-02T09:00:00 started\nERROR: no space\n", "width = 640\nheight = 480\n",
              "Ann Lee <ann@example.org>\nBob Roy <bob@example.org>\n"}) {
            VERIFY_REFUSED(loadText(text), "in no format that Signalbox knows");
        }
    }

    void commandsLoadWhereverTheirProgramsAre() {
        for (const char* text :
             {"Rscript fit.R A B\nRscript fit.R C D\n", "STAR --runMode align\nTrinity --left a.fq\n",
              "echo this is the end.\necho Dear Ann,\n", "simulate   10   0.5\nsimulate   20   0.5\n",
              "cp a.txt .\nscp a.txt host:\n", "A=1 B=2 ./run\nA=2 B=2 ./run\n", "gmx mdrun\nblastp\n",
              "notify 'the job is done'\nnotify \"it is not\"\n", "/opt/bin/SOLVE IN1 OUT1\n/opt/bin/SOLVE IN2 OUT2\n",
              "at 10:00:00 tomorrow\nsbatch -t 01:00:00 a.sh\n"}) {
            const LoadedScenario loaded = loadText(text);
            QVERIFY2(loaded.traceFormat == "commands" && loaded.scenario.workload->size() == 2, text);
        }
    }

    void launchingIsAdvisedOnlyForSureCommands() {
        const auto adviceFor = [](const char* text) {
            return refusalOf([&] { checkRunnable(loadText(text).scenario, Mode::Simulated); });
        };
        VERIFY_CONTAINS(adviceFor("sleep 1\n"), "--live");
        VERIFY_CONTAINS(adviceFor("absent-program --size 3\n"), "--live");
        for (const char* text : {"apples\npears\n", "data/a.txt\ndata/b.txt\n", "id,cpus\na,1\n"}) {
            VERIFY_CONTAINS(adviceFor(text), "has no duration");
            QVERIFY2(!adviceFor(text).contains("--live"), text);
        }
    }

    void guessesHeadingsInOtherWords() {
        const LoadedScenario loaded =
            loadText("job_id,cpu_num,cpu_time,requestedGpus,status,gmt_create,job_duration,team\n"
                     "1,64,5,4,Succeeded,2024-03-01 10:00:00,600,red\n"
                     "2,256,5,16,FAILED,2024-03-02 10:00:00,120,red\n");
        QCOMPARE(tableOf(loaded), "function,arrival,duration,cpus,gpus,recorded\n"
                                  "task,0,600,64,4,false\ntask,86400,120,256,16,false\n");
        QCOMPARE(outcomesOf(loaded), "1 COMPLETED - - -\n2 FAILED - - -\n");
        VERIFY_CONTAINS(warningsOf(loaded), "left out the columns 'cpu_time', 'team'.");
        QCOMPARE(tableOf(loadText("day,runtime,cpu_count_max\n2024-03-01,30,9\n2024-03-02,40,9\n")),
                 "function,arrival,duration\ntask,0,30\ntask,86400,40\n");
        QCOMPARE(tableOf(loadText("s\th:m:s\tmax_rss\tmean_load\n90.5\t0:01:30\t200.0\t95.0\n")),
                 "function,arrival,duration\ntask,0,90.5\n");
        QCOMPARE(tableOf(loadText("step,minutes\nfit,2\n")), "function,arrival,duration\ntask,0,120\n");
    }

    void doesNotGuessAtParameters() {
        QCOMPARE(loadText("command,s,cpu_num,day\nls,1,2,2024-03-01\n").traceFormat, "tasks");
        QCOMPARE(loadText("id,duration,day,core_count\na,1,2024-03-01,many\n").traceFormat, "tasks");
        VERIFY_REFUSED(loadText("alpha,beta\n1,2\n3,4\n"), "columns.duration=HEADING");
    }

    void anEmptyDurationIsReportedWithItsLine() {
        const LoadedScenario guessed = loadText("Job,Name,Runtime\n101,align,\n102,sort,5\n103,plot,n/a\n");
        QCOMPARE(tableOf(guessed), "id,function,arrival,duration\n102,sort,0,5\n");
        VERIFY_CONTAINS(warningsOf(guessed), "skipped 2 rows: it has no duration (the first on line 2)");
        VERIFY_CONTAINS(warningsOf(loadText("id,duration\na,1\nb,\n")), "nor a function that is defined (line 3)");
        const Scratch scratch;
        const LoadedScenario defined = loadScenario({.trace = scratch.write("t.csv", "Job,Name,Runtime\n101,align,\n"),
                                                     .functions = scratch.write("f.csv", "name,duration\nalign,9\n")});
        QCOMPARE(defined.scenario.workload->size(), 1);
    }

    void aPlaceholderInAnEndpointsTableIsEmpty() {
        const LoadedScenario loaded = loadText("name,cpus,speed\na,4,n/a\nb,4,2\n");
        QCOMPARE(loaded.scenario.endpoints[0].truth.speed, 1);
        QCOMPARE(loaded.scenario.endpoints[1].truth.speed, 2);
    }

    void aDashIsStandardInput() {
        const Scratch scratch;
        const int saved = ::dup(STDIN_FILENO);
        const auto restore = qScopeGuard([&] {
            ::dup2(saved, STDIN_FILENO);
            ::close(saved);
        });
        const int file = ::open(scratch.write("piped", gzipped("id,duration\na,5\n")).c_str(), O_RDONLY);
        ::dup2(file, STDIN_FILENO);
        ::close(file);
        QCOMPARE(tableOf(loadScenario({.trace = "-"})), "id,function,arrival,duration\na,task,0,5\n");
    }
};

SIGNALBOX_SUITE(OtherFilesTest)
#include "other_files_test.moc"
