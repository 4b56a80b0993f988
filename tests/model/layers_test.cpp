// All folders share one include root, so the compiler would accept an include of any of them. This holds their order.

#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace {

/// A folder may include those in the layers before its own. Folders of one layer may not include each other.
using Layers = QList<QStringList>;

QString sourceText(const std::filesystem::path& file) {
    return QString::fromStdString(signalbox::test::readFile(signalbox::test::sourcePath(file.string())));
}

/// Those of core, in the order in which its CMakeLists.txt builds them, then those of ui, then app.
Layers productLayers() {
    const QRegularExpression folderList(R"(foreach\(folder([^)]*)\))");
    Layers layers;
    for (const QString& name :
         folderList.match(sourceText("core/CMakeLists.txt")).captured(1).simplified().split(' ')) {
        layers.append({"core/" + name});
    }
    return layers +
           Layers{{"ui/theme"},
                  {"ui/widgets"},
                  {"ui/widgets/forms"},
                  {"ui/figures/charts"},
                  {"ui/figures/results"},
                  {"ui/figures/policy", "ui/figures/tables", "ui/figures/timeline", "ui/figures/usage"},
                  {"ui/reports"},
                  {"ui/pages/common"},
                  {"ui/pages/compare", "ui/pages/eta", "ui/pages/overview", "ui/pages/policy", "ui/pages/results",
                   "ui/pages/setup", "ui/pages/tables", "ui/pages/timeline", "ui/pages/usage", "ui/pages/welcome"},
                  {"ui/shell/dialogs", "ui/shell/inspector", "ui/shell/manual"},
                  {"ui/shell/sweep"},
                  {"ui/shell/controllers"},
                  {"ui/shell/window"},
                  {"app"}};
}

/// A library of core counts as one folder with its subfolders, and so does app. In ui each folder counts alone.
QString folderOf(const QString& file) {
    const QString folder = file.section('/', 0, -2);
    return file.startsWith("ui/") ? folder : folder.section('/', 0, file.startsWith("core/") ? 1 : 0);
}

/// A sentence for each rule that the file breaks.
QStringList violationsIn(const QString& file, const QString& text, const Layers& layers) {
    static const QRegularExpression include(R"(^\s*#\s*include\s*([<"])([^>"]+))", QRegularExpression::MultilineOption);
    static const QRegularExpression productHeader("^(core|ui|app|tests)/");
    const auto layerOf = [&](const QString& folder) {
        return std::ranges::find_if(layers, [&](const QStringList& layer) { return layer.contains(folder); });
    };
    const QString folder = folderOf(file);
    if (layerOf(folder) == layers.end()) {
        return {file + " is in a folder that has no layer"};
    }
    // The readers decode text with Qt. Their headers may not use it, since store and agent may include them.
    const bool mayUseQt =
        layerOf(folder) > layerOf("core/agent") || (file.startsWith("core/formats/text/") && file.endsWith(".cpp"));
    QStringList violations;
    for (const QRegularExpressionMatch& match : include.globalMatch(text)) {
        const QString header = match.captured(2);
        const QString used = folderOf(header);
        if (used == folder || header.startsWith("moc_") || header.endsWith(".inc")) {
            continue; // The last two are made by the build.
        }
        const auto refuse = [&](const char* why) {
            violations << QString("%1 includes %2, %3").arg(file, header, why);
        };
        if (match.captured(1) == "<" && !header.contains(productHeader)) {
            if (header.startsWith('Q') && !mayUseQt) {
                refuse("but may not use Qt");
            }
        } else if (layerOf(used) >= layerOf(folder)) {
            refuse("which is not in an earlier layer");
        } else if (used.startsWith("ui/pages/") && used != "ui/pages/common") {
            refuse("which is private to its page");
        }
    }
    return violations;
}

} // namespace

class LayersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFolderIncludesOnlyEarlierLayers() {
        using signalbox::test::sourcePath;
        const Layers layers = productLayers();
        QStringList violations;
        QSet<QString> seen;
        for (const char* root : {"core", "ui", "app"}) {
            for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath(root))) {
                const std::filesystem::path file = entry.path().lexically_relative(sourcePath(""));
                if (file.extension() == ".cpp" || file.extension() == ".h") {
                    violations << violationsIn(file.c_str(), sourceText(file), layers);
                    seen << folderOf(file.c_str());
                }
            }
        }
        QVERIFY2(violations.isEmpty(), qPrintable(violations.join('\n')));
        for (const QStringList& layer : layers) {
            for (const QString& folder : layer) {
                QVERIFY2(seen.contains(folder), qPrintable(folder + " has a layer but no source"));
            }
        }
    }

    void eachRuleCatchesAViolation_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("header");
        QTest::addColumn<QString>("complaint");
        const auto add = [](const char* name, const QString& file, const QString& header, const QString& complaint) {
            QTest::newRow(name) << file << header << complaint;
        };
        add("upward in core", "core/strategy/gpu/a.cpp", R"("core/engine/b.h")", "earlier layer");
        add("upward in ui", "ui/widgets/a.cpp", R"("ui/widgets/forms/b.h")", "earlier layer");
        add("ui from core", "core/export/a.cpp", "<ui/theme/b.h>", "earlier layer");
        add("app from core", "core/export/a.cpp", R"("app/b.h")", "earlier layer");
        add("relative path", "core/model/a.cpp", R"("../engine/b.h")", "earlier layer");
        add("another page", "ui/pages/setup/a.cpp", R"("ui/pages/eta/eta_page.h")", "earlier layer");
        add("part of a page", "ui/shell/window/a.cpp", R"("ui/pages/eta/b.h")", "private");
        add("Qt", "core/agent/a.cpp", "<QString>", "Qt");
        add("Qt in a header of formats", "core/formats/text/a.h", "<QString>", "Qt");
        add("new folder of core", "core/new/a.cpp", "<vector>", "no layer");
        add("new folder of ui", "ui/pages/new/a.cpp", "<vector>", "no layer");
    }

    void eachRuleCatchesAViolation() {
        QFETCH(QString, file);
        QFETCH(QString, header);
        QFETCH(QString, complaint);
        const QStringList violations = violationsIn(file, "#include " + header, productLayers());
        QCOMPARE(violations.size(), 1);
        QVERIFY2(violations.front().contains(complaint), qPrintable(violations.front()));
    }
};

SIGNALBOX_SUITE(LayersTest)
#include "layers_test.moc"
