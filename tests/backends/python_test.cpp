#include "tests/backends/rig.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

class PythonTest : public QObject {
    Q_OBJECT

    static Rig rigFor(const std::string& function) {
        return Rig({.name = "here"}, {{.declared = {.name = "f", .python = "work.py:" + function}}});
    }

private Q_SLOTS:
    void runsTheSourceAsItWasSubmitted() {
        Rig rig = rigFor("version");
        const auto value = [&](const Launch& launch) { return rig.output(rig.run(launch).attempt); };
        rig.scratch.write("start/work.py", "version = lambda: 1");
        Launch first = rig.prepare({}, "f");
        const Launch queued = rig.prepare({}, "f");
        QCOMPARE(value(first), "{\"value\": 1}\n");
        rig.scratch.write("start/work.py", "# coding: latin-1\nversion = lambda: ord('\xe9')");
        QCOMPARE(value(rig.prepare({}, "f")), "{\"value\": 233}\n");
        QCOMPARE(value(queued), "{\"value\": 1}\n");
        ++first.attempt.number;
        QCOMPARE(value(first), "{\"value\": 233}\n");
    }

    void warnsOfWhatJsonCannotHold() {
        Rig rig = rigFor("make");
        rig.scratch.write("start/work.py", "make = lambda text: eval(text)");
        const Exited odd = rig.run(rig.prepare({.args = R"json("[{1}, b'x', float('nan')]")json"}, "f"));
        QCOMPARE(odd.exit, Exit::Succeeded);
        QCOMPARE(rig.output(odd.attempt), "{\"value\": [\"{1}\", \"b'x'\", \"NaN\"]}\n");
        QVERIFY2(rig.warnings(odd.attempt).contains("(NaN, bytes, set)"), rig.warnings(odd.attempt).c_str());
        QCOMPARE(rig.warnings(rig.run(rig.prepare({.args = R"json("[1.5, None, (2,)]")json"}, "f")).attempt), "");
    }

    void failsRatherThanCutAValue() {
        Rig rig = rigFor("make");
        rig.place.outputCap = mebibytes(1);
        rig.scratch.write("start/work.py", "import os\nmake = lambda size: 'x' * size if size else os._exit(0)");
        QCOMPARE(rig.output(rig.run(rig.prepare({.args = "1000000"}, "f")).attempt).size(), 1'000'014U);
        const Exited cut = rig.run(rig.prepare({.args = "2000000"}, "f"));
        QCOMPARE(cut.exit, Exit::Failed);
        QVERIFY(cut.message.contains("max_output"));
        QVERIFY(rig.run(rig.prepare({.args = "0"}, "f")).message.contains("no value"));
    }

    void runsPoolsOfEveryStartMethod() {
        const Scratch temporary;
        Rig rig({.name = "here", .access = {.workdir = "elsewhere", .env = {{"TMPDIR", temporary.path()}}}},
                {{.declared = {.name = "f", .timeLimit = fromSeconds(100), .python = "work.py:cubes"}}});
        rig.place.grace = fromSeconds(100);
        rig.scratch.write("start/work.py",
                          "import multiprocessing\ndef cube(x):\n    return x ** 3\ndef cubes(method):\n"
                          "    with multiprocessing.get_context(method).Pool(1) as pool:\n"
                          "        return pool.map(cube, [1, 2, 3])\n");
        for (const char* method : {"fork", "spawn", "forkserver"}) {
            const Exited exited = rig.run(rig.prepare({.args = fmt::format("\"{}\"", method)}, "f"));
            QCOMPARE(rig.output(exited.attempt), "{\"value\": [1, 8, 27]}\n");
            QCOMPARE(rig.warnings(exited.attempt), "");
        }
        QVERIFY(std::filesystem::is_empty(temporary.path()));
    }
};

SIGNALBOX_SUITE(PythonTest)
#include "python_test.moc"
