<?xml version="1.0"?>
<opsa-mef>
  <define-fault-tree name="cooling">
    <define-gate name="no cooling">
      <label>Cooling is lost</label>
      <or>
        <gate name="pumps.both"/>
        <and><house-event name="summer"/><not><basic-event name="fan turns"/></not></and>
      </or>
    </define-gate>
    <define-component name="pumps" role="private">
      <define-gate name="both">
        <atleast min="2"><event name="a"/><event name="b"/></atleast>
      </define-gate>
      <define-basic-event name="a">
        <exponential><parameter name="lambda"/><system-mission-time/></exponential>
      </define-basic-event>
      <define-basic-event name="b"><mul><float value="0.1"/><int value="2"/></mul></define-basic-event>
    </define-component>
  </define-fault-tree>
  <model-data>
    <define-parameter name="lambda" unit="hours-1"><float value="1e-5"/></define-parameter>
    <define-house-event name="summer"><constant value="true"/></define-house-event>
    <define-basic-event name="fan turns"><float value="0.99"/></define-basic-event>
  </model-data>
</opsa-mef>
