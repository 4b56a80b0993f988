// Strategies, predictors and forecasts must not be able to name the truth. This follows their includes.

#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

#include <set>

namespace {

void gatherIncludes(const std::string& file, std::set<std::string>& seen) {
    static const QRegularExpression include(QStringLiteral("#include .(core/[a-z_/]+[.]h)"));
    if (seen.insert(file).second) {
        const QString text = QString::fromStdString(signalbox::test::readFile(signalbox::test::sourcePath(file)));
        for (const QRegularExpressionMatch& match : include.globalMatch(text)) {
            gatherIncludes(match.captured(1).toStdString(), seen);
        }
    }
}

} // namespace

class BeliefTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyWhatFeedsTheSchedulerSeesTheTruth() {
        // These join a run's inputs to a scheduler.
        const std::set<std::string> feeders{"core/engine/driver", "core/forecast/simulated_run"};
        int checked = 0;
        for (const char* folder : {"core/predict", "core/strategy", "core/engine", "core/forecast"}) {
            for (const auto& entry :
                 std::filesystem::recursive_directory_iterator(signalbox::test::sourcePath(folder))) {
                std::filesystem::path file = entry.path().lexically_relative(signalbox::test::sourcePath(""));
                if (file.extension() == ".cpp") {
                    std::set<std::string> seen;
                    gatherIncludes(file, seen);
                    QVERIFY2(seen.contains("core/model/truth.h") == feeders.contains(file.replace_extension()),
                             file.c_str());
                    ++checked;
                }
            }
        }
        QVERIFY(checked > 30);
    }
};

SIGNALBOX_SUITE(BeliefTest)
#include "belief_test.moc"
