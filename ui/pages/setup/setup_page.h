#pragma once

#include "ui/pages/common/page.h"
#include "ui/theme/theme.h"
#include "ui/widgets/job.h"

class QLabel;
class QPlainTextEdit;
class QTabWidget;

namespace signalbox::ui {

class IconLabel;
class TaskPreview;

/// What the next run is made from, in forms, under a check of whether it can be simulated and launched.
class SetupPage : public Page {
public:
    explicit SetupPage(PageContext& context);

private:
    struct Verdict {
        QWidget* line = nullptr;
        IconLabel* icon = nullptr;
        QLabel* text = nullptr;

        void say(const QString& iconName, Ink ink, const QString& sentence) const;
    };
    struct Checked;

    QWidget* makeVerdicts();
    QWidget* makeTasksTab();
    void check();
    void showChecked(const Checked& checked);

    QTabWidget* tabs_;
    TaskPreview* preview_;
    QPlainTextEdit* notes_;
    std::array<Verdict, 3> verdicts_;
    Job checking_;
};

} // namespace signalbox::ui
