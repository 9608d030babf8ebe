/* Reports go out as JSON under AES-GCM, over TCP. The server is on lwIP's own loopback interface,
 * so no report leaves the board. */
#include <cJSON.h>
#include <lwip/tcp.h>
#include <mbedtls/gcm.h>
#include <stdlib.h>
#include <string.h>

#include "gateway.h"

#define REPORT_MS 125
#define WAITING_REPORTS 4
#define SERVER_PORT 8883
#define TAG_BYTES 16

static struct kernel_queue *reports;

COUNTED static char *write_report(const float values[CHANNELS])
{
    COUNT_CALL();
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "uptime", kernel_now());
    cJSON_AddNumberToObject(report, "flow", values[FLOW]);
    cJSON_AddNumberToObject(report, "vibration", values[VIBRATION]);
    cJSON_AddItemToObject(report, "humidity", cJSON_CreateFloatArray(values + FIRST_NODE, NODES));
    kernel_lock(text_mutex);
    char *text = cJSON_PrintUnformatted(report);
    kernel_unlock(text_mutex);
    cJSON_Delete(report);
    REQUIRE(text);
    return text;
}

static void telemetry(void)
{
    for (uint32_t wake = kernel_now();;) {
        kernel_sleep_period(&wake, REPORT_MS);
        float values[CHANNELS];
        readings_copy(values);
        char *report = write_report(values);
        if (!kernel_send(reports, (uintptr_t)report))
            free(report);
    }
}

COUNTED static err_t server_receive(void *unused, struct tcp_pcb *client, struct pbuf *data,
                                    err_t error)
{
    COUNT_CALL();
    (void)unused;
    REQUIRE(data && error == ERR_OK);
    tcp_recved(client, data->tot_len);
    journal_add("delivered", data->tot_len);
    pbuf_free(data);
    return ERR_OK;
}

static err_t server_accept(void *unused, struct tcp_pcb *client, err_t error)
{
    (void)unused;
    REQUIRE(error == ERR_OK);
    tcp_recv(client, server_receive);
    return ERR_OK;
}

static struct tcp_pcb *connect_to_server(void)
{
    static const ip_addr_t loopback = IPADDR4_INIT_BYTES(127, 0, 0, 1);
    kernel_lock(network_mutex);
    struct tcp_pcb *server = tcp_new(), *connection = tcp_new();
    REQUIRE(server && connection && tcp_bind(server, &loopback, SERVER_PORT) == ERR_OK);
    tcp_accept(tcp_listen(server), server_accept);
    tcp_nagle_disable(connection);
    REQUIRE(tcp_connect(connection, &loopback, SERVER_PORT, NULL) == ERR_OK);
    kernel_unlock(network_mutex);
    network_wake();
    return connection;
}

/* Returns the encrypted text, with its tag after it. */
COUNTED static uint8_t *seal(const char *text, size_t bytes)
{
    COUNT_CALL();
    static uint32_t nonce[3];
    uint8_t key[KEY_BYTES], *sealed = allocate(bytes + TAG_BYTES);
    mbedtls_gcm_context cipher;
    nonce[0]++;
    security_copy_key(key);
    mbedtls_gcm_init(&cipher);
    REQUIRE(mbedtls_gcm_setkey(&cipher, MBEDTLS_CIPHER_ID_AES, key, 8 * KEY_BYTES) == 0);
    REQUIRE(mbedtls_gcm_crypt_and_tag(&cipher, MBEDTLS_GCM_ENCRYPT, bytes, (const uint8_t *)nonce,
                                      sizeof nonce, NULL, 0, (const uint8_t *)text, sealed,
                                      TAG_BYTES, sealed + bytes) == 0);
    mbedtls_gcm_free(&cipher);
    return sealed;
}

static void uplink(void)
{
    struct tcp_pcb *connection = connect_to_server();
    for (;;) {
        char *report = (char *)kernel_receive(reports);
        size_t bytes = strlen(report);
        uint8_t *sealed = seal(report, bytes);
        kernel_lock(network_mutex);
        if (tcp_write(connection, sealed, (u16_t)(bytes + TAG_BYTES), TCP_WRITE_FLAG_COPY) ==
            ERR_OK)
            tcp_output(connection);
        kernel_unlock(network_mutex);
        network_wake();
        free(sealed);
        free(report);
    }
}

void uplink_start(void)
{
    reports = kernel_new_queue("reports", WAITING_REPORTS);
    START_THREAD("telemetry", UPLINK_PRIORITY, telemetry);
    START_THREAD("uplink", UPLINK_PRIORITY, uplink);
}
