#pragma once

#include "ui/widgets/job.h"

#include <QDialog>

class QDialogButtonBox;
class QLabel;
class QProgressBar;
class QVBoxLayout;

namespace signalbox::ui {

/// A dialog that stays open until its work has succeeded, so that the user can correct a mistake without typing it all
/// again.
class WorkDialog : public QDialog {
public:
    WorkDialog(QWidget* parent, const QString& title, const QString& introduction, const QString& verb);

    /// Calls submit(), and shows what that throws.
    void accept() override;
    void reject() override;

protected:
    /// Keeps the dialog tall enough for its wrapped text, and as it opens, puts the focus in its first box for text.
    bool event(QEvent* event) override;

    /// Calls finish(), now or when work started by inBackground() is done.
    virtual void submit() = 0;

    /// Shows that the dialog is busy, and then either the problem or whatever `done` does. See Job::start().
    template <typename Work, typename Done>
    void inBackground(Work work, Done done) {
        setBusy(true);
        job_.start(
            std::move(work),
            [this, done = std::move(done)](auto&&... result) {
                setBusy(false);
                done(std::forward<decltype(result)>(result)...);
            },
            [this](const QString& problem) { setProblem(problem); });
    }

    void finish() { QDialog::accept(); }
    /// Empty text hides it.
    void setProblem(const QString& problem);
    [[nodiscard]] QVBoxLayout& body() const { return *body_; }
    [[nodiscard]] QDialogButtonBox& buttons() const { return *buttons_; }

private:
    void focusFirstBox();
    void setBusy(bool busy);

    Job job_;
    QVBoxLayout* body_;
    QLabel* problem_;
    QProgressBar* busy_;
    QDialogButtonBox* buttons_;
};

} // namespace signalbox::ui
