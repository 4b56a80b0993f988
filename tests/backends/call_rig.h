#pragma once

#include "core/backends/calls/call_result.h"
#include "tests/backends/pickles.h"
#include "tests/backends/rig.h"

namespace signalbox::test {

/// A Rig with the pickled function "f".
class CallRig : public Rig {
public:
    explicit CallRig(Endpoint endpoint = {.name = "here"}, const PickledFunction& function = evaluator(),
                     std::vector<std::string> imports = {})
        : Rig(std::move(endpoint), {{.declared = declare(function, std::move(imports))}}) {}

    Launch call(std::string_view text) { return prepare({.args = callWith(text)}, "f"); }
    Exited end(std::string_view text) { return run(call(text)); }
    /// Throws if the call has none.
    [[nodiscard]] CallResult result(AttemptId attempt) const {
        return readCallResult(place, attempt, ResultPart::TextAndPickle).value();
    }
    /// The repr of the call's value, or else why it has none.
    std::string value(const Launch& launch) {
        const Exited exited = run(launch);
        return exited.exit == Exit::Succeeded ? result(exited.attempt).text : exited.message;
    }
    std::string value(std::string_view text) { return value(call(text)); }
    pid_t worker() { return std::stoi(value("os.getpid()")); }

private:
    static Function declare(const PickledFunction& pickled, std::vector<std::string> imports) {
        Function function{.name = "f", .imports = std::move(imports)};
        function.pickled = pickled;
        return function;
    }
};

} // namespace signalbox::test
