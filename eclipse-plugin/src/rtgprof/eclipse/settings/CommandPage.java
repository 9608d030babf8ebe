package rtgprof.eclipse.settings;

import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.preference.FieldEditorPreferencePage;
import org.eclipse.jface.preference.FileFieldEditor;
import org.eclipse.jface.preference.StringFieldEditor;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchPreferencePage;
import org.eclipse.ui.preferences.ScopedPreferenceStore;
import rtgprof.eclipse.tool.Plugin;
import rtgprof.eclipse.tool.Rtgprof;

/** Preferences > rtgprof. */
public final class CommandPage extends FieldEditorPreferencePage
        implements IWorkbenchPreferencePage {
    public CommandPage() {
        super(GRID);
    }

    @Override
    public void init(IWorkbench workbench) {
        setPreferenceStore(new ScopedPreferenceStore(InstanceScope.INSTANCE, Plugin.ID));
        setDescription("Where the rtgprof command is. Leave this empty to search PATH.");
    }

    @Override
    protected void createFieldEditors() {
        addField(new FileFieldEditor(Rtgprof.LOCATION, "&Command:", true,
                StringFieldEditor.VALIDATE_ON_KEY_STROKE, getFieldEditorParent()));
    }
}
