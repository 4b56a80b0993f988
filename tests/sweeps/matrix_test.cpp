#include "core/backends/scripts/task_values.h"
#include "core/live/sweep.h"
#include "core/store/input_codec.h"
#include "tests/formats/loading.h"
#include "tests/support/dice.h"
#include "tests/sweeps/typed.h"

#include <fmt/ranges.h>

using namespace signalbox;
using namespace signalbox::test;

class MatrixTest : public QObject {
    Q_OBJECT

    static Scenario scenarioIn(std::string_view yaml) { return loadText(yaml, {}, "s.yaml").scenario; }

    /// "id: command" for each task, with the ids that it waits for.
    static QString commandsOf(const Scenario& scenario) {
        const RunInputs inputs(scenario, Mode::Live);
        std::vector<std::string> lines;
        for (const TaskId id : scenario.workload->rows().ids()) {
            const Task task = inputs.task(id);
            lines.push_back(fmt::format("{}: {}", inputs.taskName(id), filledCommand(inputs, task)));
            for (const TaskId earlier : task.details().after) {
                lines.back() += fmt::format(" <{}", inputs.taskName(earlier));
            }
        }
        return QString::fromStdString(fmt::format("{}", fmt::join(lines, ", ")));
    }

    static QString listed(std::string_view list) {
        return QString::fromStdString(fmt::format("{}", fmt::join(valuesInList(list), "|")));
    }

    static void checkSurvivesSaving(const Scenario& scenario) {
        const Scratch folder;
        saveScenario(scenario, folder.path("s.yaml"));
        for (const Scenario& again :
             {decodeScenario(encodeInput(scenario)), loadScenario({.scenario = folder.path("s.yaml")}).scenario,
              loadScenario({.trace = folder.path("s.tasks.csv")}).scenario}) {
            QCOMPARE(commandsOf(again), commandsOf(scenario));
            for (const TaskId id : scenario.workload->rows().ids()) {
                QVERIFY(again.workload->rows()[id].details() == scenario.workload->rows()[id].details());
            }
        }
    }

private Q_SLOTS:
    void readsListsAndRanges() {
        QCOMPARE(listed("a, b,,c\\,d,e\\f"), "a| b||c,d|e\\f");
        QCOMPARE(listed("1..3,7,2..-1"), "1|2|3|7|2|1|0|-1");
        QCOMPARE(listed("08..10,0..25..10,5..5"), "08|09|10|0|10|20|5");
        QCOMPARE(listed("../a,a..b,1..,1...2"), "../a|a..b|1..|1...2");
        VERIFY_REFUSED(valuesInList("0.1..0.5"), "not a range");
        VERIFY_REFUSED(valuesInList("1..5..0"), "not a range");
        VERIFY_REFUSED(valuesInList("1..99999999999999999999"), "not a range");
        VERIFY_REFUSED(valuesInList("-2000000000..2000000000"), "limit");
    }

    void aSeededRangeHasEveryStepBetweenItsEnds() {
        Dice dice(3);
        for (int round = 0; round < 300; ++round) {
            const int first = static_cast<int>(dice.below(60)) - 30;
            const int last = static_cast<int>(dice.below(60)) - 30;
            const int step = static_cast<int>(dice.below(7)) + 1;
            std::vector<std::string> expected;
            for (int value = first; first <= last ? value <= last : value >= last;
                 value += first <= last ? step : -step) {
                expected.push_back(std::to_string(value));
            }
            QVERIFY(valuesInList(fmt::format("{}..{}..{}", first, last, step)) == expected);
        }
    }

    void repeatsACommandTasksOrFunctions() {
        const QString expected = "1: run 1 a, 2: run 1 'b c', 3: run 2 a, 4: run 2 'b c'";
        for (const char* work : {"command: run {n} {x}", "tasks: ['run {n} {x}']", "tasks: [{command: 'run {n} {x}'}]",
                                 "functions: [{name: f, command: 'run {n} {x}'}]"}) {
            QCOMPARE(commandsOf(scenarioIn(fmt::format("matrix: {{n: 1..2, x: [a, b c]}}\n{}", work))), expected);
        }
        QCOMPARE(commandsOf(scenarioIn("tasks: [first, {command: 'run {f/.} {}', matrix: {f: [d/a.b, '1..2', '']}}]")),
                 "1: first, 2: run a {}, 3: run 1. {}, 4: run '' {}");
    }

    void aTaskWaitsForThoseOfItsOwnCombination() {
        QCOMPARE(commandsOf(scenarioIn("matrix: {set: [a, b]}\ntasks:\n"
                                       "- {id: fit, command: 'fit {set} {k}', matrix: {k: [1, 2]}}\n"
                                       "- {id: 'best of {set}', command: best, after: fit}")),
                 "fit-1: fit a 1, fit-2: fit a 2, fit-3: fit b 1, fit-4: fit b 2, best of a: best <fit-1 <fit-2, "
                 "best of b: best <fit-3 <fit-4");
    }

    void aFieldTakesAParameterOnlyIfItSaysSo() {
        const Scenario scenario = scenarioIn("matrix: {cpus: [3], n: [2], x: ['a;b']}\ntasks: [{duration: '{n}m', "
                                             "gpus: '{n}', args: {n: '{n}', m: 'n{n}'}, files: 'far:{x}:1'}]");
        const TaskRow& row = scenario.workload->rows().front();
        QVERIFY(row.cpus == Cpus(TaskRow::unset) && row.gpus == Gpus::of(2));
        QCOMPARE(toSeconds(row.truth.duration), 120.0);
        QCOMPARE(row.details().args, R"({"n": 2, "m": "n2"})");
        QCOMPARE(row.details().files.at(0).path, "a;b");
    }

    void aParameterMayHaveTheNameOfAnyFieldOrJobOption() {
        std::vector<std::string> names{"account", "qos", "constraint", "exclusive", "name", "matrix", "Run Time (s)"};
        std::ranges::transform(taskFields, std::back_inserter(names),
                               [](const TaskFieldInfo& field) { return std::string(field.name); });
        for (const std::string& name : names) {
            const Scenario scenario =
                scenarioIn(fmt::format("matrix: {{'{0}': [7, '']}}\ncommand: 'echo {{{0}}}'", name));
            QCOMPARE(commandsOf(scenario), "1: echo 7, 2: echo ''");
            const Task task = RunInputs(scenario, Mode::Live).task(TaskId(0));
            QVERIFY(task.details() == (TaskDetail{.parameters = {{name, "7"}}}));
            QVERIFY(task.nodes == 0 && task.request == Function().request && !task.jobClass);
            checkSurvivesSaving(scenario);
        }
    }

    void seededValuesSurviveSessionsAndTaskTables() {
        Dice dice(5);
        Sweep sweep{.command = "echo {} {id}", .axes = {{}, {.name = "id", .linked = true}}, .outputs = {"{id}.out"}};
        for (int count = 0; count < 300; ++count) {
            std::string value;
            for (std::uint32_t length = dice.below(5); length > 0; --length) {
                value += dice.among({"a", " ", "\n", "\"", "'", ",", ";", "#", "{id}", "[\"", "\"]", "\\", "é", "\t"});
            }
            sweep.axes[0].values.push_back(value);
            sweep.axes[1].values.push_back(fmt::format("{{cpus}}{}", count));
        }
        checkSurvivesSaving(sweepScenario(sweep));
        checkSurvivesSaving(
            scenarioIn("{\"matrix\": {\"x\": [\"a\\r\\nb\", \"[\\\"c\\\"]\", \"\\r\"]}, \"command\": \"echo {x}\"}"));
    }

    void refusesWhatCannotBeMeant() {
        VERIFY_REFUSED(scenarioIn("command: a\nmatrix: [1, 2]"), "must be a map");
        VERIFY_REFUSED(scenarioIn("command: a\nmatrix:\n  x: []"), "3: the parameter 'x' has no values");
        VERIFY_REFUSED(scenarioIn("command: a\nmatrix: {x: [[1]]}"), "not a text or a number");
        VERIFY_REFUSED(scenarioIn("command: a\nmatrix: {1: [a]}"), "cannot be the name");
        VERIFY_REFUSED(scenarioIn("matrix: {x: [1]}"), "nothing to run");
        VERIFY_REFUSED(scenarioIn("matrix: {x: [1]}\ngenerate: {count: 2}"), "`generate`");
        VERIFY_REFUSED(scenarioIn("matrix: {x: [1]}\ntasks: [{command: a, matrix: {x: [2]}}]"), "'x' too");
        VERIFY_REFUSED(scenarioIn("matrix: {x: 1..1000, y: 1..1000}\ntasks: [a, b]"), "limit");
        VERIFY_REFUSED(scenarioIn("tasks: [{id: a, matrix: {x: 1..9000}}, {after: a, matrix: {y: 1..9000}}]"),
                       "dependencies");
        VERIFY_REFUSED(Matrix(std::vector(70, MatrixAxis{.values = {"a", "b"}})), "limit");
        VERIFY_REFUSED(Matrix({{.values = {std::string(100'000, 'a')}}, namedAxis("n=1..100000")}), "1 GiB");
    }

    void runsAndRerunsOnlyTheCombinationsThatAreNew() {
        const Typist folder;
        const std::string work = "command: 'echo {command/} {nodes} >>ran'\nmatrix: {nodes: [64], command: ";
        folder.write("s.yaml", work + "['d/{user}', 'd/$x  y']}");
        QCOMPARE(folder.type("signalbox run s.yaml --live --session s.signalbox").status, 0);
        folder.write("s.yaml", work + "[d/new, 'd/{user}', 'd/$x  y']}");
        QCOMPARE(folder.type("signalbox rerun s.signalbox --trace s.yaml").status, 0);
        QCOMPARE(folder.linesIn("ran"), "$x  y 64 new 64 {user} 64");
    }

    void givesAPythonFunctionKeywordArguments() {
        const Typist folder;
        folder.write("f.py", "def f(word, times):\n    return word * times\n");
        folder.write("s.yaml", "functions: [{name: f, python: 'f.py:f'}]\nmatrix: {times: 1..2, word: [ab]}");
        VERIFY_PRINTS(
            folder.type("signalbox run s.yaml --live --session s.signalbox >&2; signalbox result s.signalbox 2"), 0,
            "\"abab\"\n");
    }
};

SIGNALBOX_SUITE(MatrixTest)
#include "matrix_test.moc"
