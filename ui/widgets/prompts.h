#pragma once

// Dialogs that answer through a callback. None runs a nested event loop, during which a new snapshot or a closing
// window could destroy what the caller is using.

#include <QDialog>
#include <QDialogButtonBox>

#include <filesystem>
#include <functional>

namespace signalbox::ui {

/// Shows the dialog over its parent, and deletes it once it closes.
void showModal(QDialog* dialog);

/// Cancel, and a default button with this verb, wired to the dialog's reject() and accept().
QDialogButtonBox* dialogButtons(QDialog* dialog, const QString& verb);

void showProblem(QWidget* parent, const QString& title, const QString& text);

/// Calls `action`, and shows what it throws.
void tryOrShowProblem(QWidget* parent, const QString& title, const std::function<void()>& action);

struct Answer {
    QString verb;
    std::function<void()> chosen;
};

/// Asks a question whose answers are verbs. Cancel is added, and is the default.
void ask(QWidget* parent, const QString& title, const QString& question, const std::vector<Answer>& answers);

/// A read-only text that may be long.
void showText(QWidget* parent, const QString& title, const QString& text);

/// Marks the window as wanting attention and, unless the user is in it, posts a desktop notification. Without a
/// notification service there is only the mark.
void notifyUser(QWidget& window, const QString& title, const QString& text);

using PathChosen = std::function<void(const std::filesystem::path&)>;

/// All begin in the folder that was used last.
void chooseFileToOpen(QWidget* parent, const QString& title, const QString& filters, PathChosen chosen);
void chooseFolderToOpen(QWidget* parent, const QString& title, PathChosen chosen);
/// A name without an extension gets that of the suggestion, or of the filter that the user then chooses.
void chooseFileToSave(QWidget* parent, const QString& title, const QString& filters, const QString& suggestion,
                      PathChosen chosen);

} // namespace signalbox::ui
