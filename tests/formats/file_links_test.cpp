#include "core/formats/file_links.h"
#include "core/formats/overrides.h"
#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// Such as "3<1,2 4<3": who waits for whom, by number.
QString waitsIn(const Workload& tasks, std::size_t firstId = 0) {
    QStringList all;
    for (const TaskId id : tasks.rows().ids()) {
        QStringList before;
        for (const TaskId other : tasks.rows()[id].detail ? tasks.rows()[id].detail->after : std::vector<TaskId>()) {
            before << QString::number(other.index() + 1);
        }
        if (!before.empty()) {
            all << QString::number(firstId + id.index() + 1) + '<' + before.join(',');
        }
    }
    return all.join(' ');
}

Scenario scenarioIn(const Scratch& folder, std::string_view text) {
    return loadScenario({.scenario = folder.write("in.txt", text)}).scenario;
}

QString waitsOf(const Scratch& folder, const std::string& rows) {
    return waitsIn(*scenarioIn(folder, "function,files,outputs,after\n" + rows).workload);
}

} // namespace

class FileLinksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anInputWaitsForItsWriters() {
        const Scratch folder;
        QCOMPARE(waitsOf(folder, "a,,x,\nb,./x,y,\nc,x;y,,\n"), "2<1 3<1,2");
        QCOMPARE(waitsOf(folder, "a,,out/{id}.txt,\na,,out/{id}.txt,\na,,out/3.log,\nb,out/*.txt,,\nb,out/2.txt,,\n"),
                 "4<1,2 5<2");
        QCOMPARE(waitsOf(folder, "a,,p-*.csv,\na,,q-*.csv,\nb,p-7.csv,,\nb,*.csv,,\nb,q*,,\n"), "3<1 4<1,2 5<2");
        QCOMPARE(waitsOf(folder, "a,,out/,\na,,outer/x,\nb,out/x,,\nb,outer,,\n"), "3<1 4<2");
        QCOMPARE(waitsOf(folder, "a,,x,\nb,lab:x:5M,,\n"), "2<1");
        QCOMPARE(waitsOf(folder, "a,,state,\na,state,state,\na,state,state,\n"), "2<1 3<2");
    }

    void anOldCopyChangesNothing() {
        const Scratch folder;
        folder.write("x", "old");
        const Scenario scenario = scenarioIn(folder, "function,files,outputs\na,,x\nb,x,\n");
        QCOMPARE(waitsIn(*scenario.workload), "2<1");
        const FileRef file = scenario.workload->rows().back().detail->files.at(0);
        QVERIFY(file == (FileRef{.path = "x", .size = Bytes(3), .produced = true}));
        QVERIFY(withFilesLinked(scenario) == scenario.workload);
        QVERIFY(scenarioIn(folder, taskTableCsv(*scenario.workload)).workload->rows().back().detail->files.at(0) ==
                file);
    }

    void afterDecidesWhoIsEarlier() {
        const Scratch folder;
        VERIFY_REFUSED(waitsOf(folder, "b,x,,\na,,x,\n"), "in.txt:2: the input file 'x' is not here");
        QCOMPARE(waitsOf(folder, "b,x,,3\na,,x,\nc,,,2\n"), "1<2,3 3<2");
        folder.write("x", "");
        QCOMPARE(waitsOf(folder, "a,,x,2\nb,x,,\n"), "1<2");
    }

    void aSweepDoesNotWaitForItself() {
        const Scratch folder;
        folder.write("data/in.txt", "");
        QCOMPARE(waitsOf(folder, "a,data,data/1.out,\na,data,data/2.out,\nb,data,,\n"), "3<1,2");
        QCOMPARE(waitsOf(folder, "a,data/in.txt,data/*.txt,\na,data/in.txt,data/*.txt,\n"), "");
    }

    void aGlobMayNameFilesThatAreHere() {
        const Scratch folder;
        folder.write("[in]/a.dat", "12");
        folder.write("[in]/b.dat", "345");
        folder.write("[in]/c.txt", "6789");
        QCOMPARE(scenarioIn(folder, "id,files\na,[in]/*.dat\n").workload->rows().front().detail->files.at(0).size,
                 Bytes(5));
        VERIFY_REFUSED(scenarioIn(folder, "id,files\na,*.bin\n"), "'*.bin' is not here");
    }

    void aFunctionGivesItsFiles() {
        const Scratch folder;
        folder.write("job.sh", "");
        folder.write("other.sh", "");
        folder.write("own", "");
        Scenario scenario = scenarioIn(folder, R"(
functions:
  - {name: make, outputs: ['{seed}.raw']}
  - {name: use, files: [job.sh, '{seed}.raw']}
tasks: [{function: make, seed: 7}, {function: make, args: {seed: 8}}, {function: use, seed: 8, files: own}]
)");
        const auto pathsOfLast = [](const Workload& tasks) {
            QStringList paths;
            for (const FileRef& file : tasks.rows().back().detail->files) {
                paths << std::filesystem::path(file.path).filename().c_str();
            }
            return paths.join(' ');
        };
        QCOMPARE(waitsIn(*scenario.workload), "3<2");
        QCOMPARE(pathsOfLast(*scenario.workload), "own job.sh 8.raw");
        QVERIFY(withFilesLinked(scenario) == scenario.workload);

        saveScenario(scenario, folder.path("saved.yaml"), {});
        QCOMPARE(pathsOfLast(*loadScenario({.scenario = folder.path("saved.yaml")}).scenario.workload),
                 "own job.sh 8.raw");
        applyOverride(scenario, "functions.use.files", folder.path("other.sh").native());
        QCOMPARE(pathsOfLast(*withFilesLinked(scenario)), "own other.sh");
    }

    void aSubmissionFindsTheOutputsOfTheRun() {
        const Scratch folder;
        const RunInputs run(scenarioIn(folder, "function,outputs\na,done\na,going\na,failed\na,mended\na,mended\n"),
                            Mode::Live);
        const SubmissionTarget target{.taskCount = 5, .folder = folder.path(), .run = &run, .incomplete = [] {
                                          return std::vector<IncompleteTask>{
                                              {TaskId(1), false}, {TaskId(2), true}, {TaskId(3), true}};
                                      }};
        const auto waitsFor = [&](const std::string& file) {
            return waitsIn(*parseSubmission("command,files\nls," + file, target).tasks, 5);
        };
        QCOMPARE(waitsFor("done"), "6<1");
        QCOMPARE(waitsFor("going"), "6<2");
        QCOMPARE(waitsFor("failed"), "6<3");
        QCOMPARE(waitsFor("mended"), "6<5");
        VERIFY_REFUSED(waitsFor("other"), "is not here");
    }
};

SIGNALBOX_SUITE(FileLinksTest)
#include "file_links_test.moc"
