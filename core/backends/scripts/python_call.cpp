#include "core/backends/scripts/python_call.h"

#include "core/backends/byte_strings.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/exits.h"
#include "core/posix/posix.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::string_view pythonRunner =
#include "core/backends/scripts/python_runner.py.inc"
    ;

} // namespace

std::string pythonScript(const PythonCall& call) {
    QJsonArray imports;
    std::ranges::transform(call.imports, std::back_inserter(imports), &QString::fromStdString);
    QJsonObject object{{"file", QString::fromStdString(call.file)},
                       {"name", QString::fromStdString(call.name)},
                       {"args", QString::fromStdString(call.args)},
                       {"imports", imports}};
    if (call.source) {
        object["source"] = QString(QByteArray::fromStdString(*call.source).toBase64());
    }
    // Compact JSON is one line, which begins with a brace, so it cannot end the here-document.
    return fmt::format("python3 -c {} <<'END'\n{}\nEND\n", shellQuote(pythonRunner),
                       QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString());
}

PythonResultCheck checkPythonResult(const std::filesystem::path& output, const std::filesystem::path& errors) {
    constexpr std::string_view warningMark = "signalbox: warning: ";
    PythonResultCheck check;
    // The answer is one line, and each back end's notice of a cut begins another with a bracket.
    const std::string answer = posix::readWhole(output);
    if (answer.contains("\n[")) {
        check.failure = "its value was not kept whole: raise max_output, or write the value to a file";
    } else if (!answer.ends_with("}\n")) {
        check.failure = "it left no value: Python ended before the function returned, or its output was lost";
    }
    const std::string tail = readFileTail(errors, 8192);
    if (const std::size_t at = tail.rfind(warningMark); at != std::string::npos) {
        const std::string_view rest = std::string_view(tail).substr(at + warningMark.size());
        check.warning = lastLine(rest.substr(0, rest.find('\n')));
    }
    return check;
}

} // namespace signalbox
