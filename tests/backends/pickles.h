#pragma once

// Pickled functions and calls, as a submitting Python makes them.

#include "core/backends/process.h"
#include "core/model/function.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox::test {

inline bool hasCloudpickle() {
    return runProcess({.argv = {"python3", "-c", "import cloudpickle"}}).ok();
}

/// What the code prints. It runs as __main__, where pack() pickles and `given` is the input. Throws if it fails.
inline std::string inPython(const std::string& code, const std::string& input = {}) {
    const std::string prelude = "import base64, cloudpickle, json, os, pickle, sys\ngiven = sys.stdin.buffer.read()\n"
                                "pack = lambda value: base64.b64encode(cloudpickle.dumps(value)).decode()\n";
    const ProcessResult result = runProcess({.argv = {"python3", "-c", prelude + code}, .input = input});
    if (!result.ok()) {
        throw std::runtime_error(result.err);
    }
    return result.out;
}

/// The function `f` that the source defines, with its `initializer`, a function and arguments, if there is one.
inline PickledFunction pickledFunction(const std::string& source) {
    const std::string report = "\nprint(json.dumps([pack(f), sys.executable, '%d.%d' % sys.version_info[:2],"
                               " pack(initializer) if 'initializer' in dir() else '', *filter(None, sys.path)]))";
    const QJsonArray parts = QJsonDocument::fromJson(QByteArray::fromStdString(inPython(source + report))).array();
    PickledFunction function;
    function.callable = parts[0].toString().toStdString();
    function.interpreter = parts[1].toString().toStdString();
    function.version = parts[2].toString().toStdString();
    function.initializer = parts[3].toString().toStdString();
    for (qsizetype index = 4; index < parts.size(); ++index) {
        function.path.push_back(parts[index].toString().toStdString());
    }
    return function;
}

/// Runs statements, and returns the value of the last line, which is an expression.
inline const PickledFunction& evaluator() {
    static const PickledFunction function =
        pickledFunction("def f(code):\n"
                        "    statements, _, last = code.rpartition('\\n')\n"
                        "    names = {}\n"
                        "    exec('import os, signal, subprocess, sys, time\\n' + statements, names)\n"
                        "    return eval(last, names)");
    return function;
}

/// The `args` of a call with one text.
inline std::string callWith(std::string_view text) {
    QByteArray pickle("((X"); // A tuple of a tuple of a counted text, and an empty dictionary.
    for (unsigned shift = 0; shift < 32; shift += 8) {
        pickle += static_cast<char>(text.size() >> shift);
    }
    return fmt::format(R"({{"call": "{}"}})", pickle.append(text).append("t}t.").toBase64().toStdString());
}

} // namespace signalbox::test

#define REQUIRE_CLOUDPICKLE()                                                                                          \
    do {                                                                                                               \
        if (!::signalbox::test::hasCloudpickle()) {                                                                    \
            QSKIP("needs cloudpickle, from python3-cloudpickle");                                                      \
        }                                                                                                              \
    } while (false)
