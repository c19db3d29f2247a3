// Another maker's filter, as sloppy as the ones that are installed out there. Each line of a document is an order: a
// word, and after a space its argument. A class whose id ends in 1, 2, 3 or 4 takes only that way of loading.
#define INITGUID
#include <windows.h>

#include <filter.h>
#include <filterr.h>
#include <propsys.h>
#include <shlwapi.h>

#include <sstream>
#include <string>

static const GUID FILTER = {0x89BCB740, 0x6119, 0x101A, {0xBC, 0xB7, 0x00, 0xDD, 0x01, 0x06, 0x55, 0xAF}};
static const GUID STORAGE = {0xB725F130, 0x47EF, 0x101A, {0xA5, 0xF1, 0x02, 0x60, 0x8C, 0x9E, 0xEB, 0xAC}};
static const GUID SUMMARY = {0xF29F85E0, 0x4FF9, 0x1068, {0xAB, 0x91, 0x08, 0x00, 0x2B, 0x27, 0xB3, 0xD9}};

struct Filter final : IFilter, IPersistStream, IInitializeWithStream, IPersistFile, IPersistStorage {
    int way;
    ULONG references = 1, id = 0;
    std::wstring document, order, argument;
    std::wistringstream lines;
    bool is_value = false;

    explicit Filter(int way) : way(way) {}

    STDMETHODIMP QueryInterface(REFIID wanted, void **out) override {
        *out = wanted == IID_IUnknown || wanted == FILTER            ? (void *)(IFilter *)this
            : way == 1 && wanted == IID_IPersistStream              ? (void *)(IPersistStream *)this
            : way == 2 && wanted == __uuidof(IInitializeWithStream) ? (void *)(IInitializeWithStream *)this
            : way == 3 && wanted == IID_IPersistFile                ? (void *)(IPersistFile *)this
            : way == 4 && wanted == IID_IPersistStorage             ? (void *)(IPersistStorage *)this
                                                                    : nullptr;
        return *out ? (AddRef(), S_OK) : E_NOINTERFACE;
    }
    STDMETHODIMP_(ULONG) AddRef() override { return ++references; }
    STDMETHODIMP_(ULONG) Release() override { return --references ? references : (delete this, 0); }

    STDMETHODIMP Load(IStream *stream) override {
        STATSTG status;
        ULONG count = 0;
        stream->Stat(&status, STATFLAG_NONAME);
        std::string bytes(status.cbSize.LowPart, 0);
        stream->Read(&bytes[0], bytes.size(), &count);
        document.resize(count);
        document.resize(MultiByteToWideChar(CP_UTF8, 0, bytes.data(), count, &document[0], count));
        return S_OK;
    }
    STDMETHODIMP Initialize(IStream *stream, DWORD) override { return Load(stream); }
    STDMETHODIMP Load(LPCOLESTR path, DWORD) override {
        IStream *stream;
        HRESULT opened = SHCreateStreamOnFileW(path, STGM_READ, &stream);
        return FAILED(opened) ? opened : (Load(stream), stream->Release(), S_OK);
    }
    STDMETHODIMP Load(IStorage *storage) override {
        IStream *stream;
        HRESULT opened = storage->OpenStream(L"Orders", nullptr, STGM_READ | STGM_SHARE_EXCLUSIVE, 0, &stream);
        return FAILED(opened) ? opened : (Load(stream), stream->Release(), S_OK);
    }

    // It ignores the flags and the attributes, and leaves its answer unwritten.
    SCODE STDMETHODCALLTYPE Init(ULONG, ULONG, const FULLPROPSPEC *, ULONG *) override {
        lines = std::wistringstream(document);
        id = 0;
        return document == L"locked" ? FILTER_E_PASSWORD : S_OK;
    }

    SCODE STDMETHODCALLTYPE GetChunk(STAT_CHUNK *chunk) override {
        if (order == L"jam") return E_FAIL;
        if (!(lines >> order)) return FILTER_E_END_OF_CHUNKS;
        std::getline(lines, argument);
        argument.erase(0, 1);
        if (order == L"crash") *(volatile int *)(ULONG_PTR)id = 0;
        if (order == L"hang") Sleep(INFINITE);
        if (order == L"skip" || order == L"jam") return FILTER_E_EMBEDDING_UNAVAILABLE;
        if (order == L"apartment") {
            APTTYPE type;
            APTTYPEQUALIFIER qualifier;
            CoGetApartmentType(&type, &qualifier);
            argument = type == APTTYPE_MTA ? L"many threads" : L"one thread";
        }
        chunk->idChunk = order == L"repeat" ? id : ++id;
        chunk->breakType = CHUNK_NO_BREAK;
        if (order == L"glue") return S_OK;
        is_value = order == L"author" || order == L"pages" || order == L"keywords";
        PROPID summary = order == L"title" ? 2 : order == L"author" ? 4 : order == L"keywords" ? 5 : order == L"pages" ? 14 : 0;
        chunk->attribute = {summary ? SUMMARY : STORAGE, {PRSPEC_PROPID, {summary ? summary : 19}}};
        chunk->flags = is_value ? CHUNK_VALUE : CHUNK_TEXT;
        chunk->breakType = CHUNK_EOP;
        chunk->locale = order == L"german" ? 0x407 : 0;
        chunk->idChunkSource = id;
        return S_OK;
    }

    // Three units at a time, which cuts surrogate pairs, and with a terminator that is not counted.
    SCODE STDMETHODCALLTYPE GetText(ULONG *count, WCHAR *buffer) override {
        if (is_value) return FILTER_E_NO_TEXT;
        if (argument.empty()) return FILTER_E_NO_MORE_TEXT;
        *count = argument.copy(buffer, 3);
        buffer[*count] = 0;
        return argument.erase(0, 3).empty() ? FILTER_S_LAST_TEXT : S_OK;
    }

    SCODE STDMETHODCALLTYPE GetValue(PROPVARIANT **out) override {
        if (!is_value || argument.empty()) return FILTER_E_NO_MORE_VALUES;
        PROPVARIANT *value = *out = (PROPVARIANT *)CoTaskMemAlloc(sizeof(PROPVARIANT));
        PropVariantInit(value);
        if (order == L"pages") {
            value->vt = VT_UI2, value->uiVal = std::stoi(argument);
        } else if (order == L"keywords") {
            value->vt = VT_VECTOR | VT_LPWSTR, value->calpwstr = {2, (LPWSTR *)CoTaskMemAlloc(2 * sizeof(LPWSTR))};
            SHStrDupW(argument.substr(0, argument.find(L',')).c_str(), &value->calpwstr.pElems[0]);
            SHStrDupW(argument.substr(argument.find(L',') + 1).c_str(), &value->calpwstr.pElems[1]);
        } else {
            value->vt = VT_BSTR, value->bstrVal = SysAllocString(argument.c_str());
        }
        return argument.clear(), S_OK;
    }

    SCODE STDMETHODCALLTYPE BindRegion(FILTERREGION, REFIID, void **) override { return E_NOTIMPL; }
    STDMETHODIMP GetClassID(CLSID *) override { return E_NOTIMPL; }
    STDMETHODIMP IsDirty() override { return E_NOTIMPL; }
    STDMETHODIMP Save(IStream *, BOOL) override { return E_NOTIMPL; }
    STDMETHODIMP Save(LPCOLESTR, BOOL) override { return E_NOTIMPL; }
    STDMETHODIMP Save(IStorage *, BOOL) override { return E_NOTIMPL; }
    STDMETHODIMP SaveCompleted(LPCOLESTR) override { return E_NOTIMPL; }
    STDMETHODIMP SaveCompleted(IStorage *) override { return E_NOTIMPL; }
    STDMETHODIMP GetSizeMax(ULARGE_INTEGER *) override { return E_NOTIMPL; }
    STDMETHODIMP GetCurFile(LPOLESTR *) override { return E_NOTIMPL; }
    STDMETHODIMP InitNew(IStorage *) override { return E_NOTIMPL; }
    STDMETHODIMP HandsOffStorage() override { return E_NOTIMPL; }
};

static struct Factory final : IClassFactory {
    int way = 0;
    STDMETHODIMP QueryInterface(REFIID, void **out) override { return *out = this, S_OK; }
    STDMETHODIMP_(ULONG) AddRef() override { return 2; }
    STDMETHODIMP_(ULONG) Release() override { return 1; }
    STDMETHODIMP LockServer(BOOL) override { return S_OK; }
    STDMETHODIMP CreateInstance(IUnknown *, REFIID wanted, void **out) override {
        Filter *filter = new Filter(way);
        HRESULT result = filter->QueryInterface(wanted, out);
        return filter->Release(), result;
    }
} factory;

extern "C" __declspec(dllexport) HRESULT WINAPI DllGetClassObject(REFCLSID id, REFIID wanted, void **out) {
    factory.way = id.Data4[7] & 0xF;
    return factory.QueryInterface(wanted, out);
}
