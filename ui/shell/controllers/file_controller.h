#pragma once

#include "core/formats/inspect.h"
#include "ui/shell/controllers/window_parts.h"

namespace signalbox::ui {

class SessionController;

/// Opens files into the set-up, whatever they turn out to be, and saves the set-up as a scenario.
class FileController : public QObject {
public:
    FileController(const WindowParts& parts, SessionController& session);

    /// Recognises each by its content. Several make one step, so endpoints and a trace can be dropped together. If any
    /// is bad, nothing changes.
    void open(const std::vector<std::filesystem::path>& files);

private:
    struct ChosenFile {
        std::filesystem::path file;
        FileKind kind = FileKind::Unknown;
        ColumnMapping columns;
    };

    void choose(const QString& title, FileKind kind);
    /// Asks what the columns of any plain table mean, and then loads.
    void mapAndLoad(std::vector<ChosenFile> chosen);
    void load(const std::vector<ChosenFile>& chosen);
    void report(const std::vector<ChosenFile>& chosen, const Draft& before);
    /// Adds the banner's buttons for a log that was just opened.
    void offerNextSteps();
    void save();
    void updateCommands();

    WindowParts parts_;
    SessionController& session_;
};

} // namespace signalbox::ui
