#include "core/live/keep_awake.h"
#include "tests/support/files.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

#include <QProcess>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

class KeepAwakeTest : public QObject {
    Q_OBJECT

    QByteArray path_ = qgetenv("PATH");

    /// All that is said until every helper but a held lock has ended.
    static std::vector<std::string> warnings(const fs::path& devices, std::ptrdiff_t locks = 0) {
        std::vector<std::string> said;
        QObject owner;
        keepAwake(owner, [&](std::string warning) { said.push_back(std::move(warning)); }, devices);
        eventually([&] {
            return std::ranges::count_if(owner.findChildren<QProcess*>(), [](const QProcess* process) {
                       return process->state() != QProcess::NotRunning || process->program() == u"busctl";
                   }) == locks;
        });
        return said;
    }

    void install(const Scratch& folder, const std::string& name, const std::string& script) const {
        fs::permissions(folder.write("bin/" + name, "#!/bin/sh\n" + script), fs::perms::owner_all);
        qputenv("PATH", folder.path("bin:").c_str() + path_);
    }

private Q_SLOTS:
    void cleanup() { qputenv("PATH", path_); }

    void isSilentWithoutLogind() {
        const Scratch folder;
        folder.write("input0/capabilities/sw", "1\n");
        QVERIFY(warnings(folder.path()).empty()); // Tests have no system bus.
        install(folder, "systemd-inhibit",
                "echo Failed to inhibit: The name org.freedesktop.login1 was not provided by any .service files >&2");
        QVERIFY(warnings(folder.path()).empty());
        qputenv("PATH", folder.path().c_str());
        QVERIFY(warnings(folder.path()).empty());
    }

    void saysThatALidOverridesTheLock() {
        const Scratch folder;
        install(folder, "systemd-inhibit", "exec cat");
        install(folder, "busctl", R"(echo 's "suspend"')");
        folder.write("input0/capabilities/sw", "1 14\n");
        QVERIFY(warnings(folder.path(), 1).empty());
        folder.write("input1/capabilities/sw", "21\n");
        QVERIFY(warnings(folder.path(), 1).at(0).contains("closing its lid"));
        install(folder, "busctl", R"(echo 's "ignore"')");
        QVERIFY(warnings(folder.path(), 1).empty());
    }
};

SIGNALBOX_SUITE(KeepAwakeTest)
#include "keep_awake_test.moc"
