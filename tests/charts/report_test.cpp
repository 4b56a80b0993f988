#include "core/model/errors.h"
#include "tests/charts/sample_runs.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "ui/reports/export.h"
#include "ui/widgets/text.h"

#include <QtWidgets>

using namespace signalbox;
using namespace signalbox::ui;

class ReportTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    RunResult story_;

    QByteArray exported(const ReportSubject& subject, const char* name, ExportRequest request = {}) {
        request.file = scratch_.path(name);
        prepareExport(subject, request)();
        return QByteArray::fromStdString(test::readFile(request.file));
    }

    static QString outputOf(const QString& program, const QStringList& arguments) {
        QProcess process;
        process.start(program, arguments);
        process.waitForFinished(120'000);
        return process.readAllStandardOutput() + process.readAllStandardError();
    }

private Q_SLOTS:
    void initTestCase() {
        story_ = test::storyRun({.command = "signalbox run story.yaml", .ignored = {"MaxJobs limits"}});
    }

    void htmlLeadsWithTheConclusionAndStandsAlone() {
        const QString html = exported(story_, "story.html");
        qsizetype position = 0;
        for (const char* words :
             {"Under smallest-eta, 3 of 5 tasks completed in 1 min 40 s; 1 failed and 1 was rejected.",
              "off by 10 s on average, against 1 min 40 s from users' limits", "MaxJobs limits", "Inputs and settings",
              "max_backups=1", "<h2>Utilization", "67% of the CPUs", "<h2>ETA accuracy", "Interval score",
              "<h2>Timeline", "<h2>Failures", "Outage of", "signalbox run story.yaml"}) {
            position = html.indexOf(words, position);
            QVERIFY2(position >= 0, words);
        }
        QVERIFY(html.count("<svg") >= 8);
        for (const char* outside : {"<script", "<img", "<image", "<link", "href=", "url(", "http://", "https://"}) {
            QVERIFY2(!html.contains(outside), outside);
        }
    }

    void usersTextStaysText() {
        const QString awkward = qs(test::awkwardName);
        const QString html = exported(story_, "awkward.html", {.report = {.title = awkward, .notes = awkward}});
        QVERIFY(!html.contains("<b>=1"));
        QVERIFY(html.contains("<h1>" + awkward.toHtmlEscaped() + "</h1>"));
        QVERIFY(html.count(awkward.toHtmlEscaped()) >= 5);
    }

    void pdfIsPagedTextAndVectors() {
        const QString notes = "First line\n" + QString("A long note. ").repeated(700) + "Last words";
        exported(story_, "story.pdf",
                 {.report = {.title = qs(test::awkwardName), .notes = notes}, .paper = Paper::Letter});
        const QString file = pathText(scratch_.path("story.pdf"));
        const QString text = outputOf("pdftotext", {"-layout", file, "-"}).simplified();
        const QString info = outputOf("pdfinfo", {file});
        const QString pages = QRegularExpression(R"(Pages:\s+(\d+))").match(info).captured(1);
        QVERIFY2(info.contains("(letter)") && pages.toInt() >= 4, qPrintable(info));
        QVERIFY(text.startsWith(qs(test::awkwardName)));
        QCOMPARE(text.count("note."), 700);
        for (const QString& words : QStringList{"3 of 5 tasks completed", "Waiting and running",
                                                "signalbox run story.yaml", "Page " + pages + " of " + pages}) {
            QVERIFY2(text.contains(words), qPrintable(words));
        }
        QCOMPARE(outputOf("pdfimages", {"-list", file}).trimmed().count('\n'), 1);
    }

    void perfettoTraceHasASliceForEachNodeHeld() {
        const QJsonArray events =
            QJsonDocument::fromJson(exported(story_, "story.trace.json"))["traceEvents"].toArray();
        std::map<QString, double> seconds;
        for (const auto& value : events) {
            const QJsonObject event = value.toObject();
            if (event["ph"] == "X") {
                seconds[event["cat"].toString()] += event["dur"].toDouble() / 1e6;
            }
        }
        QCOMPARE(seconds, (std::map<QString, double>{{"attempt", 200}, {"cold start", 10}, {"outage", 30}}));
    }

    void everyChartSavesAlone() {
        for (const auto& figure : runFigures()) {
            const QByteArray svg = exported(story_, "chart.svg", {.chart = figure.key});
            QVERIFY2(svg.contains("<title>" + QByteArray(figure.title) + '<'), figure.key);
        }
        const QImage image = QImage::fromData(exported(story_, "chart.PNG", {.chart = "timeline"}));
        QCOMPARE(image.width(), 1800);
        QVERIFY(test::pixelsOf(image, color(Ink::Blue, Scheme::Light)) > 20'000);
    }

    void mistakesAreNamedAndLoseNothing() {
        scratch_.write("kept.svg", "before");
        QVERIFY_THROWS_EXCEPTION(InputError, exported(story_, "kept.svg", {.chart = "utilisation"}));
        QCOMPARE(test::readFile(scratch_.path("kept.svg")), "before");
        QVERIFY_THROWS_EXCEPTION(InputError, exported(story_, "story.docx"));
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, exported(story_, "missing/story.html"));
    }

    void aRunThatHasNotBegunStillReports() {
        const RunResult empty{story_.info, Analysis(story_.snapshot->inputs).snapshot()};
        QVERIFY(exported(empty, "empty.html").contains("0 of 5 tasks completed; 5 had not ended."));
        QVERIFY(exported(empty, "empty.pdf").startsWith("%PDF"));
        QVERIFY(exported(empty, "empty.svg", {.chart = "timeline"}).contains("</svg>"));
    }
};

SIGNALBOX_SUITE(ReportTest)
#include "report_test.moc"
