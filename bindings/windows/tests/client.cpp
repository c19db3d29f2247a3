// Finds each file's filter through the registry, as Windows Search does, and applies the rules of ifilttst to it.
//
//   client FILE...              all rules, with a thread for each of the four ways of loading. Way N saves the text as
//                               FILE.textN and the properties as FILE.valuesN, in UTF-8.
//   client --text|--title FILE  asks only for that, and prints the bytes read from the stream and the peak memory.
//
// A broken rule makes the exit code 1.
#define INITGUID
#include <windows.h>

#include <filter.h>
#include <filterr.h>
#include <propsys.h>
#include <psapi.h>
#include <shlwapi.h>

#include <atomic>
#include <cstdio>
#include <string>
#include <vector>

using std::wstring;

static const GUID FILTER = {0x89BCB740, 0x6119, 0x101A, {0xBC, 0xB7, 0x00, 0xDD, 0x01, 0x06, 0x55, 0xAF}};
static const GUID STORAGE = {0xB725F130, 0x47EF, 0x101A, {0xA5, 0xF1, 0x02, 0x60, 0x8C, 0x9E, 0xEB, 0xAC}};
static const GUID SUMMARY = {0xF29F85E0, 0x4FF9, 0x1068, {0xAB, 0x91, 0x08, 0x00, 0x2B, 0x27, 0xB3, 0xD9}};

static std::atomic<int> failures;
static std::atomic<unsigned long long> bytes_read;
static std::vector<wstring> files;

#define RULE(name, holds) \
    ((holds) || (failures++, fprintf(stderr, "%s broken by %ls: %s\n", name, file.c_str(), #holds), false))

// A stream that, like a proxy, works only on the thread that made it.
struct Stream final : IStream {
    IStream *inner = nullptr;
    DWORD thread = GetCurrentThreadId();
    ULONG references = 1;

    bool is_home() { return GetCurrentThreadId() == thread || (failures++, fputs("used off its thread\n", stderr), false); }
    STDMETHODIMP QueryInterface(REFIID, void **out) override { return *out = nullptr, E_NOINTERFACE; }
    STDMETHODIMP_(ULONG) AddRef() override { return is_home(), ++references; }
    STDMETHODIMP_(ULONG) Release() override { return is_home(), --references; }
    STDMETHODIMP Read(void *buffer, ULONG size, ULONG *count) override {
        HRESULT result = is_home() ? inner->Read(buffer, size, count) : RPC_E_WRONG_THREAD;
        return bytes_read += *count, result;
    }
    STDMETHODIMP Seek(LARGE_INTEGER by, DWORD from, ULARGE_INTEGER *at) override { return is_home(), inner->Seek(by, from, at); }
    STDMETHODIMP Stat(STATSTG *status, DWORD flags) override {
        *status = {};
        return flags == STATFLAG_DEFAULT ? SHStrDupW(name.c_str(), &status->pwcsName) : S_OK;
    }
    STDMETHODIMP Write(const void *, ULONG, ULONG *) override { return E_NOTIMPL; }
    STDMETHODIMP SetSize(ULARGE_INTEGER) override { return E_NOTIMPL; }
    STDMETHODIMP CopyTo(IStream *, ULARGE_INTEGER, ULARGE_INTEGER *, ULARGE_INTEGER *) override { return E_NOTIMPL; }
    STDMETHODIMP Commit(DWORD) override { return E_NOTIMPL; }
    STDMETHODIMP Revert() override { return E_NOTIMPL; }
    STDMETHODIMP LockRegion(ULARGE_INTEGER, ULARGE_INTEGER, DWORD) override { return E_NOTIMPL; }
    STDMETHODIMP UnlockRegion(ULARGE_INTEGER, ULARGE_INTEGER, DWORD) override { return E_NOTIMPL; }
    STDMETHODIMP Clone(IStream **) override { return E_NOTIMPL; }
    wstring name;
};

static wstring registry(const wstring &key) {
    wchar_t value[MAX_PATH] = L"";
    DWORD size = sizeof value;
    RegGetValueW(HKEY_LOCAL_MACHINE, (L"SOFTWARE\\Classes\\" + key).c_str(), nullptr, RRF_RT_REG_SZ, nullptr, value, &size);
    return value;
}

static wstring text_of(const GUID &guid) {
    wchar_t text[40];
    return StringFromGUID2(guid, text, 40), text;
}

static IFilter *create(const wstring &file) {
    wstring handler = registry(wstring(PathFindExtensionW(file.c_str())) + L"\\PersistentHandler");
    wstring name = registry(L"CLSID\\" + handler + L"\\PersistentAddinsRegistered\\" + text_of(FILTER));
    CLSID id;
    IFilter *filter = nullptr;
    if (RULE("lookup", SUCCEEDED(CLSIDFromString(name.c_str(), &id))))
        RULE("creation", CoCreateInstance(id, nullptr, CLSCTX_INPROC_SERVER, FILTER, (void **)&filter) == S_OK);
    return filter;
}

enum Way { STREAM, INITIAL_STREAM, PATH, STORED };

template <class Interface, class Call> static HRESULT through(IFilter *filter, Call call) {
    Interface *other;
    HRESULT result = filter->QueryInterface(__uuidof(Interface), (void **)&other);
    if (SUCCEEDED(result)) result = call(other), other->Release();
    return result;
}

// Runs `use` on a new filter that holds the file.
template <class Use> static void with_filter(const wstring &file, Way way, Use use) {
    IFilter *filter = create(file);
    Stream stream;
    IStorage *storage = nullptr;
    stream.name = file;
    if (!filter || !RULE("opening", SHCreateStreamOnFileW(file.c_str(), STGM_READ | STGM_SHARE_DENY_NONE, &stream.inner) == S_OK)) return;
    ULONG answer;
    RULE("Init before loading", filter->Init(0, 0, nullptr, &answer) == E_FAIL);
    if (way == STORED) StgOpenStorage(file.c_str(), nullptr, STGM_READ | STGM_SHARE_DENY_WRITE, nullptr, 0, &storage);
    HRESULT loaded = way == STREAM ? through<IPersistStream>(filter, [&](auto it) { return it->Load(&stream); })
        : way == INITIAL_STREAM    ? through<IInitializeWithStream>(filter, [&](auto it) { return it->Initialize(&stream, 0); })
        : storage                  ? through<IPersistStorage>(filter, [&](auto it) { return it->Load(storage); })
                                   : through<IPersistFile>(filter, [&](auto it) { return it->Load(file.c_str(), STGM_READ); });
    if (RULE("loading", loaded == S_OK)) use(filter);
    RULE("release", filter->Release() == 0 && stream.references == 1);
    stream.inner->Release();
    if (storage) storage->Release();
}

struct Configuration {
    ULONG flags;
    std::vector<FULLPROPSPEC> attributes;
};

struct Pass {
    wstring chunks, text, values;
};

static FULLPROPSPEC spec(const GUID &set, PROPID id) { return {set, {PRSPEC_PROPID, {id}}}; }

static wstring text_of(const FULLPROPSPEC &key) {
    const PROPSPEC &id = key.psProperty;
    return text_of(key.guidPropSet) + L"/" + (id.ulKind == PRSPEC_PROPID ? std::to_wstring(id.propid) : id.lpwstr);
}

static wstring text_of(const PROPVARIANT &value) {
    wstring text = std::to_wstring(value.vt) + L" ";
    if (value.vt == VT_LPWSTR) return text + value.pwszVal;
    if (value.vt == VT_I4) return text + std::to_wstring(value.lVal);
    if (value.vt == VT_FILETIME || value.vt == VT_UI8) return text + std::to_wstring(value.uhVal.QuadPart);
    for (ULONG index = 0; value.vt == (VT_VECTOR | VT_LPWSTR) && index < value.calpwstr.cElems; index++)
        text += value.calpwstr.pElems[index] + wstring(L"|");
    return text;
}

static void read_text(const wstring &file, IFilter *filter, ULONG capacity, bool misuse, wstring &text) {
    std::vector<wchar_t> buffer(capacity + 1, L'#');
    PROPVARIANT *value;
    ULONG count;
    if (misuse) RULE("I1", filter->GetValue(&value) == FILTER_E_NO_VALUES);
    SCODE code;
    do {
        code = filter->GetText(&(count = capacity), buffer.data());
        if (!RULE("V8", code == S_OK || code == FILTER_S_LAST_TEXT || code == FILTER_E_NO_MORE_TEXT)) return;
        RULE("bounds", count <= capacity && buffer[capacity] == L'#' && (count == capacity || buffer[count] == 0));
        if (SUCCEEDED(code) && RULE("V11", count > 0)) text.append(buffer.data(), count);
    } while (code == S_OK && count > 0);
    RULE("V9", filter->GetText(&(count = capacity), buffer.data()) == FILTER_E_NO_MORE_TEXT);
    RULE("I3", filter->GetText(&(count = capacity), buffer.data()) == FILTER_E_NO_MORE_TEXT);
}

static void read_value(const wstring &file, IFilter *filter, bool misuse, wstring &values) {
    wchar_t buffer[8];
    ULONG count = 8;
    PROPVARIANT *value = nullptr;
    if (misuse) RULE("I2", filter->GetText(&count, buffer) == FILTER_E_NO_TEXT);
    if (!RULE("V10", filter->GetValue(&value) == S_OK && value)) return;
    values += text_of(*value) + L"\n";
    RULE("ownership", PropVariantClear(value) == S_OK);
    CoTaskMemFree(value);
    for (int again = 0; again < 2; again++) RULE("I4", filter->GetValue(&value) == FILTER_E_NO_MORE_VALUES);
}

static Pass pass(const wstring &file, IFilter *filter, const Configuration &asked, ULONG capacity, bool misuse, bool keep = true) {
    Pass seen;
    ULONG answer = 77, last_id = 0;
    const wstring contents = text_of(spec(STORAGE, 19));
    wstring listed;
    for (auto &key : asked.attributes) listed += text_of(key) + L" ";
    bool only_values = !listed.empty() && listed.find(contents + L" ") == wstring::npos;
    if (!RULE("V1", filter->Init(asked.flags, asked.attributes.size(), asked.attributes.data(), &answer) == S_OK && answer <= 1)) return seen;
    STAT_CHUNK chunk;
    for (SCODE code; (code = filter->GetChunk(&chunk)) != FILTER_E_END_OF_CHUNKS;) {
        if (code != S_OK) {
            if (!RULE("V7, C2", code == FILTER_E_EMBEDDING_UNAVAILABLE || code == FILTER_E_LINK_UNAVAILABLE ||
                                    code == FILTER_E_PASSWORD || code == FILTER_E_ACCESS)) return seen;
            seen.values += L"error " + std::to_wstring(code & 0xFF) + L"\n";
            continue;
        }
        wstring key = text_of(chunk.attribute);
        if (!RULE("V2", chunk.idChunk > last_id)) return seen;
        last_id = chunk.idChunk;
        RULE("V3", chunk.flags == CHUNK_TEXT || chunk.flags == CHUNK_VALUE);
        RULE("V4", (ULONG)chunk.breakType <= CHUNK_EOC);
        RULE("V5, V6", chunk.idChunkSource == (only_values ? 0 : chunk.idChunk));
        RULE("V11", listed.empty() ? key == contents || asked.flags & IFILTER_INIT_APPLY_INDEX_ATTRIBUTES
                                   : listed.find(key + L" ") != wstring::npos);
        for (ULONG field : {chunk.idChunk, (ULONG)chunk.breakType, (ULONG)chunk.flags, chunk.locale, chunk.cwcStartSource, chunk.cwcLenSource})
            seen.chunks += std::to_wstring(field) + L" ";
        seen.chunks += key + L"\n";
        if (chunk.flags == CHUNK_TEXT) read_text(file, filter, capacity, misuse, seen.text);
        else read_value(file, filter, misuse, seen.values += key + L" ");
        if (!keep) seen = {};
    }
    RULE("I5", filter->GetChunk(&chunk) == FILTER_E_END_OF_CHUNKS);
    return seen;
}

static void save(const wstring &path, const wstring &text) {
    std::string bytes(text.size() * 3 + 1, 0);
    int length = WideCharToMultiByte(CP_UTF8, 0, text.data(), text.size(), &bytes[0], bytes.size(), nullptr, nullptr);
    FILE *out = _wfopen(path.c_str(), L"wb");
    fwrite(bytes.data(), 1, length, out);
    fclose(out);
}

// Each thread has a way of loading and a configuration of its own, and all read the same files at once.
static DWORD WINAPI test_files(void *argument) {
    Way way = (Way)(INT_PTR)argument;
    const ULONG index = IFILTER_INIT_APPLY_INDEX_ATTRIBUTES;
    const Configuration plain = {index, {}}, own[] = {
        {0, {}},
        {index | IFILTER_INIT_CANON_PARAGRAPHS | IFILTER_INIT_HARD_LINE_BREAKS | IFILTER_INIT_SEARCH_LINKS, {}},
        {index, {spec(SUMMARY, 2), spec(SUMMARY, 4)}},
        {0, {spec(STORAGE, 19), spec(SUMMARY, 2)}},
    };
    CoInitializeEx(nullptr, way % 2 ? COINIT_MULTITHREADED : COINIT_APARTMENTTHREADED);
    for (const wstring &file : files) {
        Pass first;
        with_filter(file, way, [&](IFilter *filter) {
            ULONG answer;
            void *region;
            first = pass(file, filter, own[way], 4096, false);
            Pass second = pass(file, filter, own[way], 1 + way * 333, false), third = pass(file, filter, own[way], 97, true);
            RULE("C1", second.chunks == first.chunks && second.text == first.text && second.values == first.values);
            RULE("I6", third.chunks == first.chunks && third.text == first.text && third.values == first.values);
            RULE("a count without a list", filter->Init(0, 1, nullptr, &answer) == E_INVALIDARG);
            RULE("BindRegion", filter->BindRegion({1, 0, 0}, FILTER, &region) == E_NOTIMPL);
            Pass whole = pass(file, filter, plain, 4096, false);
            save(file + L".text" + std::to_wstring(way), whole.text);
            save(file + L".values" + std::to_wstring(way), whole.values);
        });
        with_filter(file, way, [&](IFilter *filter) {
            Configuration once = {own[way].flags | IFILTER_INIT_INDEXING_ONLY, own[way].attributes};
            RULE("C1", pass(file, filter, once, 4096, false).chunks == first.chunks);
        });
    }
    CoUninitialize();
    return 0;
}

int wmain(int count, wchar_t **arguments) {
    files.assign(arguments + 1, arguments + count);
    if (files.at(0) == L"--text" || files[0] == L"--title") {
        const wstring &file = files.at(1);
        Configuration asked = {0, {files[0] == L"--text" ? spec(STORAGE, 19) : spec(SUMMARY, 2)}};
        PROCESS_MEMORY_COUNTERS memory;
        CoInitializeEx(nullptr, COINIT_MULTITHREADED);
        with_filter(file, STREAM, [&](IFilter *filter) { pass(file, filter, asked, 4096, false, false); });
        GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
        printf("%llu %llu\n", bytes_read.load(), (unsigned long long)memory.PeakWorkingSetSize);
        return failures > 0;
    }
    HANDLE threads[4];
    for (INT_PTR way = 0; way < 4; way++) threads[way] = CreateThread(nullptr, 0, test_files, (void *)way, 0, nullptr);
    WaitForMultipleObjects(4, threads, TRUE, INFINITE);
    const wstring file = L"the DLL";
    auto can_unload = (HRESULT(WINAPI *)())(void *)GetProcAddress(GetModuleHandleW(L"sieva_ifilter.dll"), "DllCanUnloadNow");
    RULE("DllCanUnloadNow", can_unload && can_unload() == S_OK);
    return failures > 0;
}
