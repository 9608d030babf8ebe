/* What a snapshot says of its run, above the tables. */
#include "report/gprof.h"

#include <inttypes.h>

#include "analyse/profiler_code.h"
#include "support/text.h"

static void print_losses(FILE *out, const struct losses *lost)
{
    const struct {
        int64_t count;
        const char *what;
    } kinds[] = {
        {lost->samples, "samples without a place"},
        {lost->coarsened, "samples kept only in coarse bins"},
        {lost->arcs, "calls not counted"},
        {lost->events, "events dropped, or overwritten by later ones"},
    };
    const char *separator = "";
    fputs("Lost: ", out);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].count <= 0)
            continue;
        fprintf(out, "%s%" PRId64 " %s", separator, kinds[i].count, kinds[i].what);
        separator = ", ";
    }
    fputs(*separator ? ".\n" : "nothing.\n", out);
}

void gprof_print_run(FILE *out, const struct capture *capture, const struct profile *whole)
{
    const struct run *run = &capture->run;
    if (!run->snapshots)
        return;
    fprintf(out, "Run of %s", text_duration(run->active_ns).text);
    if (whole->seconds > 0)
        fprintf(out, ": %.0f samples, at %.0f a second of CPU time", whole->samples,
                whole->samples / whole->seconds);
    fputs(".\n", out);
    print_losses(out, &capture->lost);
    if (whole->seconds > 0)
        fprintf(out, "The profiler itself took about %.1f%% of the CPU time.\n",
                100 * profiler_share(capture, whole));
    fputc('\n', out);
}
