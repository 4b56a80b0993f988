#include "core/formats/submission.h"
#include "core/formats/text/dates.h"
#include "tests/formats/loading.h"

#include <QStringEncoder>

using namespace signalbox;
using namespace signalbox::test;

class TablesTest : public QObject {
    Q_OBJECT

    static constexpr const char* clean = "id,function,arrival,duration,memory\n"
                                         "a,café,0,1234.5,2GiB\n"
                                         "b,sort,90,0.25,512MiB\n";

    static std::string encoded(QStringConverter::Encoding encoding, QStringConverter::Flags flags = {}) {
        return QByteArray(QStringEncoder(encoding, flags).encode(QString(clean))).toStdString();
    }

private Q_SLOTS:
    void readsFilesAsPeopleSaveThem() {
        const std::string rows = "a,café,0,1234.5,2048\nb,sort,90,0.25,512\n";
        const std::string header = "id,function,arrival,duration,memory\n";
        const std::pair<const char*, std::string> variants[] = {
            {"mark", "\ufeff" + header + rows},
            {"utf-16", encoded(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom)},
            {"utf-16 without a mark", encoded(QStringConverter::Utf16BE)},
            {"utf-32", encoded(QStringConverter::Utf32BE, QStringConverter::Flag::WriteBom)},
            {"windows-1252", encoded(QStringConverter::Latin1)},
            {"gzip", gzipped(clean)},
            {"two gzip members", gzipped(header) + gzipped(rows)},
            {"line ends", "id,function,arrival,duration,memory\r\na,café,0,1234.5,2048\rb,sort,90,0.25,512"},
            {"decimal commas",
             "sep=;\nid;function;arrival;duration;memory\na;café;0;1.234,5;2.048\nb;sort;90;0,25;512\n"},
            {"blank thousands",
             "id\tfunction\tarrival\tduration\tmemory\na\tcafé\t0\t1\u00a0234,5\t2 048\nb\tsort\t90\t0,25\t512\n"},
            {"comma thousands", header + "a,café,0,\"1,234.5\",\"2,048\"\nb,sort,90,.25,512\n"},
            {"blanks and quotes", " ID , Function,\"Arrival\",DURATION,Memory,\n\"a\", café ,0, "
                                  "1234.5,2048,\n\n,,,,,\nb,sort,90,2.5e-1,512.0,\n"},
            {"titles",
             "Exported: today\nMy tasks, by name\n# checked\n\n" + header + rows + "Total,,90,1234.75,2560\n"},
            {"units in headings",
             "id,function,Arrival (min),duration_ms,Memory [GB]\na,café,0,1234500,2\nb,sort,1.5,250,0.5\n"},
            {"a row of units", header + ",,(min),[ms],GB\na,café,0,1234500,2\nb,sort,1.5,250,0.5\n"},
            {"a rule", header + "-,-,-,-,-\n" + rows},
            {"markdown", "```\n| id | function | arrival | duration | memory |\n|---|---|---|---|---|\n| a | café | 0 "
                         "| 1234.5 | 2048 |\n| b | sort | 90 | 0.25 | 512 |\n```\n"},
            {"aligned", "id  function  arrival  duration  memory\na   café      0        20:34.5   2G\nb   sort      "
                        "９０   250ms     512M\n"},
            {"joined exports", header + "a,café,0,1234.5,2048\n" + header + "b,sort,90,0.25,512\n"},
            {"dates", header + "a,café,31/12/2023 23:59,1234.5,2048\nb,sort,01/01/2024 00:00:30,0.25,512\n"},
            {"zones", header + "a,café,2024-03-01T10:00:00+01:00,1234.5,2048\nb,sort,2024-03-01 09:01:30Z,0.25,512\n"},
        };
        for (const auto& [name, text] : variants) {
            QString table;
            const QString refusal = refusalOf([&] { table = tableOf(loadText(text)); });
            QVERIFY2(table == clean, qPrintable(QString("%1: %2 %3").arg(name, refusal, table)));
        }
    }

    void readsWindows1252BeyondLatin1() {
        QCOMPARE(loadText("id,duration\n\x80\x93\x81,1\n").scenario.workload->name(TaskId(0)), "€“\u0081");
    }

    void readsSpellingsOfADate() {
        const Duration expected = fromSeconds(1706799845); // 2024-02-01 15:04:05 UTC
        for (const char* text :
             {"2024-02-01T15:04:05", "2024/2/1 15:04:05.000", "01.02.2024 15:04:05", "1/2/24 3:04:05 PM",
              "1 Feb 2024 15:04:05 GMT", "01-Feb-2024 15:04:05", "February 1, 2024, 3:04:05 pm",
              "Thu Feb  1 15:04:05 UTC 2024", "20240201T203405+0530", "2024-02-01 10:04:05 -05:00",
              "1. 2. 2024 16:04:05 GMT+1", "Thu Feb  1 12:04:05 -03 2024", "Feb 1 24 15:04:05"}) {
            QVERIFY2(formats::parseDate(text) == expected, text);
        }
        for (const char* text : {"2023-02-29", "2024-13-01", "2024-01-01 25:00", "1-02:03:04", "20240201", "1.234.567",
                                 "may be", "203-10", "10.1.2", "Feb 2024"}) {
            QVERIFY2(!formats::parseDate(text), text);
        }
    }

    void refusesWhatIsAmbiguous() {
        const char* dates = "arrival,duration\n01/02/2024,1\n02/02/2024,1\n";
        VERIFY_REFUSED(loadText(dates), "in.txt:2: the date '01/02/2024' is ambiguous");
        VERIFY_REFUSED(loadText("arrival,duration\nThu 01/02/2024,1\nFri 02/02/2024,1\n"), "is ambiguous");
        QCOMPARE(loadText(dates, {"units.arrival=dmy"}).scenario.workload->rows().back().arrival, timeAt(86400));
        VERIFY_REFUSED(loadText("arrival;duration\n0;1,234\n"),
                       "in.txt:2: '1,234' in the column 'duration' is ambiguous");
        QCOMPARE(tableOf(loadText("arrival;duration\n0,5;1,234\n")), "function,arrival,duration\ntask,0.5,1.234\n");
        QCOMPARE(tableOf(loadText("arrival;duration\n0;1.234\n")), "function,arrival,duration\ntask,0,1.234\n");
        VERIFY_REFUSED(loadText("arrival,duration\n2024-01-01,1\n5,1\n"), "both dates and plain times");
        VERIFY_CONTAINS(warningsOf(loadText("arrival,duration\n45352.25,1\n45353.5,1\n")), "day numbers");
    }

    void namesEachFault() {
        const std::pair<const char*, const char*> cases[] = {
            {"id,duration\na,1\nb,NaN\n", "in.txt:3: 'NaN' in the column 'duration' is NaN"},
            {"id,duration\na,inf\n", "is infinite"},
            {"id,cpus,duration\na,-2,1\n", "'-2' in the column 'cpus' is negative"},
            {"id,duration\na,1e30\n", "is too large"},
            {"id,duration,nodes\na,1,1.5\n", "whole number"},
            {"id,duration\nb,1\na,1\nb,1\n", "in.txt:4: the id 'b' is a duplicate of the one on line 2"},
            {"id,duration\n,1\n1,1\n", "the id '1' is a duplicate"},
            {"id,after,duration\na,ghost,1\n", "in.txt:2: the task 'a' waits for 'ghost', but no task has that id"},
            {"id,after\nz,\na,c\nb,a;z\nc,b\n", "cycle: 'a' waits for 'c' waits for 'b' waits for 'a'"},
            {"id,after\na,a\n", "cycle: 'a' waits for 'a'"},
            {"id,args\na,[1,2]\n", "the row has 3 cells, but the header has 2"},
            {"id,args\na,{x}\n", "is not JSON"},
            {"id,command\na,\"echo\nb,true\n", "in.txt:2: a quote is not closed"},
            {"id,files,duration\na,absent.dat,1\n", "in.txt:2: the input file 'absent.dat' is not here"},
            {"id,stages,duration\na,1;2,1\n", "three or four stage times"},
            {"duration,Duration (ms)\n1,2\n", "both give the duration"},
            {"id,duration\n", "has no tasks"},
            {" \n", "the file is empty"},
            {"PK\x03\x04\x14\x01\x06\x08 sheet", "Save a workbook's sheet as CSV"},
            {"%PDF-1.4\n1 0 obj\n", "not a text file"},
            {"\xff\xfe"
             "i",
             "not valid UTF-16LE"},
        };
        for (const auto& [text, message] : cases) {
            VERIFY_REFUSED(loadText(text), message);
        }
        VERIFY_REFUSED(loadText(gzipped(clean).substr(0, 40)), "ends too soon");
        VERIFY_REFUSED(loadScenario({.trace = "/no/such/file"}), "/no/such/file: there is no such file");
    }

    void readsEveryColumn() {
        const Scratch scratch;
        scratch.write("data/in.dat", "12345");
        const auto path = scratch.write(
            "tasks.csv",
            "id,command,cpus,gpus,nodes,partition,time_limit,slo,args,files,outputs,repeatable,after,width,exit_code\n"
            "a,\"OMP=1 python3 -u src/fit.py \"\"{width}\"\"\n-v\",0.5,1,2,gpu,1-00:00:00,none,\"{\"\"k\"\": 1}\","
            "data/in.dat;cloud:/a:b.dat:2K,out/*.png;log,no,2,640,3\n"
            ",\"./my tool\" -x,,,,,,,,,,,,,\n");
        const RunInputs inputs(loadScenario({.trace = path}).scenario, Mode::Simulated);
        const Task task = inputs.task(TaskId(0));
        QCOMPARE(inputs.catalog()[task.function].name, "python3 fit.py");
        QCOMPARE(task.command->text, "OMP=1 python3 -u src/fit.py \"{width}\"\n-v");
        QVERIFY(task.request == (Resources{Cpus::of(0.5), {}, Gpus::of(1)}));
        QCOMPARE(task.nodes, 2U);
        QCOMPARE(inputs.catalog().partitions()[task.partition], "gpu");
        QCOMPARE(task.timeLimit, fromSeconds(86400));
        QCOMPARE(task.slo, forever);
        QCOMPARE(task.details().files[0].path, scratch.path("data/in.dat").string());
        QVERIFY(task.details().files[1] == (FileRef{"cloud", "/a:b.dat", Bytes(2048)}));
        QCOMPARE(task.inputSize, 8 + 5 + 2048);
        QCOMPARE(task.details().outputs, (std::vector<std::string>{"out/*.png", "log"}));
        QVERIFY(!task.repeatable);
        QCOMPARE(task.details().after, std::vector{TaskId(1)});
        QCOMPARE(task.details().columns.front().second, "640");
        QCOMPARE(inputs.truth(TaskId(0)).exitCode, 3);
        QCOMPARE(inputs.task(TaskId(1)).command->text, "\"./my tool\" -x");
        QCOMPARE(inputs.task(TaskId(1)).request.cpus, Cpus::of(1));
    }

    void warnsOfWhatItPassesOver() {
        const LoadedScenario loaded = loadText("id,duration,memroy,cpus\na,1,5,N/A\nb,2\n");
        VERIFY_CONTAINS(warningsOf(loaded), "'memroy'. Did you mean 'memory'");
        VERIFY_CONTAINS(warningsOf(loaded), "1 cell with a word such as N/A");
        VERIFY_CONTAINS(warningsOf(loaded), "1 task had fewer cells");
    }

    void guessesAndMapsOtherTables() {
        const char* log = "Job,Queued,Started,Ended,Cores,Team\n"
                          "7,1700000000000,1700000005000,1700000065000,4,red\n"
                          "7,1700000010000,1700000010000,1700000011000,2,blue\n"
                          "9,1700000020000,,,1,red\n";
        const LoadedScenario guessed = loadText(log, {"columns.user=Team"});
        QCOMPARE(guessed.traceFormat, "table");
        VERIFY_CONTAINS(warningsOf(guessed), "'Queued' as arrival (ms)");
        QCOMPARE(tableOf(guessed), "id,function,user,arrival,duration,cpus,recorded_start,recorded_finish,recorded\n"
                                   "7,task,red,1700000000,60,4,1700000005,1700000065,true\n"
                                   "7#2,task,blue,1700000010,1,2,1700000010,1700000011,true\n");
        QCOMPARE(guessed.notes.skipped, 1);
        QCOMPARE(guessed.notes.problems.front().where.line, 4);
        VERIFY_REFUSED(loadText(log, {"columns.user=Taem"}), "Did you mean 'Team'?");
        VERIFY_REFUSED(loadText(log, {"units.cpus=ms"}), "'ms' is not a unit of the cpus");

        const char* bare = "5,1.5\n6,2\n7,1\n";
        VERIFY_REFUSED(loadText(bare), "no column is a field of a task");
        QCOMPARE(tableOf(loadText(bare, {"columns.arrival=#1", "columns.duration=#2", "units.duration=h"})),
                 "function,arrival,duration\ntask,5,5400\ntask,6,7200\ntask,7,3600\n");
    }

    void refusesWhatIsPastALimit() {
        VERIFY_REFUSED(loadText("id,duration\n" + std::string(17 << 20, 'x')), "in.txt:2: the line is longer");
        VERIFY_REFUSED(loadText("id" + std::string(20'000, ',') + "duration\n"), "limit of 10000 columns");
        VERIFY_REFUSED(loadText("{\"name\": " + std::string(5000, '[') + std::string(5000, ']') + "}"),
                       "nested more than 64");
        VERIFY_REFUSED(loadText("name: " + std::string(5000, '[')), "nested more than 64");
        std::string laughs = "x-0: &a0 [lol, lol]\n";
        for (int i = 1; i < 40; ++i) {
            laughs += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
        }
        VERIFY_REFUSED(loadText(laughs), "YAML aliases expand");
        VERIFY_REFUSED(loadText("endpoints: [{name: a, nodes: 600000}, {name: b, nodes: 600000}]"), "limit of 1000000");
        VERIFY_REFUSED(loadText("NodeName=n[1-99999999999]\n"), "limit of 1000000 nodes");
        VERIFY_REFUSED(loadText("generate: {count: 1e12}"), "from 1 to 30000000");
        const std::string member = gzipped(std::string(4 << 20, 'x'));
        std::string bomb;
        for (int i = 0; i < 100; ++i) {
            bomb += member;
        }
        VERIFY_REFUSED(loadText(bomb), "expands to more than 300 times");
    }

    void reportsProgressAndCanBeCancelled() {
        std::string text = "id,duration,after\n0,1,\n";
        for (int i = 1; i < 50'000; ++i) {
            text += fmt::format("{},1,{}\n", i, i - 1);
        }
        const Scratch scratch;
        std::vector<double> seen;
        LoadRequest request{.trace = scratch.write("chain.csv", text), .progress = [&](double fraction) {
                                seen.push_back(fraction);
                                return true;
                            }};
        QCOMPARE(loadScenario(request).scenario.workload->size(), 50'000);
        QVERIFY(seen.size() > 5 && std::ranges::is_sorted(seen));
        QCOMPARE(seen.back(), 1);
        request.progress = [](double fraction) { return fraction < 0.5; };
        QVERIFY_THROWS_EXCEPTION(LoadCancelled, loadScenario(request));
    }

    void submissionsJoinARun() {
        const SubmissionTarget run{
            .taskCount = 10, .findTask = [](std::string_view name) { return name == "old" ? TaskId(3) : TaskId(); }};
        const Submission table = parseSubmission("id,command,after,size\nx,make {size},old;12,4\n,true,,\n", run);
        QCOMPARE(table.tasks->rows().front().detail->after, (std::vector{TaskId(3), TaskId(11)}));
        QCOMPARE(table.tasks->rows().front().detail->columns.size(), 1);
        VERIFY_REFUSED(parseSubmission("id,command\nold,true\n", run), "already has a task with the id 'old'");

        QCOMPARE(parseSubmission(gzipped("id,command\nx,true\ny,false\n")).tasks->size(), 2);
        QCOMPARE(parseSubmission("sleep 1; echo a | wc\n# note\nsleep 2; echo \\\n b | wc\n").tasks->size(), 2);
        const Submission one =
            parseSubmission(R"({"function": "f", "args": {"n": 1, "s": "2"}, "after": ["old"]})", run);
        QCOMPARE(one.tasks->rows().front().detail->args, R"({"n": 1, "s": "2"})");
        QCOMPARE(parseSubmission("tasks: [{function: g}]\nfunctions: [{name: g, command: ls}]").functions.size(), 1);
        const std::vector<TaskCells> cells{{{"command", "ls"}, {"memory", "1G"}},
                                           {{"command", "pwd"}, {"cpus", "many"}}};
        QCOMPARE(parseSubmission(std::span(cells).first(1)).tasks->rows().front().memory, mebibytes(1024));
        VERIFY_REFUSED(parseSubmission(cells), "'many' in the column 'cpus' is not a number");
    }
};

SIGNALBOX_SUITE(TablesTest)
#include "tables_test.moc"
