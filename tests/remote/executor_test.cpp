#include "tests/app/program.h"
#include "tests/remote/cluster.h"
#include "tests/remote/globus_service.h"
#include "tests/support/processes.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QStandardPaths>

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

/// signalbox.Executor on each back end but the local one, which tests/python covers.
class ExecutorTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Cluster> cluster_;

    /// Runs executor_calls.py. `marks` is its list of the variables that show where a call ran.
    static void checkCalls(const Scratch& start, const QString& keywords, const QByteArray& marks,
                           const std::map<std::string, std::string>& variables = {}) {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.remove("SSH_CONNECTION");
        environment.insert("SIGNALBOX", programPath("signalbox").c_str());
        environment.insert("PYTHONPATH", sourcePath("resources/python").c_str());
        for (const auto& [name, value] : variables) {
            environment.insert(name.c_str(), value.c_str());
        }
        QProcess python;
        python.setProcessEnvironment(environment);
        python.setWorkingDirectory(start.path().c_str());
        python.start("/usr/bin/python3", {"-B", sourcePath("tests/remote/executor_calls.py").c_str(), keywords});
        const Finished finished = finishOf(python);
        QVERIFY2(finished.status == 0, finished.err);
        QVERIFY2((finished.out + finished.err).contains("printed there\n"), finished.out);
        QVERIFY2(finished.out.endsWith(marks + '\n'), finished.out);
    }

    Cluster& cluster() { return cluster_ ? *cluster_ : *(cluster_ = std::make_unique<Cluster>()); }

private Q_SLOTS:
    void cleanupTestCase() { cluster_.reset(); }

    void callsRunOnSshHosts() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const Scratch start;
        const std::filesystem::path ssh = start.write(
            "bin/ssh", fmt::format("#!/bin/sh\nexec {} -F '{}' \"$@\"\n",
                                   QStandardPaths::findExecutable("ssh").toStdString(), sshd.clientConfig().string()));
        std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
        checkCalls(start, R"({"ssh": ["one", "two"], "max_workers": 1})", "['SSH_CONNECTION']",
                   {{"PATH", fmt::format("{}:{}", ssh.parent_path().string(), qgetenv("PATH").toStdString())}});
    }

    void callsRunInPilots() {
        REQUIRE_SLURM();
        const auto variables = cluster().endpoint().access.env;
        checkCalls({}, R"({"slurm": "main"})", "['SLURM_JOB_ID']", {variables.begin(), variables.end()});
        QVERIFY(eventually([&] { return cluster().queue("%i").empty(); }));
    }

    void callsRunAsSlurmJobs() {
        REQUIRE_SLURM();
        const Scratch start;
        start.write("e.yaml", fmt::format("endpoints: [{{name: main, {}}}]", cluster().fields()));
        checkCalls(start, R"({"endpoints": "e.yaml"})", "['SLURM_JOB_ID']");
    }

    void callsRunOnGlobus() {
        const GlobusService service;
        const Scratch start;
        start.write("e.yaml", fmt::format("endpoints: [{{name: cloud, backend: globus, id: {}, collection: there}}]",
                                          GlobusService::endpoint().access.fieldWords("id").at(0)));
        checkCalls(start, R"({"endpoints": "e.yaml"})", "[]");
        QCOMPARE(service.violations(), "");
    }
};

SIGNALBOX_SUITE(ExecutorTest)
#include "executor_test.moc"
