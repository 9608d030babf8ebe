package rtgprof.eclipse.editor;

import java.io.File;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import rtgprof.eclipse.tool.Report.Arc;
import rtgprof.eclipse.tool.Report.Function;
import rtgprof.eclipse.tool.Report.Profile;
import rtgprof.eclipse.tool.Report.ThreadTimes;

/** The flat profile; the selected function's callers and callees; and the threads. */
final class ProfileTables {
    private static final String SECONDS = "%.6f";
    private static final String PERCENT = "%.2f";
    private static final String COUNT = "%,d";

    private final SortedTable<Function> flat;
    private final SortedTable<Call> callers;
    private final SortedTable<Call> callees;
    private final SortedTable<ThreadTimes> threads;
    private Map<Integer, Function> functions = Map.of();
    private List<Arc> arcs = List.of();
    private double allSeconds;

    /** An arc and its other end, which is null for an interrupt or an unknown caller. */
    private record Call(Function function, Arc arc) {
        String name() {
            return function == null ? "<spontaneous>" : function.name();
        }

        Double seconds() {
            return arc.selfSeconds() == null || arc.childSeconds() == null
                    ? null : arc.selfSeconds() + arc.childSeconds();
        }
    }

    ProfileTables(Composite parent, Consumer<Function> openFunction,
            Consumer<ThreadTimes> openThread) {
        SashForm rows = new SashForm(parent, SWT.VERTICAL);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(rows);
        flat = new SortedTable<Function>(rows).text("Function", Function::name)
                .number("Self %", PERCENT, this::selfPercent)
                .number("Self (s)", SECONDS, Function::selfSeconds)
                .number("Total (s)", SECONDS, Function::totalSeconds)
                .number("Calls", COUNT, Function::calls)
                .text("Source", ProfileTables::place);
        flat.onSelect(this::showCalls);
        flat.onOpen(openFunction);

        SashForm below = new SashForm(rows, SWT.HORIZONTAL);
        SashForm calls = new SashForm(below, SWT.VERTICAL);
        callers = callTable(calls, "Caller", openFunction);
        callees = callTable(calls, "Callee", openFunction);
        threads = new SortedTable<ThreadTimes>(below)
                .text("Thread", row -> row.name() + (row.isPartial() ? " *" : ""))
                .number("CPU %", PERCENT, row -> percent(row.cpuShare(), 1))
                .number("Running (s)", SECONDS, ThreadTimes::runningSeconds)
                .number("Switches", COUNT, ThreadTimes::switches);
        threads.onOpen(openThread);
    }

    void showThreads(List<ThreadTimes> all) {
        threads.show(all);
    }

    void show(Profile profile) {
        functions = profile.functions().stream().collect(Collectors.toMap(Function::id, f -> f));
        arcs = profile.arcs();
        allSeconds = profile.functions().stream().map(Function::selfSeconds)
                .filter(Objects::nonNull).mapToDouble(Double::doubleValue).sum();
        flat.show(profile.functions());
        Function hottest = profile.functions().stream().findFirst().orElse(null);
        flat.select(hottest);
        showCalls(hottest);
    }

    void setFocus() {
        flat.setFocus();
    }

    private SortedTable<Call> callTable(Composite parent, String title, Consumer<Function> open) {
        SortedTable<Call> table = new SortedTable<Call>(parent).text(title, Call::name)
                .number("Calls", COUNT, call -> call.arc.calls())
                .number("Time (s)", SECONDS, Call::seconds);
        table.onOpen(call -> {
            if (call.function != null) {
                flat.select(call.function);
                showCalls(call.function);
                open.accept(call.function);
            }
        });
        return table;
    }

    private void showCalls(Function selected) {
        List<Arc> known = selected == null ? List.of() : arcs;
        callers.show(costliestFirst(known.stream().filter(arc -> arc.callee() == selected.id())
                .map(arc -> new Call(functions.get(arc.caller()), arc))));
        callees.show(costliestFirst(known.stream()
                .filter(arc -> Objects.equals(arc.caller(), selected.id()))
                .map(arc -> new Call(functions.get(arc.callee()), arc))));
    }

    private static List<Call> costliestFirst(Stream<Call> calls) {
        return calls.sorted(Comparator.comparing(Call::seconds,
                Comparator.nullsLast(Comparator.reverseOrder()))).toList();
    }

    private Double selfPercent(Function function) {
        return percent(function.selfSeconds(), allSeconds);
    }

    private static Double percent(Double part, double whole) {
        return part == null || whole == 0 ? null : 100 * part / whole;
    }

    private static String place(Function function) {
        return function.file() == null ? null : new File(function.file()).getName()
                + (function.line() == null ? "" : ":" + function.line());
    }
}
