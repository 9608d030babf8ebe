/* Wireless nodes send JSON under AES-CCM. One thread decrypts it, and another acts on it. */
#include <cJSON_Utils.h>
#include <mbedtls/ccm.h>
#include <stdio.h>
#include <stdlib.h>

#include "devices.h"
#include "gateway.h"

#define TEXT_BYTES 64
#define WAITING_TEXTS 8

struct frame {
    uint8_t nonce[12], secret[TEXT_BYTES], tag[8];
};

static struct job reception = {.truth = {.name = "radio frame", .deadline_us = 4000}};
static struct frame on_air[NODES];
static mbedtls_ccm_context cipher;
static struct kernel_queue *texts;
static cJSON *settings;

/* What the nodes would send. */
static void prepare_frames(void)
{
    for (unsigned node = 0; node < NODES; node++) {
        struct frame *frame = &on_air[node];
        char text[TEXT_BYTES] = "";
        (void)sniprintf(text, sizeof text,
                        "{\"node\":%u,\"humidity\":4%u.25,\"state\":[\"ok\",true]}", node, node);
        frame->nonce[0] = (uint8_t)node;
        REQUIRE(mbedtls_ccm_encrypt_and_tag(&cipher, sizeof text, frame->nonce, sizeof frame->nonce,
                                            NULL, 0, (const uint8_t *)text, frame->secret,
                                            frame->tag, sizeof frame->tag) == 0);
    }
}

COUNTED static char *decrypt(const struct frame *frame)
{
    COUNT_CALL();
    uint8_t *text = allocate(TEXT_BYTES + 1);
    REQUIRE(mbedtls_ccm_auth_decrypt(&cipher, TEXT_BYTES, frame->nonce, sizeof frame->nonce, NULL,
                                     0, frame->secret, text, frame->tag, sizeof frame->tag) == 0);
    return (char *)text;
}

static void frame_arrived(void)
{
    job_release(&reception);
}

static void radio(void)
{
    radio_listen(frame_arrived);
    for (uint32_t random = 0;;) {
        job_wait_and_begin(&reception);
        char *text = decrypt(&on_air[random_below(&random, NODES)]);
        job_end(&reception);
        if (!kernel_send(texts, (uintptr_t)text))
            free(text);
    }
}

/* No node here sends a certificate or a patch: as in most products, much of the code never runs. */
COUNTED static void act_on(const cJSON *message)
{
    COUNT_CALL();
    const char *certificate = cJSON_GetStringValue(cJSON_GetObjectItem(message, "certificate"));
    const cJSON *patch = cJSON_GetObjectItem(message, "patch");
    double node = cJSON_GetNumberValue(cJSON_GetObjectItem(message, "node"));
    double humidity = cJSON_GetNumberValue(cJSON_GetObjectItem(message, "humidity"));
    if (certificate)
        journal_add("certificate", security_install_certificate(certificate));
    else if (patch)
        journal_add("patch", cJSONUtils_ApplyPatches(settings, patch) == 0);
    else if (node >= 0 && node < NODES)
        readings_set(FIRST_NODE + (unsigned)node, (float)humidity);
}

static void decoder(void)
{
    for (;;) {
        char *text = (char *)kernel_receive(texts);
        kernel_lock(text_mutex);
        cJSON *message = cJSON_Parse(text);
        kernel_unlock(text_mutex);
        REQUIRE(message);
        act_on(message);
        cJSON_Delete(message);
        free(text);
    }
}

void radio_start(void)
{
    static const uint8_t example_key[KEY_BYTES] = {1, 2, 3};
    mbedtls_ccm_init(&cipher);
    REQUIRE(mbedtls_ccm_setkey(&cipher, MBEDTLS_CIPHER_ID_AES, example_key, 8 * KEY_BYTES) == 0);
    prepare_frames();
    settings = cJSON_CreateObject();
    reception.released = kernel_new_semaphore("radio frame");
    texts = kernel_new_queue("texts", WAITING_TEXTS);
    START_THREAD("radio", RADIO_PRIORITY, radio);
    START_THREAD("decoder", DECODER_PRIORITY, decoder);
}
