/* Prints a file's properties from one call, and then its text through the five-method session.
 *
 * cargo build --release -p sieva-cli -p sieva-c
 * cc -I bindings/c/include bindings/c/examples/extract.c -L target/release -lsieva_c -Wl,-rpath,target/release -o extract
 * ./extract samples/report.docx */
#include <stdio.h>
#include <stdlib.h>

#include "sieva.h"

static void check(SievaResult result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", sieva_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    SievaEngine *engine;
    SievaDocument *document;
    check(sieva_engine_new(NULL, &engine));
    check(sieva_document_open(argc > 1 ? argv[1] : NULL, &document));

    SievaRecord *record;
    check(sieva_extract(engine, document, false, &record));
    for (size_t index = 0; index < record->property_count; index++)
        printf("%s: %s\n", record->properties[index].name.data, record->properties[index].value.text.data);
    sieva_record_free(record);

    SievaSession *session;
    SievaChunk chunk;
    SievaResult result;
    check(sieva_session_load(engine, document, &session));
    check(sieva_session_init(session, 0, 0, NULL));
    while ((result = sieva_session_get_chunk(session, &chunk)) != SIEVA_FILTER_E_END_OF_CHUNKS) {
        char buffer[4096];
        uint32_t count;
        while (result >= 0 && (count = sizeof buffer, sieva_session_get_text_utf8(session, &count, buffer) >= 0))
            fwrite(buffer, 1, count, stdout);
    }
    check(sieva_session_outcome(session));

    sieva_session_free(session);
    sieva_document_free(document);
    sieva_engine_free(engine);
    return 0;
}
