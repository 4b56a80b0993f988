signalbox_library(ui COLD
    USES signalbox_model $<TARGET_NAME_IF_EXISTS:signalbox_analysis> $<TARGET_NAME_IF_EXISTS:signalbox_run> Qt6::Widgets
    PRIVATE Qt6::Charts Qt6::Svg
    PCH <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDialog>
        <QDialogButtonBox> <QFileDialog> <QFormLayout> <QHeaderView> <QLabel> <QLineEdit> <QMenu> <QMessageBox>
        <QMouseEvent> <QPainter> <QPushButton> <QSpinBox> <QSplitter> <QStackedWidget> <QTableView> <QTimer>
        <QToolButton> <QWidget>)
# moc 6.4 cannot parse GCC's <compare> unless it has seen the library's configuration first.
set_target_properties(signalbox_ui PROPERTIES AUTOMOC ON AUTOMOC_MOC_OPTIONS "--include;bits/c++config.h")

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(signalbox_ui icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})
