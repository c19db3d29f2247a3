/* The plug-in of memo_plugin.rs, in C.
 *
 * cc -shared -fPIC -I crates/plugin/include crates/plugin/examples/memo_plugin.c -o libmemo.so */
#include <string.h>

#include "sieva_plugin.h"

uint32_t sieva_plugin_version(void) { return SIEVA_PLUGIN_VERSION; }

static uint32_t damaged(const SievaHost *host, const char *cause) {
    host->warn(host, SIEVA_PLUGIN_DAMAGED, cause);
    return SIEVA_PLUGIN_DAMAGED;
}

uint32_t sieva_plugin_extract(const SievaHost *host) {
    char line[4096];
    size_t length;
    for (uint64_t offset = 0; offset < host->size; offset += length + 1) {
        int64_t count = host->read_at(host, offset, (uint8_t *)line, sizeof line - 1);
        if (count <= 0) return damaged(host, "the memo is cut short");
        line[count] = '\0';
        length = strcspn(line, "\n");
        if (length == sizeof line - 1) return damaged(host, "a line is too long");
        line[length] = '\0';

        int32_t stop = 0;
        if (offset == 0) {
            if (strncmp(line, "MEMO ", 5) != 0) return damaged(host, "the memo has no title");
            host->property(host, "System.Title", line + 5);
            stop = !host->wants_text;
        } else if (line[0] == '>') {
            stop = host->embed(host, "attachment", (const uint8_t *)line + 1, length - 1);
        } else {
            stop = host->text(host, line, length);
            host->gap(host, SIEVA_GAP_PARAGRAPH);
        }
        if (stop) break;
    }
    return SIEVA_PLUGIN_OK;
}
