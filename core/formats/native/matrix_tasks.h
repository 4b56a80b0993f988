#pragma once

// The `matrix` of a scenario, and of one of its tasks.

#include "core/formats/matrix.h"
#include "core/formats/text/node.h"
#include "core/model/scenario.h"

namespace signalbox::formats {

/// The tasks of a list, with each one repeated for every combination of the scenario's matrix and its own.
class MatrixTasks {
public:
    /// Whether the task has a matrix of its own.
    static bool hasMatrix(const Node& task) { return task["matrix"].isMap(); }

    /// `shared` is the scenario's `matrix`, or null. The list and the functions must outlive this. Throws InputError.
    MatrixTasks(const Node& list, const Node& shared, std::span<const FunctionEntry> functions);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// A map of a task table's columns, parameters included.
    [[nodiscard]] Node operator[](std::size_t index) const;
    /// The first of those that each task of the list gives. The others have the same keys.
    [[nodiscard]] std::vector<Node> samples() const;

private:
    struct Written {
        const Node* task;
        Matrix own;
        std::size_t first; ///< The index of its first combination.
    };

    void checkDependencyCount() const;
    static std::string numberedId(const Written& written, std::size_t combination);
    /// `after` with each numbered id replaced by those of its tasks that have this combination of the shared matrix.
    [[nodiscard]] Node dependencies(const Node& after, std::size_t sharedCombination) const;
    [[nodiscard]] bool callsPython(const Node& task) const;

    std::span<const FunctionEntry> functions_;
    Matrix shared_;
    std::vector<Written> written_;
    /// The positions in `written_` of the tasks whose ids get a number, by id.
    std::map<std::string, std::size_t, std::less<>> numbered_;
    std::size_t size_ = 0;
};

/// A list with one task for each function.
Node callsOf(std::span<const FunctionEntry> functions);
/// A scenario's `tasks`, or else a list of its one `command`; null if it has neither.
Node taskListIn(const Node& root);

} // namespace signalbox::formats
