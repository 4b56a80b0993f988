find_package(Qt6 REQUIRED COMPONENTS Concurrent DBus)

signalbox_library(ui
    USES signalbox_collect signalbox_export signalbox_live Qt6::Widgets
    PRIVATE Qt6::Charts Qt6::Concurrent Qt6::DBus Qt6::Svg
    PCH <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDialog>
        <QDialogButtonBox> <QFileDialog> <QFormLayout> <QHeaderView> <QLabel> <QLineEdit> <QMenu> <QMessageBox>
        <QMouseEvent> <QPainter> <QPushButton> <QSpinBox> <QSplitter> <QStackedWidget> <QTableView> <QTimer>
        <QToolButton> <QWidget>)
set_target_properties(signalbox_ui PROPERTIES AUTOMOC ON)
set_source_files_properties(shell/window/console.cpp PROPERTIES COMPILE_DEFINITIONS "SIGNALBOX_VERSION=\"${PROJECT_VERSION}\"")

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(signalbox_ui icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})

file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(signalbox_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${PROJECT_SOURCE_DIR}/README.md ${manual})
