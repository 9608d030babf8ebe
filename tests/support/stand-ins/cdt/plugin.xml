<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.debug.core.launchConfigurationTypes">
    <launchConfigurationType id="standin.hardware" name="GDB Hardware Debugging (stand-in)"
        modes="debug" delegate="org.eclipse.cdt.dsf.gdb.launching.Delegate"/>
    <launchConfigurationType id="standin.vendor" name="A type with no Profiling tab"
        modes="debug" delegate="org.eclipse.cdt.dsf.gdb.launching.Delegate"/>
  </extension>
  <extension point="org.eclipse.debug.ui.launchConfigurationTabGroups">
    <launchConfigurationTabGroup id="org.eclipse.cdt.debug.gdbjtag.launchConfigurationTabGroup"
        type="standin.hardware" class="org.eclipse.cdt.dsf.gdb.launching.Tabs"/>
  </extension>
</plugin>
