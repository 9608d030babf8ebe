#include "export.h"

#include "../target/core/control.h"

RTGPROF_UNPROFILED static bool still_valid(const struct rtgprof_export *file)
{
    return RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF &&
           !(RTGPROF_LOAD(rtgprof_live.clearing) | RTGPROF_LOAD(rtgprof_live.clearing_counts) |
             RTGPROF_LOAD(rtgprof.run.reset_requested)) &&
           file->run == RTGPROF_LOAD(rtgprof.run.number) &&
           file->counts_cleared == RTGPROF_LOAD(rtgprof.run.counts_cleared);
}

RTGPROF_UNPROFILED bool rtgprof_export_open(struct rtgprof_export *file,
                                            enum rtgprof_content content, uint32_t first_sequence)
{
    __builtin_memset(file, 0, offsetof(struct rtgprof_export, piece));
    file->content = (uint8_t)content;
    file->snapshot.first_sequence = first_sequence;
    rtgprof_control_enter();
    file->run = RTGPROF_LOAD(rtgprof.run.number);
    file->counts_cleared = RTGPROF_LOAD(rtgprof.run.counts_cleared);
    file->open = still_valid(file);
    if (file->open) {
        rtgprof_port_flush();
        rtgprof_add(&rtgprof_live.exports, 1);
        rtgprof_update_run();
    }
    rtgprof_control_leave();
    return file->open;
}

RTGPROF_UNPROFILED int rtgprof_export_read(struct rtgprof_export *file, void *buffer, int size)
{
    int written = 0;
    while (written < size) {
        if (file->piece_sent == file->piece_size) {
            file->piece_sent = 0;
            file->piece_size =
                (uint16_t)(file->content == RTGPROF_CONTENT_GMON ? rtgprof_gmon_piece(file)
                                                                 : rtgprof_snapshot_piece(file));
            if (file->piece_size == 0)
                break;
        }
        int part = file->piece_size - file->piece_sent;
        part = part < size - written ? part : size - written;
        __builtin_memcpy((uint8_t *)buffer + written, file->piece + file->piece_sent, (size_t)part);
        file->piece_sent += part;
        written += part;
    }
    return still_valid(file) ? written : -1;
}

RTGPROF_UNPROFILED void rtgprof_export_close(struct rtgprof_export *file)
{
    if (file->open)
        rtgprof_add(&rtgprof_live.exports, UINT32_MAX);
    file->open = false;
}
