/* storage PATH CLASS ORDERS writes a compound file of that class, with the orders for foreign.cpp in a stream. */
#define COBJMACROS
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    const DWORD mode = STGM_CREATE | STGM_READWRITE | STGM_SHARE_EXCLUSIVE;
    IStorage *storage;
    IStream *stream;
    CLSID id;
    char orders[100];
    if (count != 4 || CLSIDFromString(arguments[2], &id) || StgCreateDocfile(arguments[1], mode, 0, &storage)) return 1;
    int length = WideCharToMultiByte(CP_UTF8, 0, arguments[3], -1, orders, sizeof orders, NULL, NULL) - 1;
    return IStorage_SetClass(storage, &id) || IStorage_CreateStream(storage, L"Orders", mode, 0, 0, &stream) ||
           IStream_Write(stream, orders, length, NULL) || IStream_Release(stream) || IStorage_Release(storage);
}
