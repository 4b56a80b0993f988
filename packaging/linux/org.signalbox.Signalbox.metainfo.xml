<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.signalbox.Signalbox</id>
  <name>Signalbox</name>
  <summary>Simulate, run and forecast workloads</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Signalbox is a scheduler console. Load endpoints and a workload trace, choose a strategy, and simulate the run or
      really launch it. Every task gets a predicted finish time with a range, and runs are kept in sessions from which
      reports are exported.
    </p>
  </description>
  <launchable type="desktop-id">signalbox.desktop</launchable>
  <provides>
    <binary>signalbox</binary>
    <mediatype>application/x-signalbox-session</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
