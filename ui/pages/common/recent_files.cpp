#include "ui/pages/common/recent_files.h"

#include "ui/widgets/text.h"

#include <QFileInfo>
#include <QSettings>

namespace signalbox::ui {
namespace {

constexpr auto recentKey = "files/recent";
constexpr int mostRecentFiles = 10;

} // namespace

std::vector<std::filesystem::path> recentFiles() {
    std::vector<std::filesystem::path> files;
    for (const QString& file : QSettings().value(recentKey).toStringList()) {
        if (QFileInfo::exists(file)) {
            files.push_back(pathFrom(file));
        }
    }
    return files;
}

void rememberFile(const std::filesystem::path& file) {
    QSettings settings;
    QStringList files = settings.value(recentKey).toStringList();
    const QString path = QFileInfo(pathText(file)).absoluteFilePath();
    if (files.value(0) != path) {
        files.removeAll(path);
        files.prepend(path);
        settings.setValue(recentKey, files.mid(0, mostRecentFiles));
    }
}

void forgetRecentFiles() {
    QSettings().remove(recentKey);
}

} // namespace signalbox::ui
