#include "read/foreign/ftrace_line.h"

#include <glib.h>
#include <string.h>

#include "support/text.h"

#define DIGITS "0123456789"
#define BLANKS " \t"
#define MAX_FLAGS 16

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static char *back_over(const char *start, char *end, const char *characters)
{
    while (end > start && strchr(characters, end[-1]))
        end--;
    return end;
}

/* "123.456789:" or "123456789:". Returns what follows, or NULL. */
static char *parse_stamp(char *text, struct ftrace_line *line)
{
    if (!g_ascii_isdigit(*text))
        return NULL;
    char *at;
    line->stamp = g_ascii_strtoull(text, &at, 10);
    line->in_seconds = *at == '.';
    if (line->in_seconds) {
        line->stamp = MIN(line->stamp, INT64_MAX / NS_PER_SECOND) * NS_PER_SECOND;
        uint64_t weight = NS_PER_SECOND;
        for (at++; g_ascii_isdigit(*at); at++)
            line->stamp += (uint64_t)(*at - '0') * (weight /= 10);
    }
    return *at == ':' ? skip_blanks(at + 1) : NULL;
}

/* "[001] d.h3 123.456: ", where the flags may be missing. Returns what follows, or NULL. */
static char *parse_cpu_and_stamp(char *bracket, struct ftrace_line *line)
{
    if (!g_ascii_isdigit(bracket[1]))
        return NULL;
    char *at;
    line->cpu = g_ascii_strtoull(bracket + 1, &at, 10);
    if (*at != ']')
        return NULL;
    line->short_cpu = at == bracket + 2;
    char *flags = skip_blanks(at + 1);
    char *rest = parse_stamp(flags, line);
    size_t size = 0;
    while (!rest && size < MAX_FLAGS && g_ascii_isgraph(flags[size]))
        size++;
    line->in_interrupt = size > 2 && strchr("hHszZ", flags[2]);
    return rest ? rest : parse_stamp(skip_blanks(flags + size), line);
}

/* "name-pid (tgid) ", read from its end since a name may hold anything. */
static bool parse_task(char *text, char *end, struct ftrace_line *line)
{
    end = back_over(text, end, BLANKS);
    line->tgid = 0;
    if (end > text && end[-1] == ')') {
        char *inside = back_over(text, end - 1, DIGITS BLANKS "-");
        if (inside == text || inside[-1] != '(')
            return false;
        line->tgid = g_ascii_strtoull(inside, NULL, 10);
        end = back_over(text, inside - 1, BLANKS);
    }
    char *pid = back_over(text, end, DIGITS);
    if (pid == end || pid == text || (pid[-1] != '-' && pid[-1] != ' '))
        return false;
    line->task = (struct ftrace_task){.name = text, .pid = g_ascii_strtoull(pid, NULL, 10)};
    *back_over(text, pid - 1, BLANKS) = '\0';
    return true;
}

bool ftrace_parse_line(char *text, struct ftrace_line *line)
{
    for (char *bracket = text; (bracket = strchr(bracket, '[')); bracket++) {
        char *event = parse_cpu_and_stamp(bracket, line);
        if (!event || !parse_task(text, bracket, line))
            continue;
        char *end = event + strcspn(event, BLANKS);
        line->fields = skip_blanks(end);
        *back_over(event, end, ":") = '\0';
        const char *system = strrchr(event, ':'); /* perf writes sched:sched_switch */
        line->event = system ? system + 1 : event;
        return true;
    }
    return false;
}

/* "comm=name pid=1 prio=120", where NuttX may leave out the last. Returns what follows, or NULL. */
static char *parse_keyed_task(char *name, const char *const keys[3], struct ftrace_task *task)
{
    char *key = g_strrstr(name, keys[1]), *rest;
    if (!key || !g_ascii_isdigit(key[strlen(keys[1])]))
        return NULL;
    *task =
        (struct ftrace_task){name, g_ascii_strtoull(key + strlen(keys[1]), &rest, 10), NO_PRIORITY};
    *key = '\0';
    if (!g_str_has_prefix(rest, keys[2]))
        return skip_blanks(rest);
    const char *number = rest + strlen(keys[2]);
    task->priority = g_ascii_strtoll(number, &rest, 10);
    return rest == number ? NULL : skip_blanks(rest);
}

/* The same, or "name:1 [120]". */
static char *parse_named_task(char *text, const char *const keys[3], struct ftrace_task *task)
{
    if (g_str_has_prefix(text, keys[0]))
        return parse_keyed_task(text + strlen(keys[0]), keys, task);
    char *bracket = g_strrstr(text, " [");
    char *pid = bracket ? back_over(text, bracket, DIGITS) : NULL;
    if (pid == bracket || pid == text || pid[-1] != ':')
        return NULL;
    char *number = bracket + strlen(" ["), *rest;
    *task = (struct ftrace_task){text, g_ascii_strtoull(pid, NULL, 10),
                                 g_ascii_strtoll(number, &rest, 10)};
    pid[-1] = '\0';
    return rest == number ? NULL : skip_blanks(rest + (*rest == ']'));
}

static char parse_state(const char *text)
{
    if (g_str_has_prefix(text, "prev_state="))
        text += strlen("prev_state=");
    if (!g_ascii_isdigit(*text))
        return *text;
    /* Unformatted: a bit for each state, and a higher one for pre-emption. */
    gint bit = g_bit_nth_lsf(g_ascii_strtoull(text, NULL, 0) & 0xff, -1);
    return "RSDTtXZPI"[bit + 1];
}

bool ftrace_parse_switch(char *fields, struct ftrace_switch *change)
{
    static const char *const previous_keys[] = {"prev_comm=", " prev_pid=", " prev_prio="};
    static const char *const next_keys[] = {"next_comm=", " next_pid=", " next_prio="};
    char *arrow = strstr(fields, " ==> next_comm=");
    if (!arrow && !(arrow = strstr(fields, " ==> ")))
        return false;
    *arrow = '\0';
    const char *state = parse_named_task(fields, previous_keys, &change->previous);
    if (!state || !*state)
        return false;
    change->state = parse_state(state);
    return parse_named_task(arrow + strlen(" ==> "), next_keys, &change->next);
}

bool ftrace_parse_wakeup(char *fields, struct ftrace_task *task)
{
    static const char *const keys[] = {"comm=", " pid=", " prio="};
    return parse_named_task(fields, keys, task);
}

bool ftrace_parse_loss(const char *text, uint64_t *cpu, uint64_t *count)
{
    if (!g_str_has_prefix(text, "CPU:"))
        return false;
    char *rest;
    *cpu = g_ascii_strtoull(text + strlen("CPU:"), &rest, 10);
    *count = g_ascii_strtoull(rest + strcspn(rest, DIGITS), NULL, 10);
    return strstr(rest, "[LOST ") || strstr(rest, "EVENTS DROPPED]");
}
