#include "tests/support/suite.h"

#include <QFileInfo>

#include <map>

namespace signalbox::test {
namespace {

std::map<QString, SuiteFactory>& suites() {
    static std::map<QString, SuiteFactory> all;
    return all;
}

} // namespace

bool registerSuite(const char* file, SuiteFactory factory) {
    QString name = QFileInfo(QString::fromUtf8(file)).baseName();
    name.chop(QStringLiteral("_test").size());
    return suites().emplace(name, factory).second;
}

int runSuites(int argc, char** argv) {
    QStringList arguments(argv, argv + argc);
    const QString wanted = argc > 1 && argv[1][0] != '-' ? arguments.takeAt(1) : QString();
    if (!wanted.isEmpty() && !suites().contains(wanted)) {
        qCritical("There is no suite named %s.", qPrintable(wanted));
        return 2;
    }
    int failures = 0;
    for (const auto& [name, factory] : suites()) {
        if (wanted.isEmpty() || name == wanted) {
            failures += QTest::qExec(factory().get(), arguments);
        }
    }
    return failures == 0 ? 0 : 1;
}

} // namespace signalbox::test
