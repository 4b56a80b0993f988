#pragma once

#include <QString>
#include <QStringList>

#include <exception>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace signalbox::ui {

inline QString qs(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString pathText(const std::filesystem::path& path);
std::filesystem::path pathFrom(const QString& text);

/// "1,240", whatever the locale, as in charts and reports.
QString countText(std::size_t count);
/// "1 task", "1,240 tasks".
QString counted(std::size_t count, const QString& noun);
QStringList qsList(std::span<const std::string> texts);

/// Separated by commas.
QString joined(const std::vector<std::string>& words);
/// With a capital first letter.
QString capitalised(QString text);
/// The first line, cut to a length that suits a table cell or a menu.
QString firstLine(const QString& text, int longest = 200);
/// For buttons, menus and tabs, where & would mark a shortcut.
QString withoutMnemonics(QString text);

/// The name, or else the first of NAME-2, NAME-3, ... that is not taken.
std::string unusedName(const std::string& name, const std::function<bool(const std::string&)>& taken);

/// A message from the core, with the window's advice in place of the command line's.
QString messageText(std::string_view message);

/// An InputError gives its place, cause and remedy on a line each.
QString errorText(const std::exception& error);

} // namespace signalbox::ui
