<?xml version="1.0" encoding="UTF-8"?>
<site>
  <category-def name="rtgprof" label="rtgprof"/>
  <feature id="rtgprof.eclipse.feature" version="@VERSION@" url="features/feature.jar">
    <category name="rtgprof"/>
  </feature>
</site>
