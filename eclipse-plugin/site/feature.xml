<?xml version="1.0" encoding="UTF-8"?>
<feature id="rtgprof.eclipse.feature" label="rtgprof" version="@VERSION@"
         provider-name="The rtgprof authors">
  <description>Take, reset and read an embedded profile without leaving the debugger.</description>
  <license>The MIT License. The plug-in includes Gson, under the Apache License 2.0. Both texts are in its jar.</license>
  <plugin id="rtgprof.eclipse" version="@VERSION@" unpack="false"/>
</feature>
