<?xml version="1.0"?>
<target version="1.0">
  <architecture>arm</architecture>
  <osabi>none</osabi>
  <feature name="org.gnu.gdb.arm.core">
    <reg name="r0" bitsize="32"/>
    <reg name="r1" bitsize="32"/>
    <reg name="r2" bitsize="32"/>
    <reg name="r3" bitsize="32"/>
    <reg name="r4" bitsize="32"/>
    <reg name="r5" bitsize="32"/>
    <reg name="r6" bitsize="32"/>
    <reg name="r7" bitsize="32"/>
    <reg name="r8" bitsize="32"/>
    <reg name="r9" bitsize="32"/>
    <reg name="r10" bitsize="32"/>
    <reg name="r11" bitsize="32"/>
    <reg name="r12" bitsize="32"/>
    <reg name="sp" bitsize="32" type="data_ptr"/>
    <reg name="lr" bitsize="32"/>
    <reg name="pc" bitsize="32" type="code_ptr"/>
    <reg name="cpsr" bitsize="32"/>
  </feature>
  <feature name="cpu0.core">
    <reg name="at" bitsize="32" group="general"/>
    <reg name="sw" bitsize="32" group="general"/>
    <reg name="hi" bitsize="32" group="general"/>
    <reg name="lo" bitsize="32" group="general"/>
    <reg name="epc" bitsize="32" group="general"/>
  </feature>
</target>
