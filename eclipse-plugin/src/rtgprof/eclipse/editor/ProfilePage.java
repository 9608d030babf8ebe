package rtgprof.eclipse.editor;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.IWorkbenchPage;
import rtgprof.eclipse.tool.Plugin;
import rtgprof.eclipse.tool.Report;
import rtgprof.eclipse.tool.Report.Profile;

/** The editor's contents: its buttons, what rtgprof has to say, and the tables. */
final class ProfilePage {
    private static final int MOST_NOTE_LINES = 5;
    private static final Map<String, String> BASES = Map.of(
            "sampled", "Times are sampled; totals are shared out by call counts.",
            "cpu", "Times are the CPU time of traced calls.",
            "elapsed", "Times are the elapsed time of traced calls.");
    private static final Report NOTHING =
            new Report(0, null, List.of(), List.of(), List.of(), List.of(), null, List.of());

    private final ProfileFile file;
    private final IWorkbenchPage workbench;
    private final Composite page;
    private final Combo threadChoice;
    private final Text notes;
    private final ProfileTables tables;
    private Job reading;
    private Path executable;
    private Report report = NOTHING;
    private List<Profile> profiles = List.of();

    ProfilePage(Composite parent, ProfileFile file, IWorkbenchPage workbench) {
        this.file = file;
        this.workbench = workbench;
        page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().applyTo(page);
        Composite bar = new Composite(page, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(4).applyTo(bar);
        threadChoice = new Combo(bar, SWT.READ_ONLY);
        threadChoice.setToolTipText("Whose functions to show");
        threadChoice.addListener(SWT.Selection, event -> showChosenProfile());
        button(bar, "Open Timeline", () -> Timeline.open(file));
        button(bar, "Choose Executable...", this::chooseExecutable);
        button(bar, "Reload", this::read);
        notes = new Text(page, SWT.MULTI | SWT.WRAP | SWT.READ_ONLY | SWT.V_SCROLL);
        notes.setBackground(page.getBackground());
        tables = new ProfileTables(page, this::openSource, this::chooseThread);
        page.addListener(SWT.Resize, event -> fitNotes());
        page.addListener(SWT.Dispose, event -> reading.cancel());
        read();
    }

    void setFocus() {
        tables.setFocus();
    }

    private static void button(Composite parent, String label, Runnable action) {
        Button button = new Button(parent, SWT.PUSH);
        button.setText(label);
        button.addListener(SWT.Selection, event -> action.run());
    }

    private void read() {
        if (reading != null) {
            reading.cancel();
        }
        show(NOTHING, null);
        say("Reading " + file.data().getFileName() + "...");
        reading = Job.create("Read " + file.data().getFileName(), monitor -> {
            try {
                Path symbols = file.executable().orElse(null);
                Report read = Report.read(symbols, file.data(), monitor);
                deliver(() -> show(read, symbols));
            } catch (CoreException failed) {
                deliver(() -> say(failed.getMessage()));
            } catch (OperationCanceledException cancelled) {
                deliver(() -> say("Reading was cancelled."));
            }
        });
        reading.schedule();
    }

    /** Drops the result of a job that a later one has replaced. */
    private void deliver(Runnable result) {
        Job job = Job.getJobManager().currentJob();
        Plugin.onUiThread(() -> {
            if (!page.isDisposed() && job == reading) {
                result.run();
            }
        });
    }

    private void show(Report shown, Path symbols) {
        report = shown;
        executable = symbols;
        profiles = Stream.concat(Stream.of(report.whole()), report.byThread().stream()).toList();
        threadChoice.setItems(profiles.stream().map(Profile::name).toArray(String[]::new));
        threadChoice.select(0);
        threadChoice.setEnabled(profiles.size() > 1);
        tables.showThreads(report.threads());
        showChosenProfile();
    }

    private void chooseThread(Report.ThreadTimes thread) {
        profiles.stream().filter(each -> each.id() != null && each.id().equals(thread.id()))
                .findFirst().ifPresent(each -> threadChoice.select(profiles.indexOf(each)));
        showChosenProfile();
    }

    private void showChosenProfile() {
        Profile profile = profiles.get(threadChoice.getSelectionIndex());
        tables.show(profile);
        List<String> lines = new ArrayList<>(List.of(summary(profile)));
        if (report.threads().stream().anyMatch(Report.ThreadTimes::isPartial)) {
            lines.add("* These threads' figures cover only the latest events, not the whole run.");
        }
        report.warnings().forEach(warning -> lines.add("Warning: " + warning));
        say(String.join("\n", lines));
    }

    private String summary(Profile profile) {
        Report.Run run = report.run();
        return file.data().getFileName()
                + (executable == null ? ", with no executable" : " of " + executable.getFileName())
                + (run == null || run.seconds() == null || run.samples() == null ? ". "
                        : String.format(Locale.ROOT, ": %,d samples in %.3f s. ", run.samples(),
                                run.seconds()))
                + BASES.getOrDefault(String.valueOf(profile.basis()), "");
    }

    private void say(String text) {
        notes.setText(text);
        fitNotes();
    }

    private void fitNotes() {
        int wanted = notes.computeSize(page.getClientArea().width, SWT.DEFAULT).y;
        GridDataFactory.fillDefaults().grab(true, false)
                .hint(1, Math.min(wanted, MOST_NOTE_LINES * notes.getLineHeight())).applyTo(notes);
        page.layout(true, true);
    }

    private void chooseExecutable() {
        FileDialog dialog = new FileDialog(page.getShell(), SWT.OPEN);
        dialog.setText("The executable that this profile was taken from");
        dialog.setFilterPath(file.data().getParent().toString());
        String chosen = dialog.open();
        if (chosen == null) {
            return;
        }
        try {
            file.choose(chosen);
            read();
        } catch (CoreException failed) {
            Plugin.show(failed);
        }
    }

    private void openSource(Report.Function function) {
        List<Path> roots = Stream.concat(file.project().folder().stream(),
                Stream.ofNullable(executable).map(Path::getParent)).distinct().toList();
        try {
            Editors.openSource(workbench, function, roots);
        } catch (CoreException failed) {
            Plugin.show(failed);
        }
    }
}
