#include "core/backends/python_call.h"

#include "core/backends/command_template.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox {
namespace {

// The call comes on standard input, because an argument holds only 128 KiB.
constexpr std::string_view wrapper = R"(
import importlib, json, os, sys, traceback, types
call = json.loads(sys.stdin.buffer.read())
result = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
try:
    path = call["file"]
    sys.path.insert(0, os.path.dirname(path))
    for package in call["imports"]:
        importlib.import_module(package)
    source = call["source"] if "source" in call else open(path, "rb").read()
    module = sys.modules["signalbox_task"] = types.ModuleType("signalbox_task")
    module.__file__ = path
    exec(compile(source, path, "exec"), vars(module))
    function = getattr(module, call["name"])
    args = json.loads(call["args"] or "[]")
    if isinstance(args, dict):
        value = function(**args)
    else:
        value = function(*args) if isinstance(args, list) else function(args)
    plain = lambda other: other.tolist() if hasattr(other, "tolist") else repr(other)
    text = json.dumps(value, default=plain)
    print(json.dumps({"value": json.loads(text, parse_constant=str)}), file=result, flush=True)
except BaseException as error:
    trace = "".join(traceback.format_exception(type(error), error, error.__traceback__.tb_next))
    exception = {"type": type(error).__name__, "message": str(error), "traceback": trace}
    print(json.dumps({"exception": exception}), file=result, flush=True)
    sys.stdout.flush()
    sys.stderr.write(trace)
    sys.exit(1)
)";

} // namespace

std::string pythonScript(const PythonCall& call) {
    QJsonArray imports;
    for (const std::string& package : call.imports) {
        imports.append(QString::fromStdString(package));
    }
    QJsonObject object{{"file", QString::fromStdString(call.file)},
                       {"name", QString::fromStdString(call.name)},
                       {"args", QString::fromStdString(call.args)},
                       {"imports", imports}};
    if (call.source) {
        object["source"] = QString::fromStdString(*call.source);
    }
    // Compact JSON is one line, which begins with a brace, so it cannot end the here-document.
    return fmt::format("python3 -c {} <<'END'\n{}\nEND\n", shellQuote(wrapper),
                       QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString());
}

} // namespace signalbox
