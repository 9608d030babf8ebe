#include "analyse/messages.h"

#include "analyse/schedule.h"

/* One end of a message whose other end is still to come. */
struct message_end {
    uint32_t thread;
    struct message_route *counted; /* the route with an unknown end that holds it meanwhile */
};

struct queue {
    struct tally_key key; /* object, whether it is of receivers */
    GArray *ends;
    guint head;
    uint32_t epoch;
};

struct pairing {
    const struct schedule *schedule;
    int64_t from;
    struct tally *routes;
    struct tally *queues;
    uint32_t *last_sender; /* by receiver, plus one */
    uint32_t epoch;        /* gaps so far */
};

static struct message_route *route_of(struct pairing *pairing, uint32_t sender, uint32_t receiver,
                                      uint32_t object)
{
    guint known = pairing->routes->rows->len;
    struct message_route *route = tally_row(pairing->routes, TALLY_KEY(sender, receiver));
    if (pairing->routes->rows->len > known)
        *route = (struct message_route){route->key, sender, receiver, .object = NO_INDEX};
    if (route->object == NO_INDEX)
        route->object = object;
    route->more_objects |= object != NO_INDEX && object != route->object;
    return route;
}

static struct queue *queue_of(struct pairing *pairing, uint32_t object, bool of_receivers)
{
    struct queue *queue = tally_row(pairing->queues, TALLY_KEY(object, of_receivers));
    if (!queue->ends)
        queue->ends = g_array_new(FALSE, FALSE, sizeof(struct message_end));
    if (queue->epoch != pairing->epoch || queue->head == queue->ends->len) {
        g_array_set_size(queue->ends, 0);
        queue->head = 0;
        queue->epoch = pairing->epoch;
    }
    return queue;
}

/* Some kernels record a receive when it is asked for, so it may come before its send. */
static bool still_waits(const struct pairing *pairing, uint32_t receiver)
{
    enum thread_state state = schedule_state(pairing->schedule, receiver);
    return state == STATE_BLOCKED || state == STATE_READY;
}

static const struct message_end *take_other_end(struct pairing *pairing, uint32_t object,
                                                bool sending)
{
    struct queue *queue = queue_of(pairing, object, sending);
    while (queue->head < queue->ends->len) {
        const struct message_end *end =
            &g_array_index(queue->ends, struct message_end, queue->head++);
        if (!sending || still_waits(pairing, end->thread))
            return end;
    }
    return NULL;
}

static void add_end(struct pairing *pairing, const struct event *event)
{
    bool sending = event->kind == EVENT_SEND;
    bool in_window = event->time >= pairing->from;
    const struct message_end *other =
        event->object == NO_INDEX ? NULL : take_other_end(pairing, event->object, sending);
    uint32_t peer = event->peer == NO_INDEX && other ? other->thread : event->peer;
    uint32_t sender = sending ? event->thread : peer;
    uint32_t receiver = sending ? peer : event->thread;
    if (other && other->counted)
        other->counted->messages--;
    if (receiver != NO_INDEX)
        pairing->last_sender[receiver] = sender + 1;

    struct message_end end = {event->thread, NULL};
    if (in_window) {
        struct message_route *route = route_of(pairing, sender, receiver, event->object);
        if (!sending && !other && peer != NO_INDEX) {
            route->named_by_receiver++;
            return;
        }
        route->messages++;
        end.counted = route;
    }
    if (!other && event->object != NO_INDEX && (sending || peer == NO_INDEX))
        g_array_append_val(queue_of(pairing, event->object, !sending)->ends, end);
}

static void on_event(void *context, const struct schedule *schedule, const struct event *event)
{
    struct pairing *pairing = context;
    pairing->schedule = schedule;
    pairing->epoch += event->kind == EVENT_GAP;
    if (event->thread == NO_INDEX)
        return;
    if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) {
        add_end(pairing, event);
    } else if (event->kind == EVENT_REPLY && event->time >= pairing->from) {
        uint32_t client =
            event->peer != NO_INDEX ? event->peer : pairing->last_sender[event->thread] - 1;
        route_of(pairing, client, event->thread, NO_INDEX)->replies++;
    }
}

/* Where the two ends name different objects, as a connection and its channel, each was counted. */
static void merge_ends(struct tally *routes)
{
    for (guint i = 0; i < routes->rows->len; i++) {
        struct message_route *route = routes->rows->pdata[i];
        int64_t more = MAX(route->named_by_receiver - route->messages, 0);
        struct message_route *undelivered = tally_find(routes, TALLY_KEY(route->sender, NO_INDEX));
        route->messages += more;
        if (undelivered)
            undelivered->messages -= MIN(more, undelivered->messages);
    }
}

GArray *messages_routes(const struct capture *capture, const struct selection *selection)
{
    g_autoptr(Tally) routes = tally_new(sizeof(struct message_route));
    g_autoptr(Tally) queues = tally_new(sizeof(struct queue));
    g_autofree uint32_t *last_sender = g_new0(uint32_t, capture->threads->len);
    struct pairing pairing = {
        .from = selection->from, .routes = routes, .queues = queues, .last_sender = last_sender};
    schedule_walk(capture, selection, &(struct schedule_visitor){&pairing, .event = on_event});
    for (guint i = 0; i < queues->rows->len; i++)
        g_array_unref(((struct queue *)queues->rows->pdata[i])->ends);

    merge_ends(routes);
    tally_sort(routes, offsetof(struct message_route, messages));
    GArray *result = g_array_new(FALSE, FALSE, sizeof(struct message_route));
    for (guint i = 0; i < routes->rows->len; i++) {
        const struct message_route *route = routes->rows->pdata[i];
        if ((route->messages || route->replies) &&
            (selection_has_thread(selection, capture, route->sender) ||
             selection_has_thread(selection, capture, route->receiver)))
            g_array_append_val(result, *route);
    }
    return result;
}
