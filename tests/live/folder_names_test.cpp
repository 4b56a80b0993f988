#include "core/backends/process.h"
#include "tests/live/desk.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class FolderNamesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void runsInAFolderWithALatin1Name() {
        const Desk desk("name: old disk", numbered(1, "cat in; echo >>count; test -e mended"));
        const fs::path folder = desk.path() / "caf\xe9";
        fs::create_directory(folder);
        const auto tidy = qScopeGuard([&] {
            std::error_code ignored;
            fs::remove_all(folder, ignored);
        });
        fs::rename(desk.path("s.yaml"), folder / "s.yaml");
        fs::rename(desk.write("in", "inside"), folder / "in");
        const auto signalboxIn = [&](const fs::path& where, const std::string& line) {
            return runProcess({.argv = {"/bin/sh", "-c", R"(cd "$1"; export XDG_DATA_HOME="$2/data"; "$0" )" + line,
                                        programPath("signalbox"), where, folder},
                               .timeout = std::chrono::minutes(2)});
        };
        QCOMPARE(signalboxIn(folder, "run s.yaml --live --session s.signalbox").status, 1);
        QCOMPARE(savedOutput(folder / "s.signalbox", 1, {TaskId(0), 1}, 100).out, "inside");
        QVERIFY(fs::exists(folder / "data/signalbox/learned-models"));

        fs::rename(desk.write("mended", ""), folder / "mended");
        const ProcessResult again = signalboxIn(desk.path(), R"(rerun "$2/s.signalbox" --live)");
        QVERIFY2(again.ok(), again.err.c_str());
        QCOMPARE(readFile(folder / "count"), "\n\n");
        QCOMPARE(std::distance(fs::directory_iterator(desk.path()), {}), 1);
    }
};

SIGNALBOX_SUITE(FolderNamesTest)
#include "folder_names_test.moc"
