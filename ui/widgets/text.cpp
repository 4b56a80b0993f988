#include "ui/widgets/text.h"

#include "core/model/advice.h"
#include "core/model/errors.h"

#include <QFile>
#include <QLocale>

namespace signalbox::ui {

QString pathText(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

std::filesystem::path pathFrom(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

QString countText(std::size_t count) {
    static const QLocale english(QLocale::English, QLocale::UnitedStates);
    return english.toString(static_cast<qulonglong>(count));
}

QString counted(std::size_t count, const QString& noun) {
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QStringList qsList(std::span<const std::string> texts) {
    QStringList list;
    std::ranges::transform(texts, std::back_inserter(list), qs);
    return list;
}

QString joined(const std::vector<std::string>& words) {
    return qsList(words).join(", ");
}

QString capitalised(QString text) {
    if (!text.isEmpty()) {
        text[0] = text[0].toUpper();
    }
    return text;
}

QString firstLine(const QString& text, int longest) {
    const QString line = text.left(longest).section('\n', 0, 0);
    return line.size() < text.size() ? line + u'…' : line;
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

std::string unusedName(const std::string& name, const std::function<bool(const std::string&)>& taken) {
    std::string result = name;
    for (int number = 2; taken(result); ++number) {
        result = name + '-' + std::to_string(number);
    }
    return result;
}

QString messageText(std::string_view message) {
    return qs(withWindowAdvice(message));
}

QString errorText(const std::exception& error) {
    const auto* input = dynamic_cast<const InputError*>(&error);
    if (input == nullptr) {
        return capitalised(messageText(error.what()));
    }
    QString place = qs(input->where().file);
    if (input->where().line > 0) {
        place += (place.isEmpty() ? "Line " : ", line ") + QString::number(input->where().line);
    }
    const QString sentences = capitalised(qs(input->cause())) + ".\n" + messageText(input->remedy());
    return (place.isEmpty() ? sentences : place + ":\n" + sentences).trimmed();
}

} // namespace signalbox::ui
